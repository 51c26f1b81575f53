import { z } from "zod";
import { BASES } from "../../core/claims.ts";

const isWellFormed = (text: string) => text.isWellFormed();

export const anyText = (most: number) => z.string().max(most).refine(isWellFormed, "must be well-formed text");

export const prose = (most: number) => anyText(most).regex(/\S/, "must not be blank");

/** What is matched and not just shown: a subject, an axis, a value. Case and stray spaces make no other one. */
export const term = z
  .string()
  .overwrite((text) => text.toLowerCase().normalize().replace(/\s+/g, " ").trim())
  .min(1)
  .max(128)
  .refine(isWellFormed, "must be well-formed text");

export const id = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z]\d{1,12}$/, "must be an id such as c12");

/** A name that the caller chose. It is kept as it is. */
export const label = z.string().regex(/^[\w:.@/-]{1,200}$/, "must be 1 to 200 letters, digits and _:.@/-");

export const basis = z.enum(BASES);
export const confidence = z.number().min(0).max(1);
export const version = z.int().nonnegative();
