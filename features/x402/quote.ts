import { randomUUID } from "node:crypto";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { sha256Jcs } from "../../core/formats/json.ts";
import { quote } from "../../core/formats/quote.ts";
import { inUnits } from "../../core/tokens/amounts.ts";
import { assetAt } from "../../node/assets.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address, integer, jsonObject } from "../../node/fields.ts";

/** A seller may take a minute to run and settle, and an answer that is cut off is paid for all the same. */
const LIMITS = { timeoutMs: 90_000, maxBytes: 8 * 2 ** 20 };

export const serviceRequest = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: "must be a URL that begins with http:// or https://" })
    .max(2048)
    .describe("The service's URL"),
  body: jsonObject(2 ** 20)
    .optional()
    .describe("JSON to POST. Without it the request is a GET"),
});

export type ServiceRequest = z.output<typeof serviceRequest>;

export const hostOf = ({ url }: ServiceRequest) => new URL(url).hostname;

const quotedFact = ({ url, body }: ServiceRequest) => `x402-quoted.${sha256Jcs([url, body ?? null])}`;

/** Whether this very request has passed the gates as a quote, so that to send it again tells its host nothing new. */
export const wasQuoted = async ({ store }: Cell, request: ServiceRequest) =>
  (await store.facts.get(quotedFact(request))) !== undefined;

/** It follows no redirect, which would take a payment to a host that no gate has seen. */
export const ask = ({ fetcher }: Cell, { url, body }: ServiceRequest, headers: Record<string, string> = {}) =>
  fetcher.within(LIMITS)(url, {
    redirect: "manual",
    headers: { ...headers, ...(body && { "content-type": "application/json" }) },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });

const quoteSchema = z.object({
  offers: z
    .array(
      z.object({
        price: z.string().nullable().describe("Null in a token that the cell's file does not name"),
        asset: address,
        amount: integer,
        payTo: address,
        maxTimeoutSeconds: z.number(),
        echo: jsonObject(2 ** 16).describe("The service's own words, which a payment repeats"),
      }),
    )
    .describe("Only those that a cell on this chain can take"),
});

/** Sends the request without a payment, and gives the offers that a cell on this chain can take. */
export async function offersFor(cell: Cell, request: ServiceRequest) {
  const { offersIn, REQUIRED, readDemand } = await import("./wire.ts");
  const response = await ask(cell, request);
  const header = response.headers.get(REQUIRED);
  if (response.status !== 402) throw new FogaError(`${await refusalIn(request, response)} It asks for no payment.`);
  await response.body?.cancel();
  if (header === null) throw new FogaError(`${hostOf(request)} wants a payment, but not by version 2 of x402.`);

  return Array.fromAsync(offersIn(readDemand(header), cell.chain), async (offer) => {
    const asset = await assetAt(cell, offer.asset);
    return { ...offer, price: asset ? inUnits(offer.amount, asset) : null };
  });
}

/** An act and not a read, since the request leaves this machine and so must pass the gates. */
export const x402Quote = write({
  name: "x402_quote",
  title: "Ask an x402 service its price",
  description:
    "Sends the request without a payment, and tells what the service asks for it. Nothing is paid. Then give the " +
    "same url and body to x402_buy.",
  ercs: [3009],
  visibility: "operator",
  input: serviceRequest,
  output: quoteSchema,
  jobIdOf: async () => `x402_quote:${randomUUID()}`,

  async plan({ url, body }) {
    return { terms: { url, body }, effects: { hosts: [hostOf({ url })], leavesNoTrace: !body } };
  },

  async conclude(request, { cell }) {
    const offers = await offersFor(cell, request);
    await cell.store.facts.set(quotedFact(request), true);
    return { offers };
  },
  preview: () => ({ offers: [] }),
});

/** An answer that was not the one wanted, in a sentence. */
export async function refusalIn(request: ServiceRequest, response: Response): Promise<string> {
  const { REQUIRED, readDemand } = await import("./wire.ts");
  const demand = response.headers.get(REQUIRED);
  const text = await response.text();
  const said = (demand && readDemand(demand).error) || text;
  return `${hostOf(request)} answered ${response.status}${said ? `: ${quote(said)}` : ""}.`;
}
