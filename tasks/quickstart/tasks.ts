import { task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";
import { onFreshBundle } from "../world/fresh-bundle.ts";

const dir = optional("dir", "The quickstart's folder (default: ~/.foga/quickstart)");

export default [
  task("quickstart", "Start a local chain and a live cell, with paid work waiting for your MCP client")
    .addOption(dir)
    .addOption(optional("wallet", "The wallet's folder, made if it has none (default: ~/.foga/wallet)"))
    .addOption(optional("listen", "The node's host and port (default: 127.0.0.1:8787, or a free port)"))
    .addOption(optional("port", "The chain's port (default: 8545, or a free one)"))
    .addOption(optional("name", "The cell's name (default: quick)"))
    .addFlag({ name: "noServe", description: "Run the chain alone, for a client that starts the cell over stdio" })
    .addFlag({ name: "noTenders", description: "Post no tenders" })
    .addFlag({ name: "exit", description: "Stop after the summary" })
    .addFlag(jsonFlag)
    .setAction(onFreshBundle(() => import("./task.ts")))
    .build(),

  task(["quickstart", "tenders"], "Post two more tenders for the cell of a running quickstart")
    .addOption(dir)
    .addFlag(jsonFlag)
    .setAction(() => import("./tenders-task.ts"))
    .build(),
];
