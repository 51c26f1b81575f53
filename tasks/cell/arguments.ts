import type { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { describeIssues } from "../../node/fields.ts";

/** An option's value as its field reads it, or undefined if it was not given. */
export function optionValue<Field extends z.ZodType>(
  flag: string,
  field: Field,
  text: unknown,
): z.output<Field> | undefined {
  if (text === undefined) return undefined;
  const { data, error } = field.safeParse(text);
  if (error) throw new FogaError(`${flag} ${describeIssues(error)}.`, { next: "Correct it, then run this again." });
  return data;
}

/** The value of an option that takes JSON. */
export function parsedOption(flag: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new FogaError(`${flag} is not JSON (${(error as Error).message}).`, {
      next: "Put it in single quotes, so that the shell leaves its double quotes alone.",
    });
  }
}
