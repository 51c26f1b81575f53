import type { NewTaskDefinition, TaskDefinition } from "hardhat/types/tasks";
import capabilities from "../../tasks/capabilities/commands.json" with { type: "json" };
import { cellOption } from "../../tasks/cell/options.ts";
import { flagOf, jsonFlag, meaningOf, placeholderOf } from "../../tasks/options.ts";
import plugin from "../../tasks/plugin.ts";
import { code, page, table } from "./markdown.ts";

const INTRODUCTION = `# Commands

Every command of FOGA's own, with its options as \`--help\` gives them. Each [capability](capabilities.md) is a command
too, as \`foga cell NAME\`. In a checkout or a project with [the plugin](package.md#the-plugin), \`foga\` is
\`npx hardhat\`. Any command takes \`--network\`, and [Errors](errors.md#exit-codes) has the exit codes.

Two options mean the same wherever they are named:`;

const COMMON = [jsonFlag, cellOption];

type Argument = { name: string; description?: string; defaultValue?: unknown };

const isCommon = ({ name, description }: Argument) =>
  COMMON.some((common) => common.name === name && common.description === description);

const isOwnCommand = (task: TaskDefinition): task is NewTaskDefinition =>
  "positionalArguments" in task && !(task.id[0] === "cell" && (task.id[1] ?? "") in capabilities);

const rowOf = (label: string, argument: Argument) => [code(label), meaningOf(argument)];

function section({ id, description = "", options, positionalArguments }: NewTaskDefinition): string[] {
  const all = Object.values(options).filter(({ hidden }) => !hidden);
  const common = all.filter(isCommon).map(({ name }) => code(flagOf(name)));
  const rows = [
    ...positionalArguments.map((argument) => rowOf(placeholderOf(argument), argument)),
    ...all.filter((option) => !isCommon(option)).map((option) => rowOf(flagOf(option.name), option)),
  ];
  return [
    `## ${id.join(" ")}`,
    `${description}.${common.length > 0 ? ` Takes ${common.join(" and ")}.` : ""}`,
    ...(rows.length > 0 ? [table(["Argument", "Meaning"], rows)] : []),
  ];
}

export function commandsPage(): string {
  const commands = (plugin.tasks ?? []).filter(isOwnCommand);
  commands.sort((a, b) => (a.id.join(" ") < b.id.join(" ") ? -1 : 1));
  const common = COMMON.map((option) => rowOf(flagOf(option.name), option));
  return page([INTRODUCTION, table(["Option", "Meaning"], common), ...commands.flatMap(section)]);
}
