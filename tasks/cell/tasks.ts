import { task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";
import { cellOption, cellTask } from "./options.ts";

const capital = optional(
  "capitalWei",
  'What the owner pays in, such as "0.01 ETH" (default: 0.05 ETH locally, else 0.005)',
);

export default [
  task(["cell", "new"], "Write a new cell's file, offline")
    .addOption(cellOption)
    .addOption({ name: "name", description: "The cell's name", defaultValue: "cell" })
    .addOption(optional("description", "What the cell says of itself"))
    .addOption(optional("world", "The world's address book: a path or a URL (default: that of --network)"))
    .addOption(optional("store", "The store's file, or a PostgreSQL URL (default: beside the cell's file)"))
    .addFlag({ name: "sharesStore", description: "Other cells keep their records in that store too" })
    .addOption(optional("rpc", "The chain's JSON-RPC URL, to keep in the file"))
    .addOption(optional("wallet", "The folder of the wallet that has the three keys (default: ~/.foga/wallet)"))
    .addOption(optional("owner", "The owner's address, instead of a wallet's"))
    .addOption(optional("operator", "The operator's address, instead of a wallet's"))
    .addOption(optional("guardian", "The guardian's address, instead of a wallet's"))
    .addFlag(jsonFlag)
    .setAction(() => import("./new-task.ts"))
    .build(),

  cellTask(["cell", "init"], "Bring a cell to life on its chain, with the owner's key")
    .addOption(capital)
    .setAction(() => import("./init-task.ts"))
    .build(),

  cellTask(["cell", "migrate"], "Move a cell to a new account and retire the old one, with the owner's key")
    .addOption(optional("to", "The successor's file, which must not exist yet"))
    .addOption(optional("operator", "The successor's operator (default: the same)"))
    .addOption(capital)
    .addOption(optional("tokens", "ERC-20s to move beside those that the cell has dealt in, with commas between them"))
    .addFlag({ name: "noSweep", description: "Leave the old account's ether where it is" })
    .setAction(() => import("./migrate-task.ts"))
    .build(),
];
