import { FogaError } from "../../core/errors.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { deliverableOf } from "../../core/standards/tenders/deliverable.ts";
import type { Tender } from "../../core/standards/tenders/tender.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Cell } from "../../node/cell.ts";
import { carriedUri, contentUrl, keepContent, MAX_INLINE_BYTES, requireRoom } from "../content/content.ts";

/** What a cell that nobody can reach puts on chain, at about 50 gas a byte. */
const MAX_UNSERVED_BYTES = 24_576;
/** How long after its judge's time a buyer can still fetch the work. */
const KEPT_MS = 30 * DAY_MS;
const LAST_DATE = 8.64e15;

export const keptUntil = ({ judgmentWindow }: Pick<Tender["terms"], "judgmentWindow">) =>
  Math.min(Date.now() + Number(judgmentWindow) * 1000 + KEPT_MS, LAST_DATE);

/** Whether an answer may go in the transaction that submits it, where a public mempool would show it to a copier. */
export const revealsAtOnce = ({ config, chain }: Cell) => config.policy.tenders.revealAtOnce ?? chain.isDevelopment;

/** How an answer reaches its judge: inside the URI, or from this node, which then has to serve it. */
export type Delivery = { uri: string; served?: { answer: string; until: number } };

export async function deliveryOf(
  cell: Cell,
  { terms }: Tender,
  answer: string,
  fulfiller = cell.address,
): Promise<Delivery> {
  const bytes = deliverableOf(answer, fulfiller);
  const isInline = bytes.length <= MAX_INLINE_BYTES && revealsAtOnce(cell);
  const url = isInline ? undefined : await contentUrl(cell, digestOf(bytes));
  if (url) {
    await requireRoom(cell.store, bytes.length, cell.config.runtime.http.maxContentBytes);
    return { uri: url, served: { answer, until: keptUntil(terms) } };
  }
  if (bytes.length <= MAX_UNSERVED_BYTES) return { uri: carriedUri(bytes) };

  throw new FogaError(
    `The answer's ${bytes.length} bytes are too many for a URI, and the cell has no URL to serve them at.`,
    {
      next: "Set runtime.http.publicUrl in the cell's file, or give resultURI.",
    },
  );
}

/** Only once the submission is mined: until then, whoever read its URL in the mempool could hand the answer in first. */
export async function serve(
  cell: Cell,
  { answer, until }: NonNullable<Delivery["served"]>,
  fulfiller = cell.address,
): Promise<void> {
  await keepContent(cell, deliverableOf(answer, fulfiller), { until: new Date(until) });
}
