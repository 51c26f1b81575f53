import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { type InvokeArguments, invokeAndReport } from "../capabilities/invoke-task.ts";
import { PROGRAM } from "../invocation.ts";
import { here, openHistory } from "./desk.ts";
import { countOf } from "./drive.ts";
import type { Given } from "./options.ts";
import type { postOptions } from "./tender-tasks.ts";
import { listOf, shelfOf } from "./terms.ts";

export default (args: InvokeArguments & Given<typeof postOptions>, hre: HardhatRuntimeEnvironment) =>
  invokeAndReport("code_post", args, hre, async () => {
    const repository = await here();
    const { store, close } = await openHistory();
    const task = await shelfOf(store, repository).selected().finally(close);
    if (task === undefined) {
      throw new FogaError("No task is selected here.", { next: `Freeze one with \`${PROGRAM} code task new\`.` });
    }
    const { schema: _, authority: __, ...terms } = task;
    const { publish, exclude = "", reward, judge, jobId } = args;
    return {
      ...{ ...terms, repository, reward, judge, jobId },
      publish: publish === undefined ? undefined : listOf(publish),
      exclude: listOf(exclude),
      submitIn: countOf("--submit-in", args.submitIn),
      judgmentWindowSeconds: countOf("--judgment-window-seconds", args.judgmentWindowSeconds),
    };
  });
