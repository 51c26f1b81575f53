import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readFolder } from "../../core/packages/folder.ts";
import { openSkill, packSkill } from "../../core/packages/skill.ts";
import { SHIPPED_SKILLS_DIR } from "../../core/sandbox/shipped.ts";
import { readRecord } from "../../core/standards/discovery/records.ts";
import { readCommitment } from "../../core/standards/skills/binding.ts";
import { readUnit } from "../../core/standards/units/units.ts";
import { findHeld, heldSkills } from "../../features/skills/held.ts";
import { committedPackage } from "../../features/skills/packages.ts";
import { interruptedAtEachStep } from "../life/support.ts";
import { CALLERS } from "../support/cell.ts";
import { assertRefusal, outputOf, roomyCell } from "./support.ts";

describe("minting a skill", () => {
  let rig;
  before(async () => {
    rig = await roomyCell();
  });
  after(() => rig.close());
  const mint = (input, options) => rig.invoke("skill_mint", input, options);

  it("makes its token, its record and its unit, and leaves the cell's file alone (NODE-1)", async () => {
    const file = readFileSync(rig.configPath, "utf8");
    const { tokenId, recordId, unitId, packageHash, offered } = outputOf(
      await mint({ skill: " foga-probe ", priceEth: "0.002" }),
    );

    assert.equal(packageHash, packSkill(await readFolder(join(SHIPPED_SKILLS_DIR, "foga-probe"))).packageHash);
    assert.equal((await readCommitment(rig.world.skills, BigInt(tokenId))).packageHash, packageHash);
    const { level, controller, descriptor } = await readRecord(rig.world.discovery, recordId);
    assert.deepEqual([level, controller, offered], [2, rig.cell.address, true]);
    assert.deepEqual(descriptor["value:terms"], { unit: "call", price: { amount: "0.002", currency: "ETH" } });
    const { definition } = await readUnit(rig.world.units, { unitId: BigInt(unitId), version: 1 });
    assert.equal(definition.unit.name, "foga-probe");

    assert.equal(readFileSync(rig.configPath, "utf8"), file);
    await rig.reopen();
    assert.equal((await findHeld(rig.cell.store, "foga-probe")).tokenId, BigInt(tokenId));
  });

  it("is refused for a skill that is held, and its own job is answered from the record", async () => {
    rig.writeSkill("once");
    const first = await mint({ skill: "once" });
    const sent = await rig.sent();

    assertRefusal(await mint({ skill: "once" }), "input", /already holds once, as skill \d+.*skill_update/);
    assertRefusal(await mint({ skill: "once", jobId: "another" }), "input", /already holds once/);
    assert.deepEqual(outputOf(await mint({ skill: "once", jobId: first.jobId })), first.output);
    assert.equal(await rig.sent(), sent);
  });

  it("makes one token of five requests at once (NODE-5)", async () => {
    rig.writeSkill("raced");
    const sent = await rig.sent();
    const answers = await Promise.all([1, 2, 3, 4, 5].map((n) => mint({ skill: "raced", jobId: `race-${n}` })));

    assert.equal(answers.filter(({ ok }) => ok).length, 1);
    for (const answer of answers.filter(({ ok }) => !ok)) assertRefusal(answer, "skill", /still publishing raced/);
    assert.equal(await rig.sent(), sent + 2);
  });

  it("changes nothing in a simulation or a build (NODE-6, FF-36)", async () => {
    rig.writeSkill("rehearsed");
    const before = [await rig.sent(), await rig.cell.store.facts.all()];

    assert.equal(outputOf(await mint({ skill: "rehearsed" }, { mode: "simulate" })).tokenId, "0");
    const { calls, later } = await mint({ skill: "rehearsed" }, { mode: "build" });
    assert.deepEqual([calls.map(({ label }) => label), later], [["skill.mint+skill.record"], ["skill.unit"]]);
    assert.deepEqual([await rig.sent(), await rig.cell.store.facts.all()], before);
  });

  it("takes a name for one folder's name and never for a path", async () => {
    rig.writeSkill("outside");
    const outside = join(rig.dir, "outside");
    cpSync(rig.skillPath("outside"), outside, { recursive: true });
    rmSync(rig.skillPath("outside"), { recursive: true });

    const paths = [
      "../outside",
      "..",
      ".",
      outside,
      "..\\outside",
      "a/b",
      "C:x",
      ".previous",
      "",
      "a\0",
      "x".repeat(65),
    ];
    for (const capability of ["skill_mint", "skill_update", "skill_run"]) {
      for (const skill of paths) assertRefusal(await rig.invoke(capability, { skill }), "input", /a skill's name/);
    }
    symlinkSync(outside, rig.skillPath("outside"), "junction");
    assertRefusal(await mint({ skill: "outside" }), "input", /is a link or a file/);
  });

  it("says what is wrong with a folder, before anything is sent", async () => {
    const sent = await rig.sent();
    assertRefusal(await mint({ skill: "absent" }), "input", /There is no skill absent in/);

    rig.writeSkill("misnamed", undefined, { name: "Misnamed" });
    assertRefusal(await mint({ skill: "misnamed" }), "input", /names it "Misnamed"/);

    rig.writeSkill("leaky");
    writeFileSync(rig.skillPath("leaky", ".env"), "KEY=1");
    assertRefusal(await mint({ skill: "leaky" }), "input", /".env" is private/);

    assertRefusal(await mint({ skill: "absent", priceEth: `0.${"0".repeat(18)}1` }), "input", /18 decimals/);
    assertRefusal(await mint({ skill: "absent" }, { caller: CALLERS.agent }), "permission", /operator visibility/);
    assert.equal(await rig.sent(), sent);
  });

  it("holds a skill that it cannot run, but never offers one", async () => {
    rig.writeSkill("prose", undefined, { "x-entry-profile": "llm-markdown-v1" });
    assertRefusal(await mint({ skill: "prose" }), "input", /is for a model, but its entry is no document/);
    assert.equal(outputOf(await mint({ skill: "prose", offer: false })).offered, false);
    assertRefusal(await rig.invoke("skill_offer", { skill: "prose" }), "input", /is for a model/);
  });

  it("commits the package that it was asked for, however often it is cut off and the folder edited (TX-6)", async () => {
    rig.writeSkill("resumed");
    const { packageHash } = packSkill(await readFolder(rig.skillPath("resumed")));
    const sent = await rig.sent();

    const { result, interruptions } = await interruptedAtEachStep(rig.chain, async (endpoints) => {
      await rig.reopen({ endpoints });
      const answer = await mint({ skill: "resumed" });
      appendFileSync(rig.skillPath("resumed", "SKILL.md"), "edited");
      if (answer.gate === "pending") await rig.cell.chain.now();
      return answer;
    });
    await rig.reopen();

    assert.deepEqual([outputOf(result).packageHash, interruptions, await rig.sent()], [packageHash, 2, sent + 2]);
  });
});

describe("updating a skill", () => {
  const PROBE = "foga-probe";
  let rig;
  beforeEach(async () => {
    rig = await roomyCell();
  });
  afterEach(() => rig.close());

  const update = (skill, options) => rig.invoke("skill_update", { skill }, options);
  const filesOf = (name) => readFolder(rig.skillPath(name));

  /** Mints the cell's copy of the probe as another release, or its user, left it. */
  async function mintProbeAs(skillVersion) {
    const path = rig.skillPath(PROBE, "manifest.json");
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), skillVersion }));
    outputOf(await rig.invoke("skill_mint", { skill: PROBE }));
    return filesOf(PROBE);
  }

  it("commits each change as the next version, after its predecessor and with its record (TX-43)", async () => {
    rig.writeSkill("counter", "return 1;");
    let previous = outputOf(await rig.invoke("skill_mint", { skill: "counter", priceEth: "1 ETH" }));
    const { tokenId, recordId } = previous;

    for (const [version, answer] of [
      ["2", "2"],
      ["3", "1"],
    ]) {
      assertRefusal(await update("counter"), "input", /counter is unchanged/);
      rig.writeSkill("counter", `return ${answer};`);
      const next = outputOf(await update("counter"));

      assert.deepEqual(
        [next.version, next.previousPackageHash, next.source],
        [version, previous.packageHash, "folder"],
      );
      const { objects } = await committedPackage(rig.cell, "counter");
      const opened = openSkill(objects, await readCommitment(rig.world.skills, BigInt(tokenId)));
      assert.equal(opened.packageHash, next.packageHash);
      const { level, descriptor } = await readRecord(rig.world.discovery, recordId);
      assert.deepEqual([level, descriptor["value:terms"].price.amount], [2, "1"]);
      assert.equal(outputOf(await rig.invoke("skill_run", { skill: "counter", input: {} })).answer, answer);
      previous = next;
    }
    assertRefusal(await update("absent"), "input", /holds no skill named "absent". It holds counter/);
  });

  it("stops and starts an offer without a transaction, and without committing an edit", async () => {
    outputOf(await rig.invoke("skill_mint", { skill: PROBE }));
    const sent = await rig.sent();
    for (const offer of [false, true, false]) {
      const { offered } = outputOf(await rig.invoke(offer ? "skill_offer" : "skill_withdraw", { skill: PROBE }));
      assert.deepEqual([offered, (await findHeld(rig.cell.store, PROBE)).offered], [offer, offer]);
    }
    appendFileSync(rig.skillPath(PROBE, "SKILL.md"), "half done");
    assertRefusal(await rig.invoke("skill_offer", { skill: PROBE }), "input", /is not the one that skill/);
    assert.equal(await rig.sent(), sent);
  });

  it("takes a newer shipped package in place of an untouched copy, and keeps the old one (FF-39, NODE-6)", async () => {
    const old = await mintProbeAs("0.9.0");
    const held = await heldSkills(rig.cell.store);

    assert.equal(outputOf(await update(PROBE, { mode: "simulate" })).source, "shipped");
    assert.deepEqual([await filesOf(PROBE), await heldSkills(rig.cell.store)], [old, held]);
    assert.equal(existsSync(rig.skillPath(".previous")), false);

    const { version, keptAt, packageHash } = outputOf(await update(PROBE));
    assert.equal(version, "2");
    assert.deepEqual(await filesOf(PROBE), await readFolder(join(SHIPPED_SKILLS_DIR, PROBE)));
    assert.deepEqual(await readFolder(keptAt), old);
    assert.equal((await committedPackage(rig.cell, PROBE)).packageHash, packageHash);
    assertRefusal(await update(PROBE), "input", /unchanged/);
  });

  it("never replaces an edited copy, before or after that edit is committed (FF-39)", async () => {
    await mintProbeAs("0.9.0");
    appendFileSync(rig.skillPath(PROBE, "SKILL.md"), "Mine.");
    const mine = await filesOf(PROBE);

    assert.equal(outputOf(await update(PROBE)).source, "folder");
    assertRefusal(await update(PROBE), "input", /unchanged/);
    assert.deepEqual(await filesOf(PROBE), mine);
  });

  for (const [version, what] of [
    ["10.0.0", "a newer copy"],
    ["1.0.0", "a copy that was edited before its mint"],
  ]) {
    it(`never replaces ${what} (FF-39)`, async () => {
      const mine = await mintProbeAs(version);
      assertRefusal(await update(PROBE), "input", /unchanged/);
      assert.deepEqual(await filesOf(PROBE), mine);
    });
  }

  it("leaves alone a copy that is edited while the shipped version is being mined (FF-39)", async () => {
    await mintProbeAs("0.9.0");
    async function request({ method, params }) {
      if (method === "eth_sendRawTransaction") writeFileSync(rig.skillPath(PROBE, "SKILL.md"), "Mine.");
      return rig.chain.provider.request({ method, params });
    }
    await rig.reopen({ endpoints: [{ name: "watched", request }] });

    assert.equal(outputOf(await update(PROBE)).keptAt, null);
    assert.equal(readFileSync(rig.skillPath(PROBE, "SKILL.md"), "utf8"), "Mine.");
  });
});
