import { emptyTask, task } from "hardhat/config";
import { cellTask } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";

const space = { name: "space", description: "The space's name" } as const;

export default [
  emptyTask("memory", "Make, export and import memory spaces. `cell memory_...` reads and writes them").build(),

  task(["memory", "demo"], "Walk through two promises that conflict, on made-up data and with no chain")
    .addFlag(jsonFlag)
    .setAction(() => import("./demo-task.ts"))
    .build(),

  cellTask(["memory", "new"], "Make a space")
    .addPositionalArgument(space)
    .addOption(optional("ontology", "A JSON file of its axes and workstreams (default: a cell's)"))
    .setAction(() => import("./new-task.ts"))
    .build(),

  cellTask(["memory", "export"], "Write a space's whole history to a file")
    .addPositionalArgument(space)
    .addPositionalArgument({ name: "file", description: "A new file, for one event a line" })
    .setAction(() => import("./export-task.ts"))
    .build(),

  cellTask(["memory", "import"], "Play an exported file into a space")
    .addPositionalArgument(space)
    .addPositionalArgument({ name: "file", description: "What `memory export` wrote" })
    .setAction(() => import("./import-task.ts"))
    .build(),
];
