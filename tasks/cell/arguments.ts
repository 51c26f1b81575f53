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
