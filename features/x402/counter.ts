import { EndpointError } from "../../core/chain/endpoints.ts";
import { FogaError } from "../../core/errors.ts";
import { type Json, keccakJcs, keccakText } from "../../core/formats/json.ts";
import { checkInput } from "../../core/sandbox/run.ts";
import { Rejection } from "../../node/access/rejection.ts";
import { resolveMoney } from "../../node/assets.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import { forCaller } from "../../node/catalog/refusals.ts";
import type { Cell } from "../../node/cell.ts";
import type { MountedCall } from "../../node/entrances/http/mount.ts";
import { publicBase } from "../../node/entrances/http/sites.ts";
import { describeIssues, jsonObject } from "../../node/fields.ts";
import { findHeld } from "../skills/held.ts";
import { heldPackage } from "../skills/packages.ts";
import { admitSale } from "./admission.ts";
import { review } from "./books.ts";
import { collectionOf } from "./collect.ts";
import { amendPayment, earliestBlock, findSale, paymentId, type Sale, timeNow } from "./payments.ts";
import { pathOf, pricesOf } from "./prices.ts";
import { sell, type Unsold } from "./sell.ts";
import {
  demandHeaders,
  networkOf,
  type Presented,
  readPayment,
  receiptHeaders,
  requirementsOf,
  SIGNATURE,
} from "./wire.ts";

/** A payment must outlast a run, and must end soon enough for the books to stop watching it. */
const VALIDITY_SECONDS = { least: 30n, most: 3600n };

const skillInput = jsonObject(2 ** 20);

type Order = { skill: string; input: Json; key: string | null; resource: string; client: string };

/** Answers a request at `/x402/<skill>`: with the price, or with a run that has been paid for. */
export async function answerAtCounter(catalog: Catalog, request: Request, call: MountedCall): Promise<Response> {
  const { cell } = catalog;
  const deadline = Date.now() + call.patienceMs;
  const order = orderIn(cell, request, call);
  const told = (reason: string) => forCaller(reason, { cell, caller: call.caller });
  /** Makes our own errors a refusal with this status. */
  const refusing = (status: 400 | 503) => (error: unknown) => {
    throw isVerdict(error) ? new Rejection(status, told(error.message)) : error;
  };
  const demanding = (reason: string) => demand(cell, order, reason).catch(refusing(503));

  const header = request.headers.get(SIGNATURE);
  if (header === null) {
    await priceOf(cell, order.skill).catch(refusing(503));
    if (request.method === "POST") await checkOrder(cell, order).catch(refusing(400));
    return demanding("This needs a payment, in the PAYMENT-SIGNATURE header.");
  }

  const taken = await takePayment(cell, order, header).catch((error) => {
    if (isVerdict(error)) return told(error.message);
    throw error;
  });
  if (typeof taken === "string") return demanding(taken);

  const { sale, isPaid } = taken;
  const sold = await sell(catalog, sale, order.input, { isPaid, deadline });
  if (!sold.ok) {
    const reason = told(sold.reason).replace(/ To try again, give a new jobId\.$/, "");
    return sold.at === "payment" && !sold.passing ? demanding(reason) : refusal({ ...sold, reason });
  }

  const isHeard = !request.signal.aborted && Date.now() <= deadline;
  if (isHeard) await amendPayment(cell.store, sale.id, { outcome: "answered" });
  const headers = receiptHeaders(cell.chain, sale.authorization.from, sold.txHash);
  return Response.json({ ok: true, output: sold.output }, { headers });
}

const isVerdict = (error: unknown): error is FogaError =>
  error instanceof FogaError && !(error instanceof EndpointError || error instanceof Rejection);

function orderIn({ config }: Cell, { url, method, headers }: Request, { body, client, base }: MountedCall): Order {
  if (method === "DELETE") throw new Rejection(405, "POST the skill's input.", { allow: "GET, POST" });
  const { data: input, error } = skillInput.safeParse(body ?? {});
  if (error) throw new Rejection(400, `The body must be the skill's input (${describeIssues(error)}).`);

  const { pathname } = new URL(url);
  const skill = pathname.slice(pathOf("").length);
  const resource = (publicBase(config.runtime.http) ?? base) + pathOf(skill);
  return { skill, input, resource, client, key: headers.get("idempotency-key") };
}

async function priceOf(cell: Cell, skill: string) {
  const [price, held] = [pricesOf(cell.config).get(skill), await findHeld(cell.store, skill)];
  if (price && held?.offered) return { ...(await resolveMoney(cell, price)), summary: held.summary };
  throw new Rejection(404, "This cell sells no such skill by the call. /.well-known/foga-cell.json lists its prices.");
}

/** Signing costs some buyers a transaction, so an input that cannot be run is refused before they do. */
const checkOrder = async (cell: Cell, { skill, input }: Order) => checkInput(await heldPackage(cell, skill), input);

async function demand(cell: Cell, { skill, resource: url }: Order, error: string): Promise<Response> {
  const { asset, amount, summary: description } = await priceOf(cell, skill);
  const accepts = [await requirementsOf(cell.chain, asset.address, amount, cell.address)];
  const required = { x402Version: 2, error, resource: { url, description, mimeType: "application/json" }, accepts };
  return Response.json(required, { status: 402, headers: demandHeaders(required) });
}

/** The sale that a payment begins or repeats. Nothing is stored or run for one that the token would refuse. */
async function takePayment(cell: Cell, order: Order, header: string): Promise<{ sale: Sale; isPaid: boolean }> {
  const { store, chain } = cell;
  const { skill, input, key, resource } = order;
  const presented = readPayment(header);
  const { authorization, signature } = presented.payload;
  const id = paymentId("sale", authorization);
  const request = keccakJcs({ payer: authorization.from, skill, input, key });
  const now = await timeNow(chain);

  const known = await findSale(store, id);
  const { asset } = presented.accepted;
  const given: Sale = {
    id,
    side: "sale",
    asset,
    authorization,
    signature,
    skill,
    request,
    resource,
    client: keccakText(id + order.client),
    fromBlock: earliestBlock(chain),
  };
  if (known === undefined) await checkPayment(cell, presented, given, now);

  const sale = known ?? (await admitSale(store, given, key !== null));
  if (sale === given) return { sale, isPaid: false };
  if (sale.request !== request || (sale.id === id && sale.signature !== signature)) {
    throw new FogaError("This payment was made for another request.");
  }
  if (known && key === null) requireBuyer(known, given, now);

  if (await review(cell, sale)) return { sale, isPaid: true };
  if (known?.outcome !== "failed" && (await chain.now()) < sale.authorization.validBefore)
    return { sale, isPaid: false };
  await amendPayment(store, sale.id, { outcome: "failed" });
  if (sale.id !== id) return takePayment(cell, order, header);
  throw new FogaError("This payment came to nothing, and was not collected. Sign a new one.");
}

/** A collected payment is public. Without a key, only its place and its time tell its buyer from a reader of the chain. */
function requireBuyer(known: Sale & { outcome: string | null }, { client }: Sale, now: bigint): void {
  const isStale = known.outcome === "answered" && now >= known.authorization.validBefore;
  if (known.client === client && !isStale) return;
  throw new Rejection(
    409,
    "This payment has been used. Without an Idempotency-Key it can be repeated only from the same address, while it is valid.",
  );
}

async function checkPayment(cell: Cell, { accepted }: Presented, sale: Sale, now: bigint): Promise<void> {
  const { asset, amount } = await priceOf(cell, sale.skill);
  const { to, value, validBefore } = sale.authorization;
  if (accepted.network !== networkOf(cell.chain) || sale.asset !== asset.address) {
    throw new FogaError(`The payment must be in ${asset.address} on ${networkOf(cell.chain)}.`);
  }
  if (to !== cell.address || value !== amount) throw new FogaError(`The payment must be ${amount} to ${cell.address}.`);

  const { least, most } = VALIDITY_SECONDS;
  if (validBefore < now + least || validBefore > now + most) {
    throw new FogaError(`The payment must stay valid for ${least} to ${most} seconds more.`);
  }
  await collectionOf(cell, sale);
}

function refusal({ gate, reason, passing }: Unsold): Response {
  if (!passing) return Response.json({ ok: false, gate, reason, next: "Nothing was charged." }, { status: 422 });
  const next = "Repeat the request. It is charged once at most.";
  return Response.json({ ok: false, gate, reason, passing, next }, { status: 503, headers: { "retry-after": "5" } });
}
