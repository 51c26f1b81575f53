import { overrideTask, task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";

const server = optional("server", "The Sourcify server (default: the config's, or else the public one)");
const world = optional("world", "The world's address book: a path or a URL (default: deployments/<network>.json)");
const dryRun = { name: "dryRun", description: "Compile and compare with the chain, and submit nothing" } as const;

export default [
  ...[["verify"], ["verify", "sourcify"]].map((id) =>
    overrideTask(id)
      .setDescription("Publish the source of the contract at an address. One of ours needs no other arguments")
      .addOption(server)
      .addOption(world)
      .addFlag(dryRun)
      .addFlag(jsonFlag)
      .setAction(() => import("./address-task.ts"))
      .build(),
  ),

  task(["world", "verify"], "Publish the source of each contract that the world deployed, on Sourcify")
    .addFlag({ name: "sourcify", description: "Use Sourcify, which is also the default" })
    .addOption(optional("only", "Only these contracts or standards, with commas between"))
    .addOption(server)
    .addOption(world)
    .addFlag(dryRun)
    .addFlag({ name: "force", description: "Submit also what Sourcify has already" })
    .addFlag(jsonFlag)
    .setAction(() => import("./world-task.ts"))
    .build(),
];
