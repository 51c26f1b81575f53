import type { Kysely } from "kysely";
import type { Hex } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { jcs, sha256Jcs } from "../../core/formats/json.ts";
import type { Recourse } from "../../core/standards/disputes/recourse.ts";
import { type ServiceTerms, termsDocument } from "../../core/standards/disputes/service-calls.ts";
import { decode, detailsOf, encode } from "../../core/store/encoding.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Cell } from "../../node/cell.ts";
import { hash, jsonObject } from "../../node/fields.ts";
import type { Asked } from "../../node/watchers/concerns.ts";
import { keepContent, readContent } from "../content/content.ts";
import { skillName } from "../skills/packages.ts";
import type { IndexedCall } from "./calls.ts";

/** Half of what a node takes in a request, by default. */
const MAX_INPUT_BYTES = 131_072;
const KEPT_AFTER_DISPUTES_MS = 90 * DAY_MS;

export const work = {
  skill: skillName.describe("The skill's name"),
  input: jsonObject(MAX_INPUT_BYTES).describe("The skill's input"),
};

/** What a client asks for. Its hash is in the call's terms, and only who knows its salt can ask for the answer. */
export const requestSchema = z.strictObject({ ...work, salt: hash });
export type Request = z.output<typeof requestSchema>;

/** What the cell knows of a call of its own, beyond the chain. The two hashes name private content. */
export type Order = {
  callId: bigint;
  skill: string;
  requestHash: Hex;
  answerHash?: Hex;
  /** Why the provider will not serve it. */
  refusal?: string;
  /** In block time: until when the client keeps its price in the escrow, or the provider tries to serve it. */
  wantedUntil: bigint;
  /** The provider's: when its client stops waiting. A later charge would take the deposit of another call. */
  lapsesAt?: bigint;
  /** The provider's: the charge is confirmed, so the answer may go. */
  isCharged?: boolean;
  /** The client's: the provider's node, the binding at the opening, and when the answer was last asked for in vain. */
  url?: string;
  recourse?: Recourse;
  missedAt?: bigint;
};

type Deal = Pick<IndexedCall, "client" | "provider" | "price" | "committedVersion" | "disputePeriod">;
type Naming = Pick<IndexedCall, "callId" | "client" | "termsHash">;

/** No word of the terms is the client's own, so a provider cannot be held to a promise that it never read. */
export const termsOf = (deal: Deal, { skill, requestHash }: Pick<Order, "skill" | "requestHash">): ServiceTerms => ({
  service: skill,
  provider: deal.provider,
  client: deal.client,
  price: deal.price,
  committedVersion: deal.committedVersion,
  disputePeriod: deal.disputePeriod,
  deliverable: `The skill's answer to the request whose SHA-256 is ${requestHash}.`,
  clause: "The provider runs exactly the committed package on the request's input, and hands over its answer.",
});

export const summaryOf = (request: Request) => ({ skill: request.skill, requestHash: sha256Jcs(request) });

export const isRequestOf = (call: IndexedCall, request: Request, { chain }: Cell) =>
  termsDocument(chain.id, termsOf(call, summaryOf(request))).hash === call.termsHash;

type Row = { cell: string; name: string; serve_until: number; detail: string };

const tableOf = ({ db }: Pick<CellStore, "db">) => db.withTables<{ service_orders: Row }>();

export async function createOrderTable({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("service_orders")
    .addColumn("cell", "text", (column) => column.notNull())
    .addColumn("name", "text", (column) => column.notNull())
    .addColumn("serve_until", "bigint")
    .addColumn("detail", "text")
    .addPrimaryKeyConstraint("service_orders_key", ["cell", "name"])
    .execute();
  await schema.createIndex("service_orders_to_serve").on("service_orders").columns(["cell", "serve_until"]).execute();
}

/** A reorganization may give the cell's own call another id. A stranger may open two calls on the same terms. */
const nameOf = ({ address }: Cell, { callId, client, termsHash }: Naming) =>
  client === address ? termsHash : `${termsHash}:${callId}`;

const rowsOf = (store: Pick<CellStore, "db"> & { name: string | Asked["cell"] }) =>
  tableOf(store).selectFrom("service_orders").select("detail").where("cell", "=", store.name);

export async function findOrder(cell: Cell, call: Naming): Promise<Order | undefined> {
  const row = await rowsOf(cell.store).where("name", "=", nameOf(cell, call)).executeTakeFirst();
  return row && decode<Order>(row.detail);
}

export async function requireOrder(cell: Cell, call: Naming): Promise<Order> {
  const order = await findOrder(cell, call);
  if (order !== undefined) return order;
  throw new FogaError(`The cell's store does not have the request of call ${call.callId}.`);
}

/** The orders that the cell has taken and may still serve. */
export async function ordersToServe({ store }: Cell, now: bigint): Promise<Order[]> {
  return detailsOf<Order>(rowsToServe(store, Number(now)));
}

export const rowsToServe = (store: Parameters<typeof rowsOf>[0], now: number) =>
  rowsOf(store).where("serve_until", ">=", now);

/** Stores an order, or the changes to one that is stored. */
export const saveOrder = (cell: Cell, call: Naming, changes: Partial<Order>) =>
  atomically(cell.store, async (store) => {
    const order = { ...(await findOrder({ ...cell, store }, call)), ...changes, callId: call.callId } as Order;
    const isToServe = call.client !== cell.address && !order.isCharged && order.refusal === undefined;
    const row = { serve_until: isToServe ? Number(order.wantedUntil) : 0, detail: encode(order) };
    await tableOf(store)
      .insertInto("service_orders")
      .values({ cell: store.name, name: nameOf(cell, call), ...row })
      .onConflict((conflict) => conflict.columns(["cell", "name"]).doUpdateSet(row))
      .execute();
    return order;
  });

/** Keeps a request or an answer from strangers, and well past the call's last dispute. */
export function keepPrivately(cell: Cell, { disputePeriod }: Pick<Deal, "disputePeriod">, text: string): Promise<Hex> {
  const until = new Date(Date.now() + Number(disputePeriod) * 1000 + KEPT_AFTER_DISPUTES_MS);
  return keepContent(cell, Buffer.from(text), { until, isPrivate: true });
}

export const keepRequest = (cell: Cell, deal: Pick<Deal, "disputePeriod">, request: Request) =>
  keepPrivately(cell, deal, jcs(request));

async function textAt({ store }: Cell, at: Hex): Promise<string> {
  const bytes = await readContent(store, at);
  if (bytes === undefined) throw new FogaError("This call is so old that its content has made way for newer.");
  return Buffer.from(bytes).toString();
}

export const requestOf = async (cell: Cell, { requestHash }: Order): Promise<Request> =>
  JSON.parse(await textAt(cell, requestHash));

export const answerOf = async (cell: Cell, { answerHash }: Order) => (answerHash ? textAt(cell, answerHash) : null);
