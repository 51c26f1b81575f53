import { decode } from "../../core/store/encoding.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import { DAY_MS, HOUR_MS } from "../../core/time.ts";
import { Rejection } from "../../node/access/rejection.ts";
import { findSale, paymentRows, type Sale, savePayment } from "./payments.ts";

/** A valid payment can still come to nothing: its run may fail, or its payer may move the money meanwhile. */
const UNPAID_OF_A_PAYER = 10;
const UNPAID_OF_ALL = 100;

/**
 * Records a sale whose payment has been checked, or gives the one that it repeats. A client that lost its answer signs
 * a new payment, so a request also repeats an earlier one that was never answered or, with a key, one that was.
 */
export const admitSale = (store: CellStore, sale: Sale, hasKey: boolean): Promise<Sale> =>
  atomically(store, async (within) => {
    const twin = await findSale(within, sale.id);
    if (twin) return twin;

    const alike = paymentRows(within).where("request", "=", sale.request);
    const earlier = await alike
      .select("detail")
      .where("at", ">", Date.now() - DAY_MS)
      .where((row) => row.or([row("outcome", "is", null), ...(hasKey ? [row("outcome", "=", "answered")] : [])]))
      .executeTakeFirst();
    if (earlier) return decode<Sale>(earlier.detail);

    if (!(await hasRoomFor(within, sale))) {
      throw new Rejection(429, "Too many runs of the last hour are unpaid. Nothing was charged; try again later.");
    }
    await savePayment(within, sale);
    return sale;
  });

/** Strangers who use up the common allowance do not shut out a buyer who pays. */
async function hasRoomFor(store: CellStore, { authorization: { from } }: Sale): Promise<boolean> {
  const sales = paymentRows(store).select("payer").where("side", "=", "sale");
  const lately = sales.where("at", ">", Date.now() - HOUR_MS);
  const unpaid = await lately.where("tx_hash", "is", null).execute();
  const own = unpaid.filter(({ payer }) => payer === from).length;
  if (own >= UNPAID_OF_A_PAYER) return false;
  if (unpaid.length < UNPAID_OF_ALL) return true;

  const paid = sales.where("payer", "=", from).where("tx_hash", "is not", null);
  const recent = paid.where("at", ">", Date.now() - DAY_MS);
  return (await recent.limit(own + 1).execute()).length > own;
}
