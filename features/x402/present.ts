import { isUtf8 } from "node:buffer";
import type { Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { FetchFailed } from "../../core/net/errors.ts";
import { Undecided } from "../../core/sender/job.ts";
import { StoreUnavailable } from "../../core/store/engine.ts";
import type { Cell } from "../../node/cell.ts";
import { review } from "./books.ts";
import { type Purchase, savePayment, timeNow } from "./payments.ts";
import { ask, refusalIn, type ServiceRequest } from "./quote.ts";

/** The statuses by which a server says to come again. */
const PASSING = [429, 502, 503, 504];

type Signed = { request: ServiceRequest; echo: object; signature: Hex; retryKey: string };

/** Sends a request with its payment, which is on record before it leaves, and gives the answer. */
export async function present(cell: Cell, purchase: Purchase, { request, echo, signature, retryKey }: Signed) {
  const { payloadOf, paymentHeaders } = await import("./wire.ts");
  const payment = paymentHeaders(payloadOf(echo, purchase.authorization, signature));
  await savePayment(cell.store, purchase);

  const answer = await answerTo(cell, request, { ...payment, "idempotency-key": retryKey }).catch(async (error) => {
    throw error instanceof FogaError ? await endingOf(cell, purchase, error) : error;
  });
  // No trouble with the chain or the store may cost the answer now. The books catch up later.
  const settlement = await review(cell, purchase).catch((error) => {
    if (!(error instanceof FogaError || error instanceof StoreUnavailable)) throw error;
  });
  return { ...answer, paidIn: settlement?.txHash ?? null };
}

async function answerTo(cell: Cell, request: ServiceRequest, headers: Record<string, string>) {
  const response = await ask(cell, request, headers);
  const { ok, status } = response;
  if (!ok) throw new FetchFailed(await refusalIn(request, response), { isPassing: PASSING.includes(status) });

  const bytes = Buffer.from(await response.arrayBuffer());
  const encoding = isUtf8(bytes) ? ("utf8" as const) : ("base64" as const);
  return { status, contentType: response.headers.get("content-type"), encoding, body: bytes.toString(encoding) };
}

/** What a failed request does to its job: while the payment is valid, the same one is worth sending again. */
async function endingOf(cell: Cell, purchase: Purchase, error: FogaError): Promise<FogaError> {
  const { validBefore } = purchase.authorization;
  const isValid = (await timeNow(cell.chain)) < validBefore;
  if (error instanceof FetchFailed && error.isPassing && isValid) {
    return new Undecided(error.message, { next: "Repeat the request: it sends the same payment, which counts once." });
  }

  const settlement = await review(cell, purchase);
  if (settlement) return new FogaError(`${error.message} It was paid, in ${settlement.txHash}, but gave no answer.`);
  const until = new Date(Number(validBefore) * 1000).toISOString();
  return new FogaError(`${error.message} Nothing is paid${isValid ? `, though it can collect until ${until}` : ""}.`);
}
