import { isUtf8 } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import type { Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { FetchFailed } from "../../core/net/errors.ts";
import { Undecided } from "../../core/sender/job.ts";
import { isOpen } from "../../core/store/jobs.ts";
import type { Cell } from "../../node/cell.ts";
import { review } from "./books.ts";
import { amendPayment, type Purchase, savePayment, takeTurn, timeNow } from "./payments.ts";
import { ask, LIMITS, refusalIn, type ServiceRequest } from "./quote.ts";

/** The statuses by which a server says to come again. */
const PASSING = [429, 502, 503, 504];

const TURN_MS = LIMITS.timeoutMs + 15_000;
const POLL_MS = 100;

type Signed = { request: ServiceRequest; echo: object; signature: Hex; retryKey: string };

/** Sends a request with its payment, which is on record before it leaves, and gives the answer. */
export async function present(cell: Cell, purchase: Purchase, { request, echo, signature, retryKey }: Signed) {
  const { payloadOf, paymentHeaders } = await import("./wire.ts");
  const payment = paymentHeaders(payloadOf(echo, purchase.authorization, signature));
  await savePayment(cell.store, purchase);
  await awaitTurn(cell, purchase);

  const answer = await answerTo(cell, request, { ...payment, "idempotency-key": retryKey }).catch(async (error) => {
    throw error instanceof FogaError ? await endingOf(cell, purchase, error) : error;
  });
  // No trouble with the chain may cost the answer now. The books catch up later.
  const settlement = await review(cell, purchase).catch((error) => {
    if (!(error instanceof FogaError)) throw error;
  });
  return { ...answer, paidIn: settlement?.txHash ?? null };
}

/**
 * A running node also takes up a job that a command began. Most sellers answer a payment only once, and the refusal
 * of the second try could end the job before the answer to the first.
 */
async function awaitTurn({ store }: Cell, { id, job: jobId }: Purchase): Promise<void> {
  while (!(await takeTurn(store, id, TURN_MS))) {
    await sleep(POLL_MS);
    const job = await store.jobs.find(jobId);
    if (job && !isOpen(job)) throw new FogaError("Another process has ended this purchase.");
  }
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
    await amendPayment(cell.store, purchase.id, { busy_until: 0 });
    return new Undecided(error.message, { next: "Repeat the request: it sends the same payment, which counts once." });
  }

  const settlement = await review(cell, purchase);
  if (settlement) return new FogaError(`${error.message} It was paid, in ${settlement.txHash}, but gave no answer.`);
  const until = new Date(Number(validBefore) * 1000).toISOString();
  return new FogaError(`${error.message} Nothing is paid${isValid ? `, though it can collect until ${until}` : ""}.`);
}
