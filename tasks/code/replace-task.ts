import { replaceRun } from "../../agent/harness/start.ts";
import { FogaError } from "../../core/errors.ts";
import { PROGRAM } from "../invocation.ts";
import { atDesk, runNamed, withRepository } from "./desk.ts";
import { drive, type WorkArguments } from "./drive.ts";

export default (args: WorkArguments & { run: string; candidate?: string }) =>
  atDesk(args, async (desk) => {
    const failed = await runNamed(desk, args.run);
    const hash = args.candidate?.trim().toLowerCase();
    if (!hash)
      throw new FogaError("--candidate is needed.", { next: `\`${PROGRAM} code status ${failed.id}\` shows it.` });
    await withRepository(failed.repository, (repository) => {
      const begin = () => replaceRun(desk.store.db, repository, failed.id, hash);
      return drive(desk, repository, args, { begin, needsModel: false });
    });
  });
