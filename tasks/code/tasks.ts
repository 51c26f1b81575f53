import { emptyTask, task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";
import modelTasks from "./model-tasks.ts";
import { limitOptions, termOptions, toolchainOption, verifierOptions, workOptions } from "./options.ts";
import tenderTasks from "./tender-tasks.ts";

function codeTask(path: string[], description: string, ...options: ReturnType<typeof optional>[]) {
  const builder = task(["code", ...path], description).addFlag(jsonFlag);
  for (const option of options) builder.addOption(option);
  return builder;
}

const view = { name: "view", description: "Draw the run's state in place, instead of a line for each event" } as const;
const goal = optional("goal", "What to do, in quotes");
const run = (usual: string) => optional("run", `The run's id (default: the latest ${usual} here)`);

export default [
  codeTask(
    [],
    "Let a model work on a goal in this repository, until checks pass and you sign",
    ...termOptions,
    ...limitOptions,
    ...workOptions,
  )
    .addPositionalArgument(goal)
    .addFlag(view)
    .setAction(() => import("./run-task.ts"))
    .build(),

  codeTask(["resume"], "Go on with a paused or interrupted run", ...workOptions)
    .addPositionalArgument(run("such run"))
    .addFlag(view)
    .setAction(() => import("./resume-task.ts"))
    .build(),

  codeTask(["status"], "Show a run, and the others of this repository")
    .addPositionalArgument(run("run"))
    .addFlag({ name: "events", description: "Show its whole history" })
    .addFlag(view)
    .setAction(() => import("./status-task.ts"))
    .build(),

  codeTask(["diff"], "Print a run's candidate as a patch")
    .addPositionalArgument(run("run"))
    .setAction(() => import("./diff-task.ts"))
    .build(),

  codeTask(["authorize"], "Sign an accepted candidate, which completes its run")
    .addPositionalArgument(run("run"))
    .addOption(optional("signature", "The authority's signature, if it was made elsewhere"))
    .setAction(() => import("./authorize-task.ts"))
    .build(),

  codeTask(["apply"], "Put a completed run's changes into your working tree")
    .addPositionalArgument(run("run"))
    .setAction(() => import("./apply-task.ts"))
    .build(),

  codeTask(
    ["replace"],
    "Verify again the candidate of a run that failed on infrastructure",
    toolchainOption,
    ...verifierOptions,
  )
    .addPositionalArgument({ name: "run", description: "The failed run's id" })
    .addOption(optional("candidate", "The hash of its candidate"))
    .setAction(() => import("./replace-task.ts"))
    .build(),

  codeTask(
    ["doctor"],
    "See whether this machine and this repository are ready, without calling a model",
    toolchainOption,
  )
    .setAction(() => import("./doctor-task.ts"))
    .build(),

  codeTask(["login"], "Choose the wallet that you are known by, to a verifier and as an authority")
    .addOption(optional("name", "A wallet in ~/.foga/wallets, instead of ~/.foga/wallet"))
    .addOption(optional("wallet", "A wallet's folder, anywhere"))
    .setAction(() => import("./login-task.ts"))
    .build(),

  codeTask(["logout"], "Forget that choice. The wallet stays")
    .setAction(() => import("./logout-task.ts"))
    .build(),

  emptyTask(["code", "task"], "Freeze tasks, and choose among them").build(),

  codeTask(["task", "new"], "Freeze a task, and select it", ...termOptions)
    .addPositionalArgument(goal)
    .addOption(optional("file", "A task's file. The other options outrank it"))
    .setAction(() => import("./task-new-task.ts"))
    .build(),

  codeTask(["task", "select"], "Choose the task that `code` runs, and takes its terms from")
    .addPositionalArgument({ name: "hash", description: 'The beginning of its hash, or "none"' })
    .setAction(() => import("./task-select-task.ts"))
    .build(),

  codeTask(["task", "list"], "Show this repository's tasks")
    .setAction(() => import("./task-list-task.ts"))
    .build(),

  ...modelTasks,
  ...tenderTasks,
];
