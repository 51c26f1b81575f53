import * as z from "zod";
import type { Json } from "../formats/json.ts";
import { quote } from "../formats/quote.ts";
import { SkillError } from "./executor.ts";

/** Something that a skill can ask of the host. Its arguments are a stranger's. */
export type HostFunction = (args: unknown[]) => Json | Promise<Json>;
export type HostFunctions = Record<string, HostFunction>;

/** A host function whose arguments are checked before `serve` sees them. */
export function hostFunction<Args extends unknown[]>(
  parameters: z.ZodType<Args>,
  serve: (...args: Args) => Json | Promise<Json>,
): HostFunction {
  return (args) => {
    const { success, data, error } = parameters.safeParse(args);
    if (success) return serve(...data);
    throw new SkillError("refused", `The skill called the host with bad arguments: ${quote(z.prettifyError(error))}.`);
  };
}

/** A block's number, as JSON can carry it. */
export const BlockNumber = z.union([z.int().nonnegative(), z.string().regex(/^\d{1,15}$/)]).transform(BigInt);
