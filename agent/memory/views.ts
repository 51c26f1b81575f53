import { z } from "zod";
import { id } from "./fields.ts";
import type { Model } from "./model.ts";
import { type Claim, claimSchema, type Held, READINGS } from "./records.ts";

/** A claim, as short as it can be for someone who must weigh it. */
export const briefSchema = claimSchema
  .pick({ id: true, subject: true, axis: true, value: true, text: true, basis: true, confidence: true, times: true })
  .extend({ reading: z.enum(READINGS) });

export const contradictionViewSchema = z.object({
  id,
  subject: z.string(),
  axis: z.string(),
  reason: z.string(),
  claims: z.array(briefSchema),
});

export function briefOf({ id, subject, axis, value, text, basis, confidence, times, bond }: Claim) {
  return { id, subject, axis, ...(value && { value }), text, basis, confidence, times, reading: bond.reading };
}

export const briefsOf = async (model: Model, ids: string[]) => (await model.getAll(ids, "claim")).map(briefOf);

export async function viewOf(model: Model, { id, subject, axis, reason, claims }: Held<"contradiction">) {
  return { id, subject, axis, reason, claims: await briefsOf(model, claims) };
}
