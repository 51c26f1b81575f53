import { cellTask } from "../cell/options.ts";
import { optional } from "../options.ts";

export default [
  cellTask(["cell", "hire"], "Post a tender from a task folder")
    .addPositionalArgument({ name: "folder", description: "It holds task.json, and may hold check.js and TASK.md" })
    .addOption(optional("jobId", "A new name, to post the same task once more"))
    .addOption(optional("mode", "One of simulate, build, act"))
    .setAction(() => import("./task.ts"))
    .build(),
];
