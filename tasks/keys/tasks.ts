import { emptyTask, task } from "hardhat/config";
import { walletOption } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";

export default [
  emptyTask("keys", "Make and use the genesis's twelve keys, and check a node's").build(),

  task(["keys", "new"], "Make the phrase from which the genesis's keys come on a public chain")
    .addOption(optional("out", "The phrase's file (default: FOGA_MNEMONIC_FILE, or ~/.foga/genesis.phrase)"))
    .addFlag(jsonFlag)
    .setAction(() => import("./new-task.ts"))
    .build(),

  task(["keys", "show"], "List the twelve roles and their addresses")
    .addFlag(jsonFlag)
    .setAction(() => import("./show-task.ts"))
    .build(),

  task(["keys", "export"], "Write one role's private key to a file of its own")
    .addOption(optional("role", "The role, such as W or operator.A"))
    .addOption(optional("out", "The key's file (default: ~/.foga/<role>.key)"))
    .addFlag(jsonFlag)
    .setAction(() => import("./export-task.ts"))
    .build(),

  task(["keys", "check"], "Check that a node would find the operator's key here, and no other")
    .addOption(walletOption)
    .addFlag(jsonFlag)
    .setAction(() => import("./check-task.ts"))
    .build(),
];
