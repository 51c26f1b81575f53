import { atDesk, latestResumable, runNamed } from "./desk.ts";
import { resume, type WorkArguments } from "./drive.ts";

export default (args: WorkArguments & { run?: string }) =>
  atDesk(args, async (desk) => {
    const paused = args.run === undefined ? await latestResumable(desk) : undefined;
    await resume(desk, paused ?? (await runNamed(desk, args.run)), args);
  });
