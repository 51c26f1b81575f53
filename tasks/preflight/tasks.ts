import { task } from "hardhat/config";
import { cellOption, cellTask, walletOption } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";

export default [
  cellTask(["node", "preflight"], "Check that a cell is ready to run, and send nothing")
    .addFlag({ name: "noExecutors", description: "Run no skill" })
    .addFlag({ name: "noNetwork", description: "Do not fetch the cell's public URL" })
    .addOption(optional("out", "A file for the report, as JSON"))
    .setAction(() => import("./preflight-task.ts"))
    .build(),

  task(["cell", "advise"], "Say what is left to do before a cell runs for good, offline")
    .addOption(cellOption)
    .addOption(walletOption)
    .addFlag({ name: "brief", description: "Name each point without explaining it" })
    .addFlag(jsonFlag)
    .setAction(() => import("./advise-task.ts"))
    .build(),
];
