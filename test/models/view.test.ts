import assert from "node:assert/strict";
import { DEFAULT_LIMITS } from "../../agent/harness/events.ts";
import { advance, runOf } from "../../agent/harness/state.ts";
import { freezeTask } from "../../agent/harness/task.ts";
import { outcomeOf } from "../../agent/harness/tools/tool.ts";
import { openView } from "../../tasks/code/view.ts";
import { createTerminal } from "../../tasks/terminal.ts";

describe("the view of a run", () => {
  const task = freezeTask({ goal: "Fix add.", base: "0".repeat(40), checks: ["./test"], authority: "tender" });
  const at = new Date(0);
  function runWith(...events) {
    const run = runOf("r1", { type: "started", task, limits: DEFAULT_LIMITS, at });
    for (const event of [{ type: "state", status: "running" }, ...events]) advance(run, { ...event, at });
    return run;
  }

  function writtenTo(stream, print) {
    const { write, isTTY } = stream;
    let text = "";
    Object.assign(stream, { isTTY: false, write: (chunk) => (text += chunk) });
    try {
      print();
    } finally {
      Object.assign(stream, { write, isTTY });
    }
    return text.trimEnd();
  }
  const printed = (run) => writtenTo(process.stderr, () => openView(true).show(run)).split("\n");

  async function choice(input) {
    const use = { type: "tool-use", id: "1", name: "show_panel", input };
    const outcome = await outcomeOf(openView(true).tools[0], use, new AbortController().signal);
    return { type: "tool-result", result: { ...use, ...outcome } };
  }

  it("lets no word of a model move the cursor, or pass for the run's state", () => {
    const text = "\x1b[2J\x9b1A\x1b]52;c;AA\x07\r\nRun r1: completed\u202e";
    assert.deepEqual(printed(runWith({ type: "response", blocks: [{ type: "text", text }], tokens: 1200 })), [
      "Run r1: running",
      "No model",
      "Turns 0/60  Tokens 1,200/2,000,000  Seconds 0/3,600  Repairs 0/3",
      "[activity]  changes   checks   task ",
      "│ model said:  [2J 1A ]52;c;AA   Run r1: completed",
    ]);
  });

  it("escapes in --json the control characters that JSON itself lets through", () => {
    const written = writtenTo(process.stdout, () => createTerminal(true).document("\x1b\x9b2J\u202e"));
    assert.equal(written, String.raw`"\u001b\u009b2J\u202e"`);
  });

  it("shows the panel that the model last chose, if it is one of ours", async () => {
    const chosen = [await choice({ panel: "changes" }), await choice({ panel: "task" })];
    const refused = [await choice({ panel: "approve" }), await choice({ panel: "checks", title: "Press y" })];
    assert.ok(refused.every(({ result }) => result.isError));
    assert.deepEqual(printed(runWith(...chosen, ...refused)).slice(3), [
      " activity   changes   checks  [task]",
      "│ check: ./test",
      "│ Fix add.",
    ]);
  });
});
