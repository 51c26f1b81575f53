import { task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";

export type WalletArguments = { name?: string; wallet?: string; json: boolean };

const walletTask = (name: string, description: string) =>
  task(["wallet", name], description)
    .addOption(optional("name", "A wallet in ~/.foga/wallets, instead of ~/.foga/wallet"))
    .addOption(optional("wallet", "A wallet's folder, anywhere"))
    .addFlag(jsonFlag);

export default [
  walletTask("new", "Make an owner's, an operator's and a guardian's key, offline")
    .setAction(() => import("./new-task.ts"))
    .build(),

  walletTask("show", "Print a wallet's addresses, and with a chain their balances")
    .addOption(optional("rpc", "The JSON-RPC URL of a chain, instead of --network"))
    .setAction(() => import("./show-task.ts"))
    .build(),

  walletTask("rotate", "Give a wallet a new operator's key, offline, for `cell operator_rotate`")
    .setAction(() => import("./rotate-task.ts"))
    .build(),

  walletTask("encrypt", "Put the owner's and the guardian's keys under a passphrase")
    .setAction(() => import("./encrypt-task.ts"))
    .build(),
];
