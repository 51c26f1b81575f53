import { task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";

export default [
  task("join", "Make a lasting cell in a world, and run it so that it earns. Run it again to resume or restart")
    .addOption(optional("chain", "A public chain whose world is shipped, such as sepolia"))
    .addOption(optional("world", "A world's address book, or a cell's manifest: a path or an https URL"))
    .addOption(optional("rpc", "The chain's JSON-RPC URL (default: the chain's variable, such as SEPOLIA_RPC_URL)"))
    .addOption(optional("wallet", "The wallet's folder, made if it has none (default: ~/.foga/wallet)"))
    .addOption(optional("name", "The cell's name (default: cell- and four digits of its owner's address)"))
    .addOption(optional("skills", "The skills to offer, with commas between them, or none (default: the shipped ones)"))
    .addOption(optional("publicUrl", "The URL at which others reach the node"))
    .addOption(optional("listen", "The node's host and port (default: 127.0.0.1:8787)"))
    .addOption(optional("model", "Who proposes: stub, anthropic or openai-compatible (default: the cell's file, stub)"))
    .addOption(optional("modelName", "The model's name at its provider"))
    .addOption(optional("minWei", "What the owner must hold before anything is sent (default: 0.03 ETH)"))
    .addFlag({ name: "noWait", description: "Fail at once if the owner holds too little" })
    .addFlag({ name: "serveOnly", description: "Serve the cell, and take no tenders by itself" })
    .addFlag({ name: "noServe", description: "Stop once the cell is set up" })
    .addFlag(jsonFlag)
    .setAction(() => import("./task.ts"))
    .build(),
];
