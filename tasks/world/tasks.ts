import { emptyTask, overrideTask, task } from "hardhat/config";
import { ArgumentType } from "hardhat/types/arguments";
import { jsonFlag, optional } from "../options.ts";
import { onFreshBundle } from "./fresh-bundle.ts";

export type WorldArguments = { file?: string; world?: string; anyChain: boolean; json: boolean };

const worldTask = (name: string, description: string) =>
  task(["world", name], description)
    .addPositionalArgument(
      optional("file", "Contracts that exist: a foga.attach/1 file or a book (default: those known on the chain)"),
    )
    .addOption(optional("world", "The address book to write (default: deployments/<network>.json)"))
    .addFlag({ name: "anyChain", description: "Take the file's addresses although it names another chain" })
    .addFlag(jsonFlag);

export default [
  overrideTask(["ignition", "deploy"])
    .setAction(onFreshBundle(() => import("./ignition-task.ts")))
    .build(),

  emptyTask("world", "Make a world of new contracts, existing ones or both, and verify it").build(),

  worldTask("attach", "Write a world's book from contracts that exist, and send nothing")
    .setAction(() => import("./attach-task.ts"))
    .build(),

  worldTask("deploy", "Deploy what a world lacks, or a whole one; it resumes where it stopped")
    .addOption({
      name: "gasMultiplier",
      description: "What each gas estimate is multiplied by",
      type: ArgumentType.FLOAT,
      defaultValue: 1,
    })
    .addFlag({ name: "dryRun", description: "Say what would be deployed and what it may cost, and send nothing" })
    .setAction(onFreshBundle(() => import("./deploy-task.ts")))
    .build(),

  task(
    ["world", "court"],
    "As the world's deployer, submit its service escrow to a council, so that calls can be disputed",
  )
    .addPositionalArgument({ name: "council", description: "The council's policyId, from council_form" })
    .addOption({
      name: "filingSeconds",
      description: "How long a client has to dispute a delivery",
      type: ArgumentType.INT,
      defaultValue: 259_200,
    })
    .addOption(optional("world", "The address book (default: deployments/<network>.json)"))
    .addFlag(jsonFlag)
    .setAction(() => import("./court-task.ts"))
    .build(),
];
