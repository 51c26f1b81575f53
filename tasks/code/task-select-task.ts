import { hashOfTask } from "../../agent/harness/task.ts";
import { FogaError } from "../../core/errors.ts";
import { PROGRAM } from "../invocation.ts";
import { atDesk, here } from "./desk.ts";
import { tellTask } from "./report.ts";
import { shelfOf } from "./terms.ts";

export default (args: { hash: string; json: boolean }) =>
  atDesk(args, async ({ store, terminal }) => {
    const shelf = shelfOf(store, await here());
    const typed = args.hash.trim().toLowerCase().replace(/^0x/, "");
    const matches = (await shelf.list()).filter((task) => hashOfTask(task).startsWith(`0x${typed}`));
    if (typed !== "none" && matches.length !== 1) {
      throw new FogaError(`${matches.length} tasks here begin with ${args.hash}.`, {
        next: `See \`${PROGRAM} code task list\`.`,
      });
    }
    const [task] = matches;
    await shelf.select(task);
    if (task) tellTask(terminal, task);
    else terminal.line("No task is selected.");
    terminal.document({ hash: task ? hashOfTask(task) : null, task });
  });
