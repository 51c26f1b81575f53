import type { Kysely } from "kysely";
import { type Address, type Hex, type Log, parseEventLogs } from "viem";
import { max } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import { detailsOf, encode } from "../../core/store/encoding.ts";
import type { Database } from "../../core/store/schema.ts";
import type { World } from "../../core/world/world.ts";
import type { Cell } from "../../node/cell.ts";
import { integer } from "../../node/fields.ts";
import type { Change, Projection } from "../../node/follower/projection.ts";
import type { Asked } from "../../node/watchers/concerns.ts";
import { book, type Kind, unbook } from "../earnings/ledger.ts";
import { positionOf } from "../earnings/tenders.ts";

export const CALL_STATES = ["Open", "Held", "Released", "Refunded"] as const;

/** A call in the world's escrow. It is Open until it is charged, and a time is zero until its event. */
export type IndexedCall = {
  callId: bigint;
  client: Address;
  provider: Address;
  price: bigint;
  termsHash: Hex;
  committedVersion: Hex;
  declaredVersion: Hex | null;
  disputePeriod: bigint;
  state: (typeof CALL_STATES)[number];
  createdAt: bigint;
  deliveredAt: bigint;
  chargedAt: bigint;
  chargeTx: Hex | null;
  /** The transaction that released or refunded the charge. */
  endTx: Hex | null;
};

type Side = "client" | "provider";

type Step = { patch: Partial<IndexedCall>; position: number; txHash: Hex };
type Row = Record<Side, Address> & { call_id: number; state: string; ended_at: number; detail: string };

export const ESCROW = "8471/ADRFServiceEscrow";
export const LEDGER_SOURCE = "service";

/** Whose books a charge enters as it reaches each state. It is income only once no ruling can take it back. */
const MOVEMENTS: Partial<Record<IndexedCall["state"], [Kind, Side]>> = {
  Held: ["spend", "client"],
  Released: ["income", "provider"],
  Refunded: ["refund", "client"],
};

const tableOf = (db: Database) => db.withTables<{ service_calls: Row }>();

export async function createCallTable({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("service_calls")
    .addColumn("call_id", "bigint", (column) => column.primaryKey())
    .addColumn("client", "text")
    .addColumn("provider", "text")
    .addColumn("state", "text")
    .addColumn("ended_at", "bigint")
    .addColumn("detail", "text")
    .execute();
  for (const side of ["client", "provider"]) {
    for (const column of ["call_id", "state", "ended_at"]) {
      const name = `service_calls_by_${side}_${column}`;
      await schema.createIndex(name).on("service_calls").columns([side, column]).execute();
    }
  }
}

const eventsIn = (logs: Log[], { disputes }: World) => parseEventLogs({ abi: disputes.escrow.abi, logs });

async function patchOf(event: ReturnType<typeof eventsIn>[number], world: World, at: bigint): Promise<Step["patch"]> {
  switch (event.eventName) {
    case "CallOpened": {
      const { amount: price, ...opened } = event.args;
      const [, , , , , , createdAt, , disputePeriod] = await world.disputes.escrow
        .at(at)
        .read("calls", [opened.callId]);
      const notYet = { declaredVersion: null, deliveredAt: 0n, chargedAt: 0n, chargeTx: null, endTx: null };
      return { ...opened, price, createdAt, disputePeriod, state: "Open", ...notYet };
    }
    case "Delivered":
      return { deliveredAt: event.args.at, declaredVersion: event.args.declaredVersion };
    case "Settled":
      return { state: "Held", chargedAt: event.args.at, chargeTx: event.transactionHash };
    default:
      return { state: event.eventName, endTx: event.transactionHash };
  }
}

async function applyStep(db: Database, { subject, block, detail: { patch, position, txHash } }: Change<Step>) {
  const known = await findCall(db, BigInt(subject));
  // A call from before the index begins has no row.
  if (known === undefined && patch.state !== "Open") return;

  const call = { ...known, ...patch } as IndexedCall;
  const { client, provider, state, price } = call;
  const row = { client, provider, state, detail: encode(call), ...(patch.endTx && { ended_at: position }) };
  await tableOf(db)
    .insertInto("service_calls")
    .values({ call_id: Number(subject), ended_at: 0, ...row })
    .onConflict((conflict) => conflict.column("call_id").doUpdateSet(row))
    .execute();

  const movement = patch.state && MOVEMENTS[patch.state];
  if (movement === undefined) return;
  const [kind, side] = movement;
  const place = { source: LEDGER_SOURCE, subject, position, block: Number(block), tx_hash: txHash };
  await book(db, { ...place, kind, account: call[side], amount: String(price) });
}

export const callProjection: Projection<Step> = {
  name: "service calls",
  contracts: ({ addresses }) => (addresses[ESCROW] ? [addresses[ESCROW]] : []),

  changesOf: (logs, world, stateFor) =>
    Array.fromAsync(eventsIn(logs, world), async (event) => {
      const { blockNumber: block, transactionHash: txHash } = event;
      const patch = await patchOf(event, world, stateFor(block));
      return { subject: String(event.args.callId), block, detail: { patch, position: positionOf(event), txHash } };
    }),

  async apply(db, changes) {
    for (const change of changes) await applyStep(db, change);
  },

  async forget(db, subject) {
    await tableOf(db).deleteFrom("service_calls").where("call_id", "=", Number(subject)).execute();
    await unbook(db, { source: LEDGER_SOURCE, subject });
  },
};

const rowsOf = (db: Database) => tableOf(db).selectFrom("service_calls").select("detail");

const callsIn = detailsOf<IndexedCall>;

export const findCall = async (db: Database, id: bigint) =>
  (await callsIn(rowsOf(db).where("call_id", "=", Number(id)))).at(0);

/** The cell's calls on one side that are in one of these states. */
export const callsOf = ({ store, address }: Cell, side: Side, ...states: IndexedCall["state"][]) =>
  callsIn(rowsOf(store.db).where(side, "=", address).where("state", "in", states));

/** For a watcher's `concerns`. */
export const callRows = ({ db, cell }: Asked, side: Side, states: readonly string[] = CALL_STATES) =>
  rowsOf(db).where(side, "=", cell).where("state", "in", states);

/** A page of the cell's calls on one side, newest first. */
export function listCalls({ store, address }: Cell, side: Side, { before, limit }: { before?: bigint; limit: number }) {
  const own = rowsOf(store.db).where(side, "=", address);
  const page = before === undefined ? own : own.where("call_id", "<", Number(before));
  return callsIn(page.orderBy("call_id", "desc").limit(limit));
}

/** A number that grows whenever a charge of the cell's on this side ends. Zero until one has. */
export async function lastEnding({ store, address }: Cell, side: Side): Promise<number> {
  const own = tableOf(store.db).selectFrom("service_calls").where(side, "=", address);
  return Number((await own.select(({ fn }) => fn.max("ended_at").as("last")).executeTakeFirstOrThrow()).last);
}

export const callId = integer.describe("The call's id in the escrow");

/** A call that a caller names, and the chain's time. With `side`, it must be the cell's own. */
export async function requireCall(cell: Cell, id: bigint, side?: Side) {
  const { timestamp: now } = await cell.follower.current();
  const call = await findCall(cell.store.db, id);
  if (call === undefined) throw new FogaError(`There is no call ${id}.`, { next: "service_list names the cell's." });
  if (side === undefined || call[side] === cell.address) return { call, now };
  throw new FogaError(`The ${side} of call ${id} is ${call[side]}, and not this cell.`);
}

/** The last second for which a charge is held. */
export const heldUntil = (call: IndexedCall) => max(call.chargedAt, call.deliveredAt) + call.disputePeriod;
