import { basename } from "node:path";

// These catch a destructive command that is written plainly. What confines a disguised one is the sandbox.

type Words = readonly string[];

const MAX_WORDS = 2000;

/** They run the command that their arguments name. */
const WRAPPERS = ["env", "nice", "nohup", "time", "timeout", "xargs", "exec", "command", "eval", "busybox", "find"];
const SHELLS = ["sh", "bash", "dash", "zsh", "ksh"];

const hasFlag = (words: Words, letters: string, ...names: string[]) =>
  words.some(
    (word) => names.includes(word) || (/^-[a-z]+$/i.test(word) && [...letters].some((each) => word.includes(each))),
  );

/** The folder itself, all that is in it, its history, or something outside it. */
const isSweeping = (word: string) =>
  /^(\/|~|\$\{?HOME)/.test(word) || /^(\.\/)*(\.|\*|\.git)?\/?$/.test(word) || word.split("/").includes("..");

const always = () => true;
const recursively = (words: Words) => hasFlag(words, "rR", "--recursive") && words.some(isSweeping);

const rewritesHistory = (words: Words) =>
  (words.includes("push") &&
    (hasFlag(words, "fd", "--mirror", "--delete") || words.some((word) => /^(--force|\+|:)/.test(word)))) ||
  (words.includes("reset") && words.includes("--hard")) ||
  (words.includes("clean") && hasFlag(words, "f", "--force"));

const RULES: [programs: RegExp, matches: (words: Words) => boolean, harm: string][] = [
  [/^rm$/, recursively, "delete a whole tree"],
  [/^find$/, (words) => words.includes("-delete") && /^[/~]/.test(words[0] ?? ""), "delete a whole tree"],
  [/^(chmod|chown)$/, recursively, "change who may use a whole tree"],
  [/^(mkfs(\.\w+)?|wipefs|fdisk|shred)$/, always, "wipe data"],
  [/^dd$/, (words) => words.some((word) => /^of=\/dev\/(?!null$)/.test(word)), "overwrite a device"],
  [/^(shutdown|reboot|halt|poweroff|killall|pkill)$/, always, "stop the machine or its processes"],
  [/^(sudo|su|doas)$/, always, "act as another user"],
  [/^git$/, rewritesHistory, "destroy history or unsaved work"],
  [/^docker$/, (words) => words.includes("prune"), "delete containers, images or volumes"],
];

/** Why a command must never run, if it must not. */
export function whyDestructive(argv: Words): string | undefined {
  // A script's commands are laid end to end, so each word of a shell's or a wrapper's may begin one.
  const program = basename(argv[0] ?? "");
  const isNesting = [...SHELLS, ...WRAPPERS].includes(program);
  const commands = isNesting
    ? argv
        .join(" ")
        .split(/[;&|\n()`]/)
        .map(wordsOf)
    : [argv];
  if (commands.flat().length > MAX_WORDS)
    return `The command has over ${MAX_WORDS} words, which is more than is scanned.`;

  for (const words of commands) {
    for (const [index, word] of (isNesting ? words : words.slice(0, 1)).entries()) {
      const rule = RULES.find(
        ([programs, matches]) => programs.test(basename(word)) && matches(words.slice(index + 1)),
      );
      if (rule) return `It would ${rule[2]} with ${basename(word)}, which nothing can allow.`;
    }
  }
  return undefined;
}

const wordsOf = (script: string) =>
  script
    .replace(/["'\\]/g, "")
    .split(/\s+/)
    .filter(Boolean);
