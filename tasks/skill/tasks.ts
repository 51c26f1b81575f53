import { emptyTask, task } from "hardhat/config";
import { cellOption, rpcOption } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";

const dir = { name: "dir", description: "The skill's folder" } as const;

export default [
  emptyTask("skill", "Write, try and check skills. `cell skill_mint` puts one on sale").build(),

  task(["skill", "new"], "Start a skill in a new folder")
    .addPositionalArgument({ name: "dir", description: "The folder to make. Its name is the skill's" })
    .addOption({ name: "kind", description: "How it runs: code, tool or model", defaultValue: "code" })
    .addFlag(jsonFlag)
    .setAction(() => import("./new-task.ts"))
    .build(),

  task(["skill", "test"], "Run a skill on its examples, or on one input")
    .addPositionalArgument(dir)
    .addOption(optional("input", "A JSON object to run it on, instead of its examples"))
    .addOption(optional("cell", "A cell's file, to lend its chain, inputs, hosts, MCP servers and model"))
    .addOption(rpcOption)
    .addFlag(jsonFlag)
    .setAction(() => import("./test-task.ts"))
    .build(),

  task(["skill", "pack"], "Print the hashes that a token would commit to, offline")
    .addPositionalArgument(dir)
    .addOption(optional("prev", "The package hash of the version before"))
    .addFlag(jsonFlag)
    .setAction(() => import("./pack-task.ts"))
    .build(),

  task(["skill", "verify"], "Fetch anyone's skill, and check every byte against its token")
    .addPositionalArgument({ name: "tokenId", description: "The skill's token" })
    .addOption(optional("dir", "Check this folder instead of fetching"))
    .addOption(optional("from", "The URL of another node that serves the package"))
    .addOption(optional("out", "A new folder to save the checked files in"))
    .addOption(cellOption)
    .addOption(rpcOption)
    .addFlag(jsonFlag)
    .setAction(() => import("./verify-task.ts"))
    .build(),
];
