import { hashOfTask } from "../../agent/harness/task.ts";
import { atomically } from "../../core/store/store.ts";
import { PROGRAM } from "../invocation.ts";
import { atDesk, withRepository } from "./desk.ts";
import { tellTask } from "./report.ts";
import { readTaskFile, shelfOf, type TermArguments, taskFrom } from "./terms.ts";

export default (args: TermArguments & { file?: string; json: boolean }) =>
  atDesk(args, async (desk) => {
    const draft = args.file === undefined ? undefined : await readTaskFile(args.file);
    await withRepository(process.cwd(), async (repository) => {
      const task = await taskFrom(desk, repository, args, draft);
      await atomically(desk.store, (store) => shelfOf(store, repository.root).add(task));
      tellTask(desk.terminal, task);
      desk.terminal.line(`It is frozen and selected. Run it with \`${PROGRAM} code\`.`);
      desk.terminal.document({ hash: hashOfTask(task), task });
    });
  });
