import { cellTask } from "../cell/options.ts";
import { optional } from "../options.ts";

export default [
  cellTask(["node", "tick"], "Catch up with the chain, and give each of the cell's watchers one turn")
    .setAction(() => import("./tick-task.ts"))
    .build(),
  cellTask(["node", "reindex"], "Empty the cell's index of the chain, and read it again")
    .setAction(() => import("./reindex-task.ts"))
    .build(),
  cellTask(["node", "watch"], "Keep the cell alive and paid: run its watchers until stopped")
    .setAction(() => import("./watch-task.ts"))
    .build(),
  cellTask(["node", "serve"], "Serve the cell over HTTP, MCP and A2A, and run its watchers, until stopped")
    .addOption(optional("listen", "The host and port to listen on, instead of those in the cell's file"))
    .addOption(optional("cells", "A folder of cells' folders, to serve them all instead of one"))
    .addFlag({ name: "noWatch", description: "Open the entrances only" })
    .setAction(() => import("./serve-task.ts"))
    .build(),
  cellTask(["node", "run"], "Serve the cell, and let a model take tenders for it, until stopped")
    .addOption(optional("model", "stub, anthropic or openai-compatible, instead of the provider in the cell's file"))
    .addOption(optional("modelName", "The provider's name for the model"))
    .addOption(optional("listen", "The host and port to listen on, instead of those in the cell's file"))
    .addFlag({ name: "noHttp", description: "Open no entrance" })
    .addOption(optional("interval", "The least seconds between ticks (default: a tick for each new block)"))
    .addFlag({ name: "once", description: "Stop after one tick" })
    .addOption(optional("ticks", "Stop after this many ticks"))
    .addOption(optional("transcripts", "A folder in which to keep what the model saw and said"))
    .setAction(() => import("./run-task.ts"))
    .build(),
];
