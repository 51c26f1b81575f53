import type { Expression, Kysely } from "kysely";
import { type Address, concat, type Hex, keccak256 } from "viem";
import { max } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { decode, encode } from "../../core/store/encoding.ts";
import type { Database, Migrations } from "../../core/store/schema.ts";
import type { CellStore } from "../../core/store/store.ts";

/** An ERC-3009 transfer: whoever has its signature can make it, once, until `validBefore`. */
export type Authorization = {
  from: Address;
  to: Address;
  value: bigint;
  validAfter: bigint;
  validBefore: bigint;
  nonce: Hex;
};

type Common = { id: string; asset: Address; authorization: Authorization; fromBlock: bigint };

export type Sale = Common & {
  side: "sale";
  skill: string;
  signature: Hex;
  request: Hex;
  resource: string;
  /** The hash of where its buyer asked from. */
  client: Hex;
};
export type Purchase = Common & { side: "purchase"; job: string };
export type Payment = Sale | Purchase;

type Row = {
  cell: string;
  id: string;
  side: Payment["side"];
  payer: Address;
  /** Unix milliseconds. */
  at: number;
  valid_before: number;
  /** The block from which it needs another look: 0 until it is paid or has expired, and null once that is final. */
  review_at: number | null;
  tx_hash: Hex | null;
  /** Of a sale: the hash of what its buyer asked for, and how that ended. */
  request: Hex | null;
  outcome: "answered" | "failed" | null;
  detail: string;
};

const paymentsIn = (db: Database) => db.withTables<{ x402_payments: Row }>();

export const paymentRows = ({ db, name }: { db: Database; name: string | Expression<string> }) =>
  paymentsIn(db).selectFrom("x402_payments").where("cell", "=", name);

export const paymentId = (side: Payment["side"], { from, nonce }: Authorization) =>
  `${side}:${keccak256(concat([from, nonce])).slice(2, 34)}`;

/** The first block in which a payment that is made now could end up, after any reorganization. */
export const earliestBlock = ({ pin, pace }: Chain) => max(0n, pin.block - pace.finalDepth);

/** The least time that the next block can have. A quiet chain's last block is old, and a local one's may be ahead. */
export const timeNow = async (chain: Chain) => max(await chain.now(), BigInt(Math.floor(Date.now() / 1000)));

/** A payment that is already known stays as it is. */
export async function savePayment({ db, name: cell }: CellStore, payment: Payment): Promise<void> {
  const { id, side, authorization } = payment;
  await paymentsIn(db)
    .insertInto("x402_payments")
    .values({
      cell,
      id,
      side,
      payer: authorization.from,
      at: Date.now(),
      valid_before: Number(authorization.validBefore),
      review_at: 0,
      request: side === "sale" ? payment.request : null,
      detail: encode(payment),
    })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function amendPayment({ db, name: cell }: CellStore, id: string, changes: Partial<Row>): Promise<void> {
  await paymentsIn(db)
    .updateTable("x402_payments")
    .set(changes)
    .where((row) => row.and({ cell, id }))
    .execute();
}

export async function findSale(store: CellStore, id: string) {
  const named = paymentRows(store).where((row) => row.and({ id, side: "sale" }));
  const row = await named.select(["detail", "outcome"]).executeTakeFirst();
  return row && { ...decode<Sale>(row.detail), outcome: row.outcome };
}

export const paymentMigrations: Migrations = {
  "0002-x402": {
    async up({ schema }: Kysely<unknown>) {
      await schema
        .createTable("x402_payments")
        .addColumn("cell", "text", (column) => column.notNull())
        .addColumn("id", "text", (column) => column.notNull())
        .addColumn("side", "text")
        .addColumn("payer", "text")
        .addColumn("at", "bigint")
        .addColumn("valid_before", "bigint")
        .addColumn("review_at", "bigint")
        .addColumn("tx_hash", "text")
        .addColumn("request", "text")
        .addColumn("outcome", "text")
        .addColumn("detail", "text")
        .addPrimaryKeyConstraint("x402_payments_key", ["cell", "id"])
        .execute();
      for (const columns of [["review_at"], ["request", "at"], ["tx_hash", "at"], ["payer", "at"]]) {
        const index = schema.createIndex(`x402_payments_by_${columns[0]}`).on("x402_payments");
        await index.columns(["cell", ...columns]).execute();
      }
    },
  },
};
