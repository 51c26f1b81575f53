import { hashOfTask } from "../../agent/harness/task.ts";
import { PROGRAM } from "../invocation.ts";
import { atDesk, here } from "./desk.ts";
import { brief } from "./report.ts";
import { shelfOf } from "./terms.ts";

export default (args: { json: boolean }) =>
  atDesk(args, async ({ store, terminal }) => {
    const shelf = shelfOf(store, await here());
    const selected = await shelf.selected();
    const tasks = (await shelf.list()).map((task) => {
      const hash = hashOfTask(task);
      return { hash, isSelected: selected !== undefined && hash === hashOfTask(selected), task };
    });
    for (const { hash, isSelected, task } of tasks) {
      terminal.line(
        `${isSelected ? "*" : " "} ${hash.slice(0, 14)}  on ${task.base.slice(0, 8)}  ${brief(task.goal, 80)}`,
      );
    }
    if (tasks.length === 0) terminal.line(`There are no tasks. Freeze one with \`${PROGRAM} code task new "GOAL"\`.`);
    terminal.document({ tasks });
  });
