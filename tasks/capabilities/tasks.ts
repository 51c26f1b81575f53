import { task } from "hardhat/config";
import { cellOption, cellTask } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";
import type { Command } from "./command.ts";
import commands from "./commands.json" with { type: "json" };

const caller = optional("caller", "See it as this caller does, such as key:agent or anonymous");
const level = optional("level", "See it as a caller of this level does: read, build or act");

function capabilityTask([name, { title, options }]: [string, Command]) {
  const builder = cellTask(["cell", name], title)
    .addOption(optional("args", "Any of the fields, as one JSON object"))
    .addOption(caller)
    .addOption(level);
  for (const [option, { description }] of Object.entries(options)) builder.addOption(optional(option, description));
  return builder
    .setAction(async () => ({ default: (await import("./invoke-task.ts")).invoking(name, options) }))
    .build();
}

export default [
  task(["cell", "list"], "List a cell's capabilities")
    .addFlag({ name: "public", description: "Only those that anyone may use" })
    .addOption(cellOption)
    .addOption(caller)
    .addOption(level)
    .addFlag(jsonFlag)
    .setAction(() => import("./list-task.ts"))
    .build(),

  task(["cell", "schema"], "Show what a capability takes and gives, in JSON Schema")
    .addPositionalArgument({ name: "name", description: "The capability" })
    .addFlag(jsonFlag)
    .setAction(() => import("./schema-task.ts"))
    .build(),

  ...Object.entries<Command>(commands).map(capabilityTask),
];
