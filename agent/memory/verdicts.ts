import { FogaError } from "../../core/errors.ts";
import { assert, checkValue, retire } from "./claims.ts";
import { closeContradiction, closePair, openContradiction } from "./contradictions.ts";
import { recordSupersession } from "./decisions.ts";
import { BATCH, type Change } from "./events.ts";
import { Intake } from "./inputs.ts";
import type { Model } from "./model.ts";
import type { Claim } from "./records.ts";

/** The pairs that have waited longest. One version has one batch. */
export const batchOf = (model: Model) => model.list(["pairs"], { limit: BATCH, isForward: true }, "pair");

export async function judge(model: Model, { verdicts }: Change<"judge">): Promise<void> {
  const batch = (await batchOf(model)).map(({ id }) => id);
  const answered = verdicts.map(({ pair }) => pair);
  const faults = [
    ...batch.filter((id) => !answered.includes(id)).map((id) => `${id} has no verdict`),
    ...answered.filter((id) => !batch.includes(id)).map((id) => `${id} is not in it`),
    ...answered.filter((id, index) => answered.indexOf(id) < index).map((id) => `${id} has two`),
  ];
  if (faults.length > 0) {
    throw new FogaError(`The whole batch is refused: ${faults.join(", ")}.`, {
      next: "Give one verdict for each of its pairs, with a low confidence where you cannot tell.",
    });
  }

  const threshold = model.ontology.thresholds.verdict;
  for (const [index, { pair: id, contradicts, confidence, reason }] of verdicts.entries()) {
    const pair = await model.get(id, "pair");
    if (confidence < threshold) {
      model.receipt.declined.push({ index, reason: `Its confidence of ${confidence} is below ${threshold}.` });
      // It waits for a surer judge, behind the others.
      model.unlist(["pairs"], id, pair.place);
      model.enlist(["pairs"], id, model.put({ ...pair, place: model.nextSerial() }).place);
      continue;
    }

    closePair(model, pair, contradicts ? "contradictory" : "compatible", reason);
    if (!contradicts) continue;
    const claims = (await model.getAll(pair.claims, "claim")) as [Claim, Claim];
    openContradiction(model, claims, { reason, confidence, by: model.by });
  }
}

export async function resolve(model: Model, change: Change<"resolve">): Promise<void> {
  const { keep = [], replacement, reason } = change;
  const contradiction = await model.get(change.contradiction, "contradiction");
  const { id, status, claims } = contradiction;
  if (status !== "open") throw new FogaError(`${id} is ${status} already.`);
  if (keep.length > 0 === (replacement !== undefined) || keep.some((kept) => !claims.includes(kept))) {
    throw new FogaError(`To resolve ${id}, either keep ${claims.join(" or ")} (or both), or give a replacement.`);
  }

  const losers = claims.filter((claim) => !keep.includes(claim));
  closeContradiction(model, contradiction, losers.length > 0 ? "resolved" : "dismissed", reason);
  for (const loser of losers) await retire(model, loser, "superseded");

  const winners = replacement ? [await replace(model, id, replacement)] : keep;
  for (const loser of losers) for (const winner of winners) recordSupersession(model, loser, winner, reason);
}

async function replace(
  model: Model,
  contradiction: string,
  replacement: NonNullable<Change<"resolve">["replacement"]>,
) {
  checkValue(model, replacement);
  const intake = new Intake(model, `the resolution of ${contradiction}`);
  const atoms = intake.atomsOf(replacement);
  const { claim, made } = await assert(model, { ...replacement, atoms, by: model.by });
  await intake.account(atoms, made);
  await intake.close();
  return claim;
}
