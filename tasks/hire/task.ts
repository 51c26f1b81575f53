import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { readTaskFolder } from "../../features/hiring/folder.ts";
import { type InvokeArguments, invokeAndReport } from "../capabilities/invoke-task.ts";

type Arguments = InvokeArguments & { folder: string; jobId?: string };

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  invokeAndReport("tender_post", args, hre, async () => ({
    ...(await readTaskFolder(args.folder)),
    jobId: args.jobId,
  }));
