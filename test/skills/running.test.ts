import assert from "node:assert/strict";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import { parseEther, zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { resultHashOf } from "../../core/standards/tenders/hashlock.ts";
import { countRuns, findRun } from "../../features/skills/runs.ts";
import { CALLERS } from "../support/cell.ts";
import { assertRefusal, outputOf, roomyCell } from "./support.ts";

describe("running a skill", () => {
  const skills = {};
  let rig;

  async function hold(name, body, { offer, permissions = [] } = {}) {
    rig.writeSkill(name, body, { "x-foga/permissions": permissions });
    skills[name] = outputOf(await rig.invoke("skill_mint", { skill: name, offer }));
  }
  const run = (skill, input, { caller = CALLERS.agent, mode, ...more } = {}) =>
    rig.invoke("skill_run", { skill, input, ...more }, { caller, mode });

  async function post(skill, input, acceptance, packageHash = skills[skill].packageHash) {
    const terms = { reward: parseEther("0.001"), settleBy: (await rig.chain.now()) + 86_400n };
    const offer = { task: { skill, packageHash, input }, acceptance, ...terms };
    return String((await runFlow("", postTender(rig.chain.wallets[1].actor, rig.world, offer))).tokenId);
  }

  before(async () => {
    rig = await roomyCell();
    await hold("double", "return { twice: input.n * 2 };");
    await hold("private", "return 1;", { offer: false });
    await hold("height", "return (await host.world()).block;", { permissions: ["chain"] });
  });
  after(() => rig.close());

  it("answers with the code that its token commits to, stores the run and sends nothing (TX-43)", async () => {
    const sent = await rig.sent();
    const { elapsedMs: _, ...output } = outputOf(await run("double", { n: 21 }));

    const answer = '{"twice":42}';
    const hashes = { answerHash: sha256Text(answer), resultHash: resultHashOf(answer, rig.cell.address) };
    const { packageHash } = skills.double;
    assert.deepEqual(output, { packageHash, answer, ...hashes, report: { twice: 42 }, runReceipt: null });
    for (const query of [
      { answerHash: hashes.answerHash },
      ...Object.values(hashes).map((resultHash) => ({ resultHash })),
    ])
      assert.equal((await findRun(rig.cell.store, query)).answer, answer);
    assert.equal(await findRun(rig.cell.store, { answerHash: zeroHash }), undefined);
    assert.equal(await rig.sent(), sent);
  });

  it("takes a tender's own input, and gives a result hash that only this cell can hand in", async () => {
    const answer = '{"twice":14}';
    const locked = await post("double", { n: 7 }, { answerHash: sha256Text(answer) });
    const judged = await post("double", { n: 7 }, { judge: rig.chain.wallets[2].address });

    assert.equal(
      outputOf(await run("double", undefined, { tokenId: judged })).resultHash,
      resultHashOf(answer, rig.cell.address),
    );
    const { resultHash, runReceipt } = outputOf(await run("double", undefined, { tokenId: locked }));
    assert.deepEqual([runReceipt.tokenId, runReceipt.input], [locked, { n: 7 }]);
    assert.doesNotMatch(JSON.stringify(runReceipt), /twice/);
    const paid = await rig.invoke(
      "tender_submit",
      { tokenId: locked, resultHash, runReceipt },
      { caller: CALLERS.agent },
    );
    assert.equal(outputOf(paid).paidWei, String(parseEther("0.001")));

    assertRefusal(await run("double", {}, { tokenId: "999999" }), "input", /There is no tender 999999/);
    assertRefusal(await run("double"), "input", /Give the skill's input/);
  });

  it("shows an answer to its caller and the operator alone", async () => {
    const { jobId } = await run("double", { n: 123_456 });
    const sees = async (caller, name, input) =>
      /246912/.test(JSON.stringify(await rig.invoke(name, input, { caller })));

    assert.equal(await sees(CALLERS.agent, "job_status", { jobId }), true);
    assert.equal(await sees(CALLERS.admin, "job_status", { jobId }), true);
    for (const caller of [CALLERS.otherAgent, CALLERS.builder, CALLERS.anonymous]) {
      assert.equal(await sees(caller, "job_status", { jobId }), false);
      assert.equal(await sees(caller, "operation_list", {}), false);
      assert.equal(await sees(caller, "skill_run", { skill: "double", input: { n: 123_456 }, jobId }), false);
    }
    assert.notEqual((await run("double", { n: 123_456 }, { caller: CALLERS.otherAgent })).jobId, jobId);
  });

  it("runs nothing in a simulation (NODE-6)", async () => {
    await hold("thrower", 'throw new Error("not today");');
    const runs = await countRuns(rig.cell.store);
    const answer = await run("thrower", {}, { caller: CALLERS.builder, mode: "simulate" });

    assert.deepEqual([outputOf(answer).answer, answer.output.resultHash], ["", "0x"]);
    assert.deepEqual(
      [await countRuns(rig.cell.store), await rig.cell.store.jobs.find(answer.jobId)],
      [runs, undefined],
    );
  });

  it("answers a repeat from the record, until a file or the block that it would read has changed (NODE-7)", async () => {
    await hold("reader", "return host.readInput(input.file);", { permissions: ["input-files"] });
    const path = join(rig.cell.config.skills.inputDir, "note.txt");
    const read = () => run("reader", { file: "note.txt" });

    assertRefusal(await read(), "execution", /is not in the input folder/);
    writeFileSync(path, "first");
    assert.equal(outputOf(await read()).report, "first");
    assert.equal((await read()).idempotent, true);
    writeFileSync(path, "the second");
    assert.equal(outputOf(await read()).report, "the second");

    const block = outputOf(await run("height", {})).report;
    outputOf(await run("height", { block }));
    await rig.chain.rpc("evm_mine");
    assert.equal(outputOf(await run("height", {})).report, block + 1);
    assert.equal((await run("height", { block })).idempotent, true);
  });

  it("lets a failure on its merits stand, and runs again what was stopped at a limit (NODE-24, TX-41)", async () => {
    await hold("fussy", 'if (input.spin) for (;;); throw new Error("no such filing");');
    const [first, second] = [await run("fussy", {}), await run("fussy", {})];
    assertRefusal(second, "execution", /no such filing/);
    assert.equal(second.jobId, first.jobId);

    await rig.reopen({ config: { skills: { timeoutMs: 50 } } });
    const stopped = [await run("fussy", { spin: true }), await run("fussy", { spin: true })];
    await rig.reopen({ config: { skills: { timeoutMs: undefined } } });
    assertRefusal(stopped[0], "execution", /stopped after 0.05 s.*cut short/);
    assert.notEqual(stopped[1].jobId, stopped[0].jobId);
  });

  describe("when the endpoint fails it", () => {
    let lostBlock;
    before(() => {
      async function request({ method, params }) {
        const isLost = method === "eth_getBlockByNumber" && params[0] === lostBlock;
        if (isLost) throw new Error("this method is not available");
        return rig.chain.provider.request({ method, params });
      }
      return rig.reopen({ endpoints: [{ name: "flaky", request }] });
    });
    after(() => rig.reopen());
    afterEach(() => mock.restoreAll());

    it("keeps the job, and the same request finishes it (FF-10)", async () => {
      for (const [block, jobId] of [[2], [3, "named"]]) {
        lostBlock = `0x${block}`;
        const failed = await run("height", { block }, { jobId });
        assertRefusal(failed, "pending", /^The chain does not answer\. Try again later/);

        lostBlock = undefined;
        const finished = await run("height", { block }, { jobId });
        assert.deepEqual([outputOf(finished).report, finished.jobId], [block, failed.jobId]);
      }
    });

    it("gives the job up in the end, and takes the same request as a new one (FF-7, FF-10)", async () => {
      lostBlock = "0x4";
      const { jobId } = await run("height", { block: 4 });
      const now = Date.now;
      mock.method(Date, "now", () => now() + 601_000);
      assertRefusal(await run("height", { block: 4 }), "execution", /^The chain does not answer.*cut short/);

      lostBlock = undefined;
      const again = await run("height", { block: 4 });
      assert.equal(outputOf(again).report, 4);
      assert.notEqual(again.jobId, jobId);
    });
  });

  describe("is refused, as is its tender, at the skill gate", () => {
    const locked = { answerHash: sha256Text("1") };
    const precheck = (tokenId) => rig.invoke("tender_precheck", { tokenId }, { caller: CALLERS.agent });

    async function assertBothRefused(skill, reason) {
      const tokenId = await post(skill, {}, locked, skills[skill]?.packageHash ?? sha256Text(skill));
      const answer = await run(skill, {});
      assertRefusal(answer, "skill", reason);
      assert.equal(await rig.cell.store.jobs.find(answer.jobId), undefined);
      assert.equal(answer.reason.includes(rig.dir), false);
      assertRefusal(await precheck(tokenId), "skill", reason);
    }

    it("for a skill that the cell lacks", () => assertBothRefused("foga-oracle", /holds no skill named "foga-oracle"/));

    it("for one that it does not offer, which its operator may still try", async () => {
      await assertBothRefused("private", /does not offer it/);
      assert.equal(outputOf(await run("private", {}, { caller: CALLERS.admin })).answer, "1");
    });

    it("when one byte on disk differs from the token (TX-40)", async () => {
      await hold("edited", "return 1;");
      appendFileSync(rig.skillPath("edited", "main.js"), " ");
      await assertBothRefused("edited", /is not the one that skill \d+ commits to at version 1/);
    });

    it("when the token has gone to someone else", async () => {
      await hold("sold", "return 1;");
      const move = [rig.cell.address, rig.chain.wallets[3].address, BigInt(skills.sold.tokenId)];
      await rig.asOwner(rig.world.skills.token.call("transferFrom", move));
      await assertBothRefused("sold", /now belongs to 0x/);
    });

    it("for a task that names another package, or a path (NODE-8)", async () => {
      const other = await post("double", {}, locked, sha256Text("other"));
      assertRefusal(await precheck(other), "skill", /asks for the package 0x\w+ of double, and the cell's is/);
      const path = await post("../skills/double\n", {}, locked, skills.double.packageHash);
      assertRefusal(await precheck(path), "skill", /holds no skill named "..\/skills\/double\\n"/);
    });
  });
});
