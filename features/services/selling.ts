import type { Hex } from "viem";
import { z } from "zod";
import { inEther, max, min } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import { checkInput } from "../../core/sandbox/run.ts";
import { type Context, read } from "../../node/capability.ts";
import { forCaller } from "../../node/catalog/refusals.ts";
import type { Cell } from "../../node/cell.ts";
import { address, hash, integer, wei } from "../../node/fields.ts";
import { findHeld } from "../skills/held.ts";
import { committedPackage } from "../skills/packages.ts";
import { callId, type IndexedCall, requireCall } from "./calls.ts";
import { readCourt, whyPartial } from "./court.ts";
import {
  answerOf,
  findOrder,
  isRequestOf,
  keepRequest,
  type Order,
  ordersToServe,
  requestSchema,
  saveOrder,
  summaryOf,
  work,
} from "./orders.ts";

/** The seconds for which the cell tries to serve an order after its client last asked. */
const SERVING_TIME = 600n;
const MAX_WAITING_ORDERS = 100;

export const quoteSchema = z.object({ provider: address, packageHash: hash, price: wei });

export const progressSchema = z.object({
  status: z.enum(["waiting", "refused", "served"]),
  reason: z.string().nullable(),
  answer: z.string().nullable().describe("The skill's canonical answer"),
});

type Progress = z.output<typeof progressSchema>;

/** What the cell asks for a run of a skill that it sells: its advertised price, and never less than its floor. */
async function priceOf({ store, config }: Cell, skill: string): Promise<{ price: bigint; packageHash: Hex } | null> {
  const held = config.groups.includes("services") ? await findHeld(store, skill) : undefined;
  if (!held?.offered) return null;
  return { price: max(held.price ?? 0n, config.policy.tenders.minRewardWei), packageHash: held.packageHash };
}

export const serviceQuote = read({
  name: "service_quote",
  title: "Ask this cell's price for a call",
  description:
    "What this cell charges to run one of its skills on an input, and with which package. A client's service_call " +
    "asks this by itself.",
  ercs: [8471, 8338],
  visibility: "public",
  input: z.strictObject(work).partial({ input: true }),
  output: quoteSchema,

  async read({ skill, input }, { cell }) {
    const offer = await priceOf(cell, skill);
    if (offer === null) throw new FogaError(`The cell does not sell ${skill}.`);
    if (input) await checkInput(await committedPackage(cell, skill), input);
    return { provider: cell.address, ...offer };
  },
});

async function whyRefused(cell: Cell, call: IndexedCall, skill: string): Promise<string | undefined> {
  const offer = await priceOf(cell, skill);
  if (offer === null) return `The cell does not sell ${skill}.`;
  if (call.committedVersion !== offer.packageHash) return `The cell serves ${skill} with ${offer.packageHash}.`;
  if (call.price < offer.price) return `A run of ${skill} costs ${inEther(offer.price)}.`;

  const court = await readCourt(cell.world);
  if (call.disputePeriod > court.disputePeriod) return `A charge may be held for ${court.disputePeriod} s at most.`;
  return whyPartial(court, [call.client, call.provider]);
}

export async function requireFunded({ world }: Cell, { callId: id, client, price }: IndexedCall): Promise<void> {
  if ((await world.disputes.escrow.read("balanceOf", [client])) >= price) return;
  throw new FogaError(`The escrow does not hold the price of call ${id}.`, {
    next: "Its client calls service_deposit.",
  });
}

const refused = (reason: string): Progress => ({ status: "refused", reason, answer: null });
const WAITING: Progress = { status: "waiting", reason: null, answer: null };

async function progressOf(context: Context, { state }: IndexedCall, order: Order): Promise<Progress> {
  if (order.refusal !== undefined) return refused(forCaller(order.refusal, context));
  // Until the charge, the client is free to take its money out.
  if (!order.isCharged || state === "Open") return WAITING;
  return { status: "served", reason: null, answer: await answerOf(context.cell, order) };
}

export const serviceOrder = read({
  name: "service_order",
  title: "Hand this cell the request of a call",
  description:
    "For the client of an open call: shows the request that the call's terms commit to, and tells how far it has " +
    "come. Repeat it until it gives the answer. A client's node does this by itself.",
  ercs: [8471],
  visibility: "public",
  isWayOut: true,
  input: z.strictObject({
    callId,
    request: requestSchema.describe("The skill, its input, and the client's salt"),
    until: integer.optional().describe("The block time after which the client no longer wants it served"),
  }),
  output: progressSchema,

  async read({ callId: id, request, until: lapsesAt }, context) {
    const { cell } = context;
    const { call, now } = await requireCall(cell, id, "provider");
    if (!isRequestOf(call, request, cell)) throw new FogaError(`This is not the request of call ${id}.`);

    const known = await findOrder(cell, call);
    if (known && (known.refusal !== undefined || call.state !== "Open")) return progressOf(context, call, known);
    if (call.state !== "Open") return refused(`The cell has no record of serving call ${id}.`);

    if (lapsesAt !== undefined && lapsesAt < now) {
      if (known) await saveOrder(cell, call, { lapsesAt, wantedUntil: 0n });
      return WAITING;
    }

    const reason = known ? undefined : await whyRefused(cell, call, request.skill);
    if (reason !== undefined) return refused(reason);
    await requireFunded(cell, call);
    if (!known && (await ordersToServe(cell, now)).length >= MAX_WAITING_ORDERS) {
      throw new FogaError(`The cell has ${MAX_WAITING_ORDERS} orders waiting.`, { next: "Ask again later." });
    }
    await keepRequest(cell, call, request);
    const wantedUntil = min(now + SERVING_TIME, lapsesAt ?? now + SERVING_TIME);
    await saveOrder(cell, call, { ...summaryOf(request), wantedUntil, lapsesAt });
    return WAITING;
  },
});
