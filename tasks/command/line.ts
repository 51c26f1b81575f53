import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { ArgumentType } from "hardhat/types/arguments";
import type { Task, TaskArguments } from "hardhat/types/tasks";
import { FogaError } from "../../core/errors.ts";
import { PROGRAM } from "../invocation.ts";
import { flagOf, isRequired, placeholderOf } from "../options.ts";

const GLOBALS = { network: { type: "string" }, help: { type: "boolean", short: "h" } } as const;
const MOST_SLIPS = 2;

const tokensOf = (args: string[], options: ParseArgsOptionsConfig) =>
  parseArgs({ args, options, strict: false, tokens: true }).tokens;

/** What can be read before the command is known. `leading` are the words that may name it. */
export function readGlobals(words: string[]) {
  const tokens = tokensOf(words, GLOBALS);
  const options = tokens.filter((token) => token.kind === "option");
  const end = options.find(({ name }) => !(name in GLOBALS) && name !== "json")?.index ?? words.length;
  const terminator = tokens.find(({ kind }) => kind === "option-terminator")?.index ?? end;
  const leading = tokens
    .filter((token) => token.kind === "positional")
    .filter(({ index }) => index < Math.min(end, terminator));
  if (leading.length === 0 && end < words.length) throw mistake([], `${words[end]} must come after a command.`);
  return {
    network: options.find(({ name }) => name === "network")?.value,
    wantsHelp: options.some(({ name }) => name === "help"),
    leading: leading.map(({ value }) => value),
  };
}

/** The command that the first words name. */
export async function commandIn(tasks: Map<string, Task>, [word, ...rest]: string[], group?: Task) {
  if (word === undefined) return group;
  const task = tasks.get(word);
  if (task) return commandIn(task.subtasks, rest, task);
  if (group && (group.positionalArguments.length > 0 || tasks.size === 0)) return group;

  const id = group?.id ?? [];
  const deeper = [...tasks.values()].find(({ subtasks }) => subtasks.has(word));
  const meant = deeper ? `${deeper.id.at(-1)} ${word}` : await nearest(word, tasks.keys());
  throw mistake(id, `There is no command ${[...id, word].join(" ")}.`, meant && [...id, meant].join(" "));
}

export async function argumentsOf(task: Task, words: string[]): Promise<TaskArguments> {
  const options = new Map(
    [...task.options.values()].filter(({ hidden }) => !hidden).map((each) => [flagOf(each.name), each]),
  );
  const kinds = [...options].map(([flag, { type }]) => [
    flag.slice(2),
    { type: type === ArgumentType.FLAG ? "boolean" : "string" },
  ]);
  const tokens = tokensOf(words, { ...Object.fromEntries(kinds), ...GLOBALS });
  const args: TaskArguments = {};
  const seen = new Set<string>();

  for (const { rawName: flag, value, inlineValue } of tokens.filter((token) => token.kind === "option")) {
    const option = options.get(flag);
    if (option === undefined && flag !== "--network") {
      throw mistake(task.id, `There is no option ${flag}.`, await nearest(flag, [...options.keys(), "--network"]));
    }
    if (seen.has(flag)) throw mistake(task.id, `${flag} is given twice.`);
    seen.add(flag);

    const isFlag = option?.type === ArgumentType.FLAG;
    if (isFlag && value !== undefined) throw mistake(task.id, `${flag} takes no value.`);
    const isMissing = value === undefined || (!inlineValue && /^--[a-z-]+(=|$)/.test(value));
    if (!isFlag && isMissing) throw mistake(task.id, `${flag} needs a value.`);
    if (option) args[option.name] = value === undefined || typed(task, flag, option.type, value);
  }

  const given = tokens.flatMap((token) => (token.kind === "positional" ? [token.value] : [])).slice(task.id.length);
  for (const argument of task.positionalArguments) {
    const taken = given.splice(0, argument.isVariadic ? given.length : 1);
    if (taken.length > 0) args[argument.name] = argument.isVariadic ? taken : taken[0];
    else if (isRequired(argument)) throw mistake(task.id, `${placeholderOf(argument)} is missing.`);
  }
  if (given.length > 0)
    throw mistake(task.id, `"${given[0]}" is a word too many. Put quotes around a value that has spaces.`);
  return args;
}

function typed({ id }: Task, flag: string, type: ArgumentType, text: string) {
  if (type !== ArgumentType.INT && type !== ArgumentType.FLOAT) return text;
  const [form, name] = type === ArgumentType.INT ? [/^\d+$/, "a whole number"] : [/^\d*\.?\d+$/, "a number"];
  if (form.test(text.trim())) return Number(text);
  throw mistake(id, `${flag} must be ${name}.`);
}

async function nearest(word: string, known: Iterable<string>): Promise<string | undefined> {
  const { default: leven } = await import("leven");
  const slips = (name: string) => leven(word.toLowerCase(), name);
  return [...known].filter((name) => slips(name) <= MOST_SLIPS).sort((a, b) => slips(a) - slips(b))[0];
}

function mistake(id: string[], cause: string, meant?: string): FogaError {
  const see = `See \`${[PROGRAM, ...id].join(" ")} --help\`.`;
  return new FogaError(cause, { next: meant ? `Did you mean ${meant}? ${see}` : see });
}
