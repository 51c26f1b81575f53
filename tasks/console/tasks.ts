import { task } from "hardhat/config";
import { cellOption, forkOption } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";

export default [
  task(["node", "console"], "Print a one-time link that signs a browser in to the cell's console, with no wallet")
    .addOption(cellOption)
    .addOption(forkOption)
    .addOption(optional("url", "Where the browser reaches the node (default: its publicUrl, or where it listens)"))
    .addFlag(jsonFlag)
    .setAction(() => import("./link-task.ts"))
    .build(),
];
