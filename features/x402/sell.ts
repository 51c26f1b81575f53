import { z } from "zod";
import type { Json } from "../../core/formats/json.ts";
import type { Caller } from "../../node/caller.ts";
import type { Refused } from "../../node/catalog/answer.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import type { Cell } from "../../node/cell.ts";
import { review } from "./books.ts";
import { runJobOf } from "./collect.ts";
import { amendPayment, type Sale } from "./payments.ts";

const SELLER: Caller = { id: "x402", entrance: "http", level: "act", visibility: "operator" };

const ran = z.object({
  output: z.object({ packageHash: z.string(), answer: z.string(), answerHash: z.string(), report: z.unknown() }),
});

/** `at` says which half did not succeed. */
export type Unsold = Pick<Refused, "ok" | "gate" | "reason" | "passing"> & { at: "run" | "payment" };

/** `deadline` is when the buyer must be told to come again, in Unix milliseconds. */
type Progress = { isPaid: boolean; deadline: number };

const UNCONFIRMED = { ok: false, gate: "pending", reason: "The payment is not confirmed yet.", passing: true } as const;

/** The payment, once it has the confirmations that the cell wants of its own transactions. */
async function confirmed(cell: Cell, sale: Sale) {
  const { chain } = cell;
  const isDeep = ({ block }: { block: bigint }) => chain.pin.block >= block + chain.pace.confirmations;
  const seen = await review(cell, sale);
  if (seen === undefined || isDeep(seen)) return seen;

  await chain.awaitConfirmed(seen.block);
  const still = await review(cell, sale);
  return still && isDeep(still) ? still : UNCONFIRMED;
}

/**
 * Runs the skill, then collects, then lets the answer go. Each step is a job named by the sale, so after a crash or a
 * timeout the same request does only what is left.
 */
export async function sell(catalog: Catalog, sale: Sale, input: Json, { isPaid, deadline }: Progress) {
  const { cell } = catalog;
  const { id, skill, authorization } = sale;
  const buyer: Caller = { id: `x402:${authorization.from}`, entrance: "http", level: "act", visibility: "caller" };
  const patience = () => ({ patienceMs: Math.max(0, deadline - Date.now()) });

  async function unsold(at: Unsold["at"], { gate, reason, passing }: Refused): Promise<Unsold> {
    if (!passing) await amendPayment(cell.store, id, { outcome: "failed" });
    return { ok: false, at, gate, reason, passing };
  }

  const jobId = runJobOf(sale);
  if (!(isPaid || (await cell.store.jobs.find(jobId)))) {
    // No work is begun whose payment the gates would not let the cell collect.
    const trial = await catalog.invoke("x402_collect", { sale: id }, SELLER, { mode: "simulate" });
    if (!(trial.ok || (await review(cell, sale)))) return unsold("payment", trial);
  }

  const run = await catalog.invoke("skill_run", { skill, input }, buyer, { ...patience(), jobId });
  if (!run.ok) return unsold("run", run);

  // Anyone may send a signed transfer, so the chain has the last word even where collecting failed.
  const collected = isPaid ? undefined : await catalog.invoke("x402_collect", { sale: id }, SELLER, patience());
  const payment = await confirmed(cell, sale);
  if (payment === undefined) return unsold("payment", collected?.ok === false ? collected : UNCONFIRMED);
  if ("reason" in payment) return unsold("payment", payment);
  return { ok: true, output: ran.parse(run).output, txHash: payment.txHash } as const;
}
