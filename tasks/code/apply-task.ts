import { applyToRepository } from "../../agent/harness/repository.ts";
import { FogaError } from "../../core/errors.ts";
import { PROGRAM } from "../invocation.ts";
import { atDesk, candidateOf, runNamed, withRepository } from "./desk.ts";

export default (args: { run?: string; json: boolean }) =>
  atDesk(args, async (desk) => {
    const run = await runNamed(desk, args.run);
    if (run.status !== "completed") {
      throw new FogaError(`The run ${run.id} is not completed: its status is ${run.status}.`, {
        next: `\`${PROGRAM} code status ${run.id}\` says what comes next.`,
      });
    }
    const { hash, files } = candidateOf(run);
    await withRepository(run.repository, (repository) => applyToRepository(repository, candidateOf(run)));
    desk.terminal.line(`Changed in ${run.repository}, and not committed: ${files.join(", ")}`);
    desk.terminal.document({ run: run.id, candidate: hash, files });
  });
