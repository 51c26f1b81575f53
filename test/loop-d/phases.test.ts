import assert from "node:assert/strict";
import { IN_MEMORY } from "../../core/store/sqlite.ts";
import { openStore } from "../../core/store/store.ts";
import { callerOf } from "../../tasks/capabilities/caller.ts";
import { readOptions } from "../../tasks/loop-d/options.ts";
import { phasesOf } from "../../tasks/loop-d/phases.ts";
import { proposerFor } from "../../tasks/loop-d/proposer.ts";

describe("a phase of Loop D", () => {
  const ACT = { caller: "key:agent", capability: "tender_precheck", verdict: "allowed", reason: "Every gate passed." };

  async function phase({ hasActed, awaited }) {
    const database = await openStore(IN_MEMORY);
    const store = database.cell("cell");
    if (hasActed) await store.decisions.record(ACT);

    const lines = [];
    const terminal = { line: ([text]) => lines.push(text) };
    const context = { cell: { store }, caller: callerOf({}) };
    const watch = { terminal, context, proposer: ACT.caller, assertRunning: async () => {} };
    await phasesOf(watch, { idleSeconds: 0.05, waitSeconds: 0.3 })(() => awaited).finally(database.close);
    return lines;
  }

  it("ends when its cases have verdicts, when the agent idles after a first act, or when time is up (LD-8)", async () => {
    assert.deepEqual(await phase({ awaited: [] }), []);
    assert.deepEqual(await phase({ hasActed: true, awaited: ["case a"] }), [
      "Nothing was proposed for 0.05 s, so the run goes on without case a.",
    ]);
    assert.deepEqual(await phase({ awaited: ["case a"] }), ["0.3 s have passed, so the run goes on without case a."]);
  });
});

describe("the options of loop-d", () => {
  const USUAL = { model: "stub", idle: "180", wait: "1800" };

  it("takes a provider in any letter case, and names what it cannot take", async () => {
    assert.equal(readOptions({ ...USUAL, model: " External " }).provider, "external");
    assert.throws(() => readOptions({ ...USUAL, model: "gpt" }), { message: "--model cannot be gpt." });
    assert.throws(() => readOptions({ ...USUAL, idle: "soon" }), { message: "--idle cannot be soon." });
    assert.throws(() => readOptions({ ...USUAL, wait: "0" }), { message: "--wait cannot be 0." });
    await assert.rejects(proposerFor({ provider: "anthropic" }), {
      message: "The provider anthropic needs a model's name.",
    });
  });
});
