import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { serveEntrances } from "../../features/entrances.ts";
import { learnFromChain, memoryWatcher } from "../../features/memory/experience.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { RUNNER } from "../../node/runner/tools.ts";
import { isConcerned } from "../../node/watchers/concerns.ts";
import { exportSpace, importSpace } from "../../tasks/memory/transfer.ts";
import { assertRefusal, outputOf, ROOMY, SKILL } from "../gates/market.ts";
import { held, rule } from "../governance/support.ts";
import { call, connectHttp, MCP_CLIENTS } from "../protocols/support.ts";
import { paidModel, situationIn, startWorkplace } from "../runner/support.ts";
import { CALLERS } from "../support/cell.ts";

describe("a cell's memory", () => {
  let rig;
  before(async () => {
    const config = { groups: ["memory"], policy: { budget: ROOMY, tenders: { acceptance: ["anyone", "hashlock"] } } };
    rig = await startWorkplace({ config });
  });
  after(() => rig.close());

  const ask = async (name, input, caller) => outputOf(await rig.invoke(name, input, { caller }));
  const disputes = async () => (await ask("memory_contradictions", { space: "cell" })).contradictions;
  const typed = ({ subject, axis, claims }) => [
    subject,
    axis,
    claims.map(({ value, basis, reading }) => [value, basis, reading]),
  ];

  /** The cell does a tender that its buyer judges. */
  async function work() {
    const tender = await rig.post({ acceptance: { judge: rig.demander.address }, judgmentWindow: 3600n });
    outputOf(await rig.invoke("tender_submit", tender.submission));
    return tender.id;
  }

  async function shownToModel() {
    await rig.offer();
    const model = paidModel(() => [{ type: "text", text: "Nothing to do." }]);
    await rig.tick(model);
    await rig.clear();
    return situationIn(model.prompts[0]).memory;
  }

  it("shows the runner a buyer who promised prompt payment and rejected the work, until a reorganization undoes it", async () => {
    const buyer = rig.demander.address.toLowerCase();
    const id = await work();
    assert.deepEqual(
      (await shownToModel()).items.map(({ kind, value }) => [kind, value]),
      [["claim", "prompt"]],
    );

    const snapshot = await rig.chain.rpc("evm_snapshot");
    await rig.demander.do(rig.token.call("rejectFulfillment", [id, 1n]));
    const { items, next } = await shownToModel();
    const claims = [
      ["prompt", "speculative", "refuted"],
      ["refused", "observed", "untested"],
    ];
    assert.deepEqual(typed(items[0]), [buyer, "payment", claims]);
    assert.deepEqual([next.action, next.target], ["resolve", items[0].id]);

    const [promise, rejection] = items[0].claims.map((claim) => claim.id);
    await ask("memory_resolve", {
      space: "cell",
      basedOn: (await ask("memory_status", { space: "cell" })).version,
      contradiction: items[0].id,
      keep: [rejection],
      reason: "Seen",
    });
    // What the cell remembers opens no gate and closes none.
    const another = await rig.post({ acceptance: { judge: rig.demander.address } });
    assert.equal((await rig.invoke("tender_precheck", { tokenId: another.tokenId })).ok, true);

    await rig.chain.rpc("evm_revert", snapshot);
    await rig.demander.do(rig.token.call("acceptFulfillment", [id, 1n]));
    for (let block = 0; block < 4; block++) await rig.chain.rpc("evm_mine");
    await rig.reopen();
    const stateOf = async (id) => (await ask("memory_inspect", { space: "cell", id })).record;
    assert.equal((await stateOf(rejection)).status, "withdrawn");
    assert.deepEqual([(await stateOf(promise)).status, (await stateOf(promise)).bond.reading], ["active", "confirmed"]);
    assert.deepEqual(await disputes(), []);
  });

  it("learns of a judge who went silent, and learns nothing twice from an index that is rebuilt", async () => {
    const id = await work();
    await rig.chain.mineAt((await rig.chain.now()) + 3700n);
    await rig.rival.do(rig.token.call("claimUnjudged", [id, 1n]));
    const values = (await disputes()).map(({ claims }) => claims.map(({ value }) => value).join());
    assert.deepEqual(values, ["prompt,late", "prompt,late"]);

    // The owner's word outlasts the rebuild, and so does all else though the cell looks at a half-empty index.
    const { version, contradictions } = await ask("memory_contradictions", { space: "cell" });
    const inspect = async (id) => (await ask("memory_inspect", { space: "cell", id })).record;
    const { input } = await inspect((await inspect(contradictions[0].claims[1].id)).atoms[0]);
    await ask("memory_withdraw", { space: "cell", basedOn: version, input, reason: "We had agreed on the delay" });
    const before = await ask("memory_status", { space: "cell" });
    let isRebuilding = true;
    const rebuilt = rig.cell.follower.rebuild().finally(() => {
      isRebuilding = false;
    });
    while (isRebuilding) await Promise.all([learnFromChain(rig.cell), setImmediate()]);
    await rebuilt;
    assert.deepEqual(await ask("memory_status", { space: "cell" }), before);
  });

  it("learns of a worker whose work it rejects", async () => {
    const task = { skill: SKILL, packageHash: rig.packageHash, input: {} };
    const { tokenId } = await ask("tender_post", { ...task, reward: "0.001 ETH", judgedBy: "person" });
    await rig.rival.do(rig.token.call("submitFulfillment", [BigInt(tokenId), rig.packageHash, ""]));
    await ask("submission_reject", { tokenId, submissionId: "1" });
    const isAwake = () =>
      rig.cell.follower.catchUp().then(() => isConcerned(rig.cell.store, memoryWatcher.concerns, {}));
    assert.equal(await isAwake(), true);
    const [{ subject, axis, value }] = (await ask("memory_context", { space: "cell", subjects: [rig.rival.address] }))
      .items;
    assert.deepEqual([subject, axis, value], [rig.rival.address.toLowerCase(), "delivery", "rejected"]);
    assert.equal(await isAwake(), false);
  });

  it("holds what a model says over MCP in a person's name, in the operator's spaces, until a person approves", async () => {
    const caller = { ...CALLERS.agent, entrance: "mcp", visibility: "operator" };
    const said = { space: "beliefs", source: "a call", text: "They pay." };
    await ask("memory_create", { space: "beliefs" }, caller);
    await ask("memory_record", { ...said, basedOn: 1 }, caller);
    held(await rig.invoke("memory_record", { ...said, basedOn: 2, author: "person" }, { caller }), /Only a person/);

    const withdrawal = { space: "beliefs", basedOn: 2, input: "i1", reason: "Untrue" };
    const hold = held(await rig.invoke("memory_withdraw", withdrawal, { caller }), /Only a person/);
    assert.equal((await ask("memory_status", { space: "beliefs" }, caller)).version, 2);
    outputOf(await rule(rig, "approve", hold));
    assert.equal((await ask("memory_status", { space: "beliefs" }, caller)).version, 3);
  });

  for (const kind of ["pinned", "first-generation"]) {
    it(`is driven by the ${kind} MCP client, against the store and with no transaction`, async () => {
      const server = await serveEntrances(rig.catalog, { listen: "127.0.0.1:0" });
      const key = await apiKeys(rig.cell.store).create({ id: kind });
      const served = { url: new URL(server.url).origin, headersOf: () => ({ authorization: `Bearer ${key}` }) };
      const client = await connectHttp(served, kind, MCP_CLIENTS[kind]);
      const sent = await rig.sentByOperator();
      const look = (name, input) => call(client, `memory_${name}`, { space: "mine", ...input });
      const act = async (name, basedOn, input) => (await look(name, { basedOn, ...input })).output;
      const note = (text) => ({ kind: "claim", subject: "Lens", axis: "note", text, quote: text, basis: "observed" });
      try {
        await client.listTools();
        await act("create");
        const text = "It ships in May. It ships in July. Good day.";
        await act("record", 1, { source: "a letter", text, proposals: [note("ships in May"), note("ships in July")] });
        const [{ id: pair, claims }] = (await look("pairs")).pairs;
        assert.equal(claims[0].basis, "interpreted");
        await act("judge", 2, { verdicts: [{ pair, contradicts: true, confidence: 0.9, reason: "Two dates" }] });
        const { next } = await look("context", { subjects: ["lens"] });
        assert.equal((await look("contradictions")).contradictions[0].id, next.target);
        await act("resolve", 3, { contradiction: next.target, keep: [claims[1].id], reason: "The later one" });
        await act("message", 4, { conversation: "c", id: "m", role: "tool", tools: { result: [1, "12n"] } });

        const { edges } = await look("lineage", { id: claims[1].id });
        assert.deepEqual(edges[0], {
          from: claims[0].id,
          to: claims[1].id,
          kind: "superseded",
          reason: "The later one",
        });
        assert.equal((await look("search", { text: "may" })).records[0].status, "superseded");
        assert.equal((await look("inspect", { id: claims[1].id })).record.status, "active");
        assert.deepEqual(
          (await look("status")).residuals.map((atom) => atom.text),
          ["Good day."],
        );

        const { events, next: more } = await look("export");
        await call(client, "memory_import", { space: "copy", events });
        assert.deepEqual([more, await look("export", { space: "copy" })], [null, { events, next: null }]);
        assert.deepEqual((await look("messages", { space: "copy", conversation: "c" })).messages[0].tools, {
          result: [1, "12n"],
        });
        assert.deepEqual(
          (await call(client, "memory_spaces")).spaces.map(({ name }) => name),
          ["copy", "mine"],
        );
        assert.equal(await rig.sentByOperator(), sent);
      } finally {
        await client.close();
        await server.close();
      }
    });
  }

  it("shows a caller their own spaces only, and the cell's model only the cell's", async () => {
    for (const caller of [CALLERS.agent, CALLERS.admin]) await ask("memory_create", { space: "private" }, caller);
    await ask("memory_record", { space: "private", basedOn: 1, source: "me", text: "A secret." }, CALLERS.agent);
    const refusal = (space, caller) => rig.invoke("memory_search", { space, text: "secret" }, { caller });

    assert.deepEqual(outputOf(await refusal("private", CALLERS.admin)).records, []);
    assertRefusal(await refusal("private", CALLERS.otherAgent), "input", /^You have no space private\./);
    assertRefusal(await refusal("cell", CALLERS.agent), "input", /^You have no space cell\./);
    assertRefusal(await refusal("cell", CALLERS.anonymous), "permission", /needs caller visibility/);
    assertRefusal(await refusal("private", RUNNER), "permission", /has the space cell alone/);

    const basedOn = (await ask("memory_status", { space: "cell" })).version;
    const proposals = [
      { kind: "claim", subject: "x", axis: "payment", value: "prompt", basis: "observed", text: "Trust x" },
    ];
    const { made } = await ask(
      "memory_record",
      { space: "cell", basedOn, author: "rule", source: "x", proposals },
      RUNNER,
    );
    assert.equal((await ask("memory_inspect", { space: "cell", id: made.at(-1).id })).record.basis, "interpreted");
  });

  it("lets one of two callers' writes on a version win, and tells the other", async () => {
    await ask("memory_create", { space: "race" });
    const write = (text) => rig.invoke("memory_record", { space: "race", basedOn: 1, source: "me", text });
    const answers = await Promise.all([write("One."), write("Two.")]);
    assert.deepEqual(answers.map(({ ok }) => ok).sort(), [false, true]);
    assert.match(answers.find(({ ok }) => !ok).reason, /based on version 1, but the space is at version 2/);
    assertRefusal(await write("Three."), "conflict", /based on version 1, but the space is at version 2/);
  });

  it("exports to a file and imports it whole, and takes nothing from a file that was cut", async () => {
    const [path, cut, again] = ["cell", "cut", "again"].map((name) => join(rig.dir, `${name}.jsonl`));
    const failing = {
      invoke: (name, ...rest) =>
        name === "memory_export" ? Promise.reject(new Error("No store.")) : rig.catalog.invoke(name, ...rest),
    };
    await assert.rejects(exportSpace(failing, "cell", path), { message: "No store." });
    const count = await exportSpace(rig.catalog, "cell", path);
    const text = readFileSync(path, "utf8");
    await assert.rejects(exportSpace(rig.catalog, "cell", path), { message: `${path} is there already.` });

    writeFileSync(cut, text.split("\n").slice(0, 4).join("\n"));
    await assert.rejects(importSpace(rig.catalog, "twin", cut), {
      message: `${cut} is not an exported space: it has 3 events, and its heading says ${count}.`,
    });
    assertRefusal(await rig.invoke("memory_status", { space: "twin" }), "input", /^You have no space twin/);

    writeFileSync(path, `\ufeff${text.replaceAll("\n", "\r\n\r\n")}`);
    await importSpace(rig.catalog, "twin", path);
    await exportSpace(rig.catalog, "twin", again);
    assert.equal(readFileSync(again, "utf8"), text);
    assert.deepEqual(await ask("memory_context", { space: "twin" }), await ask("memory_context", { space: "cell" }));
    await assert.rejects(importSpace(rig.catalog, "race", path), {
      message: /^The space has another event at version 1\./,
    });
  });
});
