import assert from "node:assert/strict";
import { runFlow, together } from "../../core/flows/flow.ts";

describe("flows that go together", () => {
  /** An actor that notes its stages, and answers each with its number. */
  function noting() {
    const stages = [];
    return { stages, send: async (_scope, calls) => stages.push(Object.keys(calls)) };
  }
  function* flowOf(by, ...names) {
    const answers = [];
    for (const name of names) answers.push(yield { by, calls: { [name]: {} } });
    return answers;
  }

  it("share their first stage, send the rest in turn, and keep their own names and outcomes", async () => {
    const by = noting();
    const outcomes = await runFlow("test", together({ a: flowOf(by, "go", "on"), b: flowOf(by, "go", "end") }));

    assert.deepEqual(by.stages, [["a.go", "b.go"], ["a.on"], ["b.end"]]);
    assert.deepEqual(outcomes, { a: [1, 2], b: [1, 3] });
  });

  it("must each begin with a stage by the same actor, or nothing is sent", async () => {
    const by = noting();
    for (const b of [flowOf(noting(), "go"), flowOf(by)]) {
      await assert.rejects(runFlow("test", together({ a: flowOf(by, "go"), b })), {
        message: "Only flows that each begin with a stage by the same actor can go together.",
      });
    }
    assert.deepEqual(by.stages, []);
  });
});
