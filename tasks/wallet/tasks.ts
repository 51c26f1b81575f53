import { emptyTask, task } from "hardhat/config";
import { walletOption } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";

export type WalletArguments = { name?: string; dir?: string; json: boolean };

const walletTask = (name: string, description: string) =>
  task(["wallet", name], description)
    .addOption(optional("name", "A wallet in ~/.foga/wallets, instead of ~/.foga/wallet"))
    .addOption(optional("dir", "A wallet's folder, anywhere"))
    .addFlag(jsonFlag);

export default [
  walletTask("new", "Make an owner's, an operator's and a guardian's key, offline")
    .setAction(() => import("./new-task.ts"))
    .build(),

  walletTask("show", "Print a wallet's addresses, and with a chain their balances")
    .addOption(optional("rpc", "The JSON-RPC URL of a chain, instead of --network"))
    .setAction(() => import("./show-task.ts"))
    .build(),

  walletTask("encrypt", "Put the owner's and the guardian's keys under a passphrase")
    .setAction(() => import("./encrypt-task.ts"))
    .build(),

  emptyTask("keys", "Look at the keys that a node would be given").build(),
  task(["keys", "check"], "Check that a node would find the operator's key here, and no other")
    .addOption(walletOption)
    .addFlag(jsonFlag)
    .setAction(() => import("./check-task.ts"))
    .build(),
];
