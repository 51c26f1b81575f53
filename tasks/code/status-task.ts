import { listRuns, readRun } from "../../agent/harness/history.ts";
import { lockRun } from "../../agent/harness/lock.ts";
import type { Run } from "../../agent/harness/state.ts";
import { columns } from "../terminal.ts";
import { atDesk, runNamed } from "./desk.ts";
import { brief, documentOf, lineOf, tellRun, tellTask } from "./report.ts";
import { openView } from "./view.ts";

const MAX_OTHERS = 10;

export default (args: { run?: string; events: boolean; view: boolean; json: boolean }) =>
  atDesk(args, async (desk) => {
    const { store, terminal } = desk;
    const run = asItIs(await runNamed(desk, args.run));
    const ids = (await listRuns(store.db, run.repository)).filter((id) => id !== run.id).slice(0, MAX_OTHERS);
    const others = (await Promise.all(ids.map((id) => readRun(store.db, id))))
      .map(asItIs)
      .map(({ id, status, task }) => ({ run: id, status, goal: task.goal }));
    terminal.document({ ...documentOf(run), others, events: args.events ? run.events : undefined });
    if (args.view) return openView(args.json).show(run);

    tellTask(terminal, run.task);
    if (args.events)
      for (const event of run.events) terminal.line(`${event.at.toISOString()}  ${brief(lineOf(event))}`);
    tellRun(terminal, run);
    if (others.length === 0) return;
    terminal.line();
    const rows = others.map((other) => [other.run, other.status, brief(other.goal, 60)]);
    for (const line of columns([["Other runs", "Status", "Goal"], ...rows])) terminal.line(line);
  });

/** A run that was killed could not write that down. */
function asItIs(run: Run): Run {
  const lock = run.status === "running" ? lockRun(run.id) : undefined;
  lock?.close();
  return lock ? { ...run, status: "interrupted", reason: "Its process has ended." } : run;
}
