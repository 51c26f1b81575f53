import { task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";

export type CellArguments = { cell: string; wallet?: string; rpc?: string; json: boolean };

export const cellOption = { name: "cell", description: "The cell's file", defaultValue: "cell.config.json" } as const;
export const walletOption = optional("wallet", "The folder of the wallet that has the key");
export const rpcOption = optional(
  "rpc",
  "The chain's JSON-RPC URL, instead of --network or the rpc in the cell's file",
);
export const forkOption = optional(
  "rpc",
  "The URL of a fork, to act on the copies that the cell is rehearsed on there",
);

/** A task that opens a cell, with the options that `withCell` reads. */
export const cellTask = (id: string | string[], description: string) =>
  task(id, description).addOption(cellOption).addOption(walletOption).addOption(rpcOption).addFlag(jsonFlag);
