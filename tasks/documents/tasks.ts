import { emptyTask, task } from "hardhat/config";
import { cellOption, cellTask } from "../cell/options.ts";
import { jsonFlag } from "../options.ts";

const noFetch = { name: "noFetch", description: "Do not fetch the documents from the cell's public URL" } as const;

export default [
  emptyTask(["cell", "docs"], "Build, publish and check the documents by which a cell is found").build(),

  cellTask(["cell", "docs", "build"], "Write the cell's documents, and send nothing")
    .setAction(() => import("./build-task.ts"))
    .build(),

  cellTask(["cell", "docs", "publish"], "Build the documents, commit those that differ, and read them back")
    .addFlag(noFetch)
    .setAction(() => import("./publish-task.ts"))
    .build(),

  cellTask(["cell", "docs", "status"], "Compare the documents with the chain and with what is served")
    .addFlag(noFetch)
    .setAction(() => import("./status-task.ts"))
    .build(),

  task(["cell", "card"], "Show who a cell is and how to start another in its world, offline")
    .addOption(cellOption)
    .addFlag(jsonFlag)
    .setAction(() => import("./card-task.ts"))
    .build(),
];
