import type { BlockHeader } from "../../core/chain/reader.ts";
import { decode } from "../../core/store/encoding.ts";
import { atomically } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import { book, type LedgerSource, unbook } from "../earnings/ledger.ts";
import { amendPayment, type Payment, paymentRows } from "./payments.ts";

const SOURCE = "x402";

/**
 * Asks the token what became of a payment, and makes the books agree. Only the chain is believed: a seller or a
 * facilitator may settle late, never, or without saying so. A purchase that has expired unused leaves the budget.
 */
export async function review(cell: Cell, payment: Payment, isSecondLook = false) {
  const { chain, store, address: account } = cell;
  const { id, asset, authorization, side } = payment;
  const { settlementOf } = await import("./token.ts");
  await chain.pin.poll();
  const head = await chain.reader.block();
  const settlement = await settlementOf(chain, payment);

  const naming = { source: SOURCE, subject: id, account, position: 0 };
  await atomically(store, async (within) => {
    if (settlement) {
      const { txHash: tx_hash, block, timestamp } = settlement;
      const [kind, skill] = side === "sale" ? (["income", payment.skill] as const) : (["spend", null] as const);
      const place = { tx_hash, block: Number(block), at: Number(timestamp) * 1000 };
      await book(within.db, { ...naming, ...place, kind, skill, asset, amount: String(authorization.value) });

      const finalAt = block + chain.pace.finalDepth;
      return amendPayment(within, id, { tx_hash, review_at: finalAt <= head.number ? null : Number(finalAt) });
    }

    await unbook(within.db, naming);
    if (head.timestamp < authorization.validBefore) return amendPayment(within, id, { tx_hash: null, review_at: 0 });
    if (side === "purchase") await within.jobs.releaseTokens(payment.job);
    const review_at = isSecondLook ? null : Number(head.number + chain.pace.finalDepth);
    return amendPayment(within, id, { tx_hash: null, review_at });
  });
  return settlement;
}

const dueAmong = (rows: ReturnType<typeof paymentRows>, block: number, now: number) =>
  rows.where("review_at", "<=", block).where("valid_before", "<=", now);

/** Reviews the payments that are open, and those whose ending has had time to become final. */
async function reviewDue(cell: Cell, { number, timestamp }: Omit<BlockHeader, "hash">): Promise<void> {
  const due = dueAmong(paymentRows(cell.store), Number(number), Number(timestamp)).select(["detail", "review_at"]);
  for (const { detail, review_at } of await due.execute()) await review(cell, decode(detail), Number(review_at) > 0);
}

/** A report wants them all as they stand now, however long they are still valid. */
export const paymentSource: LedgerSource = {
  name: SOURCE,
  collect: (cell) => reviewDue(cell, { number: cell.chain.pin.block, timestamp: BigInt(Number.MAX_SAFE_INTEGER) }),
};

/** It leaves a payment alone until it has expired, so that an open one costs no request for each block. */
export const paymentWatcher: Watcher = {
  name: "x402",
  concerns: ({ db, cell, block, now }) => [dueAmong(paymentRows({ db, name: cell }), block, now)],
  start:
    ({ cell }) =>
    ({ head }) =>
      reviewDue(cell, head),
};
