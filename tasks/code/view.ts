import { z } from "zod";
import type { Run } from "../../agent/harness/state.ts";
import { defineTool } from "../../agent/harness/tools/tool.ts";
import { createTerminal } from "../terminal.ts";
import { frameOf, PANEL_NAMES, PANEL_TOOL } from "./panels.ts";

const MAX_HEIGHT = 24;
const USUAL_WIDTH = 100;
/** With wrapping off, a row of wide letters still takes one line, and the next frame covers this one exactly. */
const [NO_WRAP, WRAP] = ["\x1b[?7l", "\x1b[?7h"];

/** All that a model can do to the screen: name one of our panels. */
const showPanel = defineTool({
  name: PANEL_TOOL,
  description: "Chooses which panel the person who watches this run sees. It does nothing to the work.",
  input: z.strictObject({ panel: z.enum(PANEL_NAMES) }),
  run: async ({ panel }) => ({ output: panel, isError: false }),
});

/**
 * Draws a run in place. It reads no keys. Where the output is not a terminal, only `show` prints.
 *
 * @example
 * const view = openView(json);
 * view.show(await driveRun(db, id, { repository, model, tools: view.tools, onEvent: view.onEvent }));
 */
export function openView(json: boolean) {
  const stream = json ? process.stderr : process.stdout;
  const terminal = createTerminal(json);
  let drawn = 0;

  function show(run: Run): void {
    const rows = frameOf(run, Math.min(MAX_HEIGHT, (stream.rows || Number.POSITIVE_INFINITY) - 1));
    stream.cork();
    if (stream.isTTY) {
      stream.moveCursor(0, -drawn);
      stream.clearScreenDown();
      stream.write(NO_WRAP);
    }
    for (const [text, style] of rows) terminal.line([text.slice(0, stream.columns || USUAL_WIDTH), style]);
    if (stream.isTTY) stream.write(WRAP);
    stream.uncork();
    drawn = rows.length;
  }

  return { tools: [showPanel], show, onEvent: (_: unknown, run: Run) => void (stream.isTTY && show(run)) };
}
