import { z } from "zod";
import { id, version } from "./fields.ts";
import { keyOf, type Model } from "./model.ts";
import { type Bond, type Held, READINGS } from "./records.ts";

type Evidence = Held<"evidence">;

export const bondEntrySchema = z.object({
  place: z.int(),
  version,
  evidence: id,
  change: z.enum(["added", "withdrawn"]),
  reading: z.enum(READINGS).describe("As it stood afterwards."),
});

export type BondEntry = z.output<typeof bondEntrySchema>;

export const UNTESTED: Bond = { support: 0, opposition: 0, prediction: 0, held: 0, failed: 0, reading: "untested" };

/** What happened outweighs what was said, and a prediction is no reason to believe anything. */
function readingOf({ support, opposition, held, failed }: Bond): Bond["reading"] {
  if (held > 0) return failed > 0 ? "contested" : "confirmed";
  if (failed > 0) return "refuted";
  if (support > 0) return opposition > 0 ? "contested" : "supported";
  return opposition > 0 ? "opposed" : "untested";
}

/** Counts a piece of evidence into its claim's bond, or out again. Either way the bond's history grows. */
export async function weigh(model: Model, evidence: Evidence, change: BondEntry["change"]): Promise<void> {
  const { role, held, isRestatement } = evidence;
  const claim = await model.get(evidence.claim, "claim");
  const step = change === "added" ? 1 : -1;

  claim.bond[role !== "outcome" ? role : held ? "held" : "failed"] += step;
  claim.bond.reading = readingOf(claim.bond);
  if (isRestatement) claim.times += step;
  model.put(claim);

  const place = model.nextSerial();
  const entry = { place, version: model.head.version, evidence: evidence.id, change, reading: claim.bond.reading };
  model.save(["bond", claim.id], keyOf(place), entry satisfies BondEntry);
}

export async function addEvidence(model: Model, fields: Omit<Evidence, "id" | "kind" | "version" | "status">) {
  const evidence = model.add("evidence", { ...fields, status: "active" });
  await weigh(model, evidence, "added");
  return evidence;
}
