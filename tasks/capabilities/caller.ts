import { FogaError } from "../../core/errors.ts";
import { type Caller, LEVELS } from "../../node/caller.ts";

export type ViewArguments = { caller?: string; level?: string };

/** One of a few words, in any letter case. */
export function choice<Word extends string>(option: string, given: string, words: readonly Word[]): Word {
  const word = words.find((each) => each === given.trim().toLowerCase());
  if (word !== undefined) return word;
  throw new FogaError(`--${option} cannot be ${given}.`, { next: `Use one of: ${words.join(", ")}.` });
}

/** Whoever can read the cell's files may do all that its keys allow, and so may also choose to be someone less. */
export function callerOf({ caller, level: given }: ViewArguments): Caller {
  const id = caller?.trim() ?? "cli";
  const isAnonymous = id === "anonymous";
  const usual = isAnonymous ? "read" : id === "cli" ? "admin" : "act";
  const level = given === undefined ? usual : choice("level", given, LEVELS);
  const visibility = isAnonymous ? "public" : level === "admin" ? "operator" : "caller";
  return { id, entrance: "cli", level, visibility, isAnonymous };
}
