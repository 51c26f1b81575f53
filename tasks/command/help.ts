import { ArgumentType } from "hardhat/types/arguments";
import type { Task } from "hardhat/types/tasks";
import { VERSION } from "../../core/version.ts";
import { flagOf, isRequired, meaningOf, placeholderOf } from "../options.ts";
import plugin from "../plugin.ts";

/** A command that no section names is listed last, so a new one cannot go unseen. */
const SECTIONS: Record<string, string[]> = {
  "Start here": ["quickstart", "join", "genesis"],
  "Run a cell": ["node serve", "node run", "node watch", "mcp", "node preflight"],
  "Look after it": ["cell", "node console", "hold", "lease", "node key", "wallet", "audit", "store"],
  "Give it work": ["skill", "code", "memory"],
  "Deploy and check a world": ["node", "world", "doctor", "verify", "bundle", "keys", "zk"],
};

const HARDHATS_OWN: [name: string, description: string][] = [
  ["node", "Start a local chain, which --network localhost reaches"],
  ["keystore", "Keep keys and endpoints encrypted"],
];

const UNLISTED = /^(ignition|node mcp$)/;

/** Our commands and groups, and our subcommands of Hardhat's own, each with its description. */
function commands(): Map<string, string> {
  const tasks = plugin.tasks ?? [];
  const isInGroup = ([group, sub]: string[]) => sub !== undefined && tasks.some(({ id }) => id.join() === group);
  const ours = tasks
    .filter(({ id }) => id.length <= 2 && !isInGroup(id))
    .map(({ id, description = "" }) => [id.join(" "), description] as const);
  return new Map([...ours, ...HARDHATS_OWN].filter(([name]) => !UNLISTED.test(name)));
}

/** Of Hardhat's other commands, such as `test` and `console`, none has a project to work on here. */
export const isOffered = (name: string) =>
  HARDHATS_OWN.some(([own]) => own === name) || (plugin.tasks ?? []).some(({ id }) => id[0] === name);

export function help(): string {
  const described = commands();
  const placed = Object.values(SECTIONS).flat();
  const others = [...described.keys()].filter((name) => !placed.includes(name));
  const width = Math.max(...described.keys().map(({ length }) => length));
  const lineOf = (name: string) => `  foga ${name.padEnd(width)}  ${described.get(name)}`;

  return [
    `FOGA ${VERSION}: an identity, a guarded account, skills and paid work on Ethereum for an AI agent.`,
    ...Object.entries({ ...SECTIONS, "Less often": others }).map(([title, names]) =>
      [`${title}:`, ...names.filter((name) => described.has(name)).map(lineOf)].join("\n"),
    ),
    "Add --help to a command for its options and subcommands, or --json for output that a program can read.",
  ].join("\n\n");
}

const NETWORK = ["--network VALUE", "The chain, such as localhost, sepolia, rpc or fork"];

/** One command's help, or a group's. */
export function helpOf({ id, description, isEmpty, options, positionalArguments, subtasks }: Task): string {
  const name = `foga ${id.join(" ")}`;
  const places = positionalArguments.map((each) =>
    isRequired(each) ? placeholderOf(each) : `[${placeholderOf(each)}]`,
  );
  const usages = [!isEmpty && [name, ...places, "[OPTIONS]"].join(" "), subtasks.size > 0 && `${name} COMMAND`];
  const flags = [...options.values()]
    .filter(({ hidden }) => !hidden)
    .map((each) => [`${flagOf(each.name)}${each.type === ArgumentType.FLAG ? "" : " VALUE"}`, meaningOf(each)]);

  return [
    `${description}.`,
    `Usage: ${usages.filter(Boolean).join("\n   or: ")}`,
    ...listed(
      "Arguments",
      positionalArguments.map((each) => [placeholderOf(each), meaningOf(each)]),
    ),
    ...listed("Options", isEmpty ? [] : [...flags, NETWORK]),
    ...listed(
      "Commands",
      [...subtasks].map(([word, task]) => [word, task.description]),
    ),
  ].join("\n\n");
}

function listed(title: string, rows: string[][]): string[] {
  const width = Math.max(...rows.map(([name = ""]) => name.length));
  const lines = rows.map(([name = "", meaning]) => `  ${name.padEnd(width)}  ${meaning}`);
  return rows.length === 0 ? [] : [[`${title}:`, ...lines].join("\n")];
}
