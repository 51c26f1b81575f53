import { cellTask } from "../cell/options.ts";
import { optional } from "../options.ts";

export default [
  cellTask(["node", "tick"], "Catch up with the chain, and give each of the cell's watchers one turn")
    .setAction(() => import("./tick-task.ts"))
    .build(),
  cellTask(["node", "watch"], "Keep the cell alive and paid: run its watchers until stopped")
    .setAction(() => import("./watch-task.ts"))
    .build(),
  cellTask(["node", "serve"], "Serve the cell over HTTP, MCP and A2A, and run its watchers, until stopped")
    .addOption(optional("listen", "The host and port to listen on, instead of those in the cell's file"))
    .addFlag({ name: "noWatch", description: "Open the entrances only" })
    .setAction(() => import("./serve-task.ts"))
    .build(),
];
