import type { Address } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import type { Json } from "../../core/formats/json.ts";
import { quote } from "../../core/formats/quote.ts";
import type { Cell } from "../../node/cell.ts";
import { skillTokensOf } from "../skills/tokens.ts";
import type { IndexedCall } from "./calls.ts";
import { keepPrivately, type Order, type Request, requestOf, saveOrder } from "./orders.ts";
import { progressSchema, quoteSchema } from "./selling.ts";

// The client's side of the talk with a provider's node. All that comes back is a stranger's text.

const MAX_TOKENS = 1000;
const TIMEOUT_MS = 20_000;

async function ask<Output>(cell: Cell, url: string, name: string, input: Json, output: z.ZodType<Output>) {
  const response = await cell.fetcher.within({ timeoutMs: TIMEOUT_MS })(`${url}/api/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(input),
  });
  const reply = z.union([z.object({ output }), z.object({ reason: z.string() })]);
  const { data } = reply.safeParse(await response.json().catch(() => undefined));
  if (data === undefined) throw new FogaError(`${url} did not answer ${name} as a cell does (${response.status}).`);
  if ("output" in data) return data.output;
  throw new FogaError(`The provider answered ${name} with ${quote(data.reason)}.`);
}

type Wanted = Pick<Request, "skill"> & { input?: Request["input"]; provider: Address; url?: string };

/** Where a provider's node is, and the package that its token commits to. */
export async function findSeller(cell: Cell, { provider, skill, url: given }: Wanted) {
  await cell.follower.current();
  const tokens = await skillTokensOf(cell.store.db, { holder: provider, fromBlock: 0, limit: MAX_TOKENS });
  const token = tokens.findLast(({ record }) => record?.name === skill);
  if (token === undefined) throw new FogaError(`${provider} holds no skill named ${skill}.`);

  const url = given?.replace(/\/+$/, "") ?? /^(https?:\/\/.+)\/content\/[^/]+$/.exec(token.skillURI)?.[1];
  if (url === undefined) {
    throw new FogaError(`The token of ${skill} does not say where its provider's node is.`, { next: "Give url." });
  }
  return { url, packageHash: token.packageHash };
}

export async function askQuote(cell: Cell, wanted: Wanted) {
  const { provider, skill, input } = wanted;
  const { url, packageHash } = await findSeller(cell, wanted);
  const offer = await ask(cell, url, "service_quote", { skill, ...(input && { input }) }, quoteSchema);
  if (offer.provider === provider && offer.packageHash === packageHash) return { ...offer, url };
  throw new FogaError(`The node at ${url} is not ${provider}'s, or serves another package than its token names.`);
}

type Collected = { order: Order; failure?: string | null };

/** Hands the provider a call's request, and keeps what comes of it: the answer, a refusal, or that nothing did. */
export async function collect(cell: Cell, call: IndexedCall, order: Order, now: bigint): Promise<Collected> {
  const asked = {
    callId: String(call.callId),
    request: await requestOf(cell, order),
    until: String(order.wantedUntil),
  };
  // Only the provider's failure counts as a miss, since enough of those lead to a claim against it.
  const { status, reason, answer } = await ask(cell, String(order.url), "service_order", asked, progressSchema).catch(
    (error) =>
      error instanceof FogaError ? { status: "failed", reason: error.message, answer: null } : Promise.reject(error),
  );
  if (answer !== null) {
    return { order: await saveOrder(cell, call, { answerHash: await keepPrivately(cell, call, answer) }) };
  }
  const ending = status === "refused" && { refusal: quote(reason ?? ""), wantedUntil: 0n };
  return {
    order: await saveOrder(cell, call, { missedAt: now, ...ending }),
    failure: status === "failed" ? reason : null,
  };
}
