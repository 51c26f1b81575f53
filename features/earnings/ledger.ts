import type { Insertable, Kysely } from "kysely";
import type { Address, Hex } from "viem";
import type { Database, Migrations } from "../../core/store/schema.ts";
import type { Cell } from "../../node/cell.ts";

/** A refund takes back some of a spend. A withdrawal is the owner's, and neither gain nor loss. */
export type Kind = "income" | "spend" | "refund" | "gas" | "withdrawal";

/** One movement of an account's money. Its `source`, `subject` and `position` name it. */
type Row = {
  account: Address;
  /** What kind of business it was, such as `tender`, and which one. */
  source: string;
  subject: string;
  position: number;
  kind: Kind;
  /** In the asset's smallest unit, as text, since no SQL integer holds it. */
  amount: string;
  block: number;
  tx_hash: Hex;
  /** Unix milliseconds. This and the next two may be left for `completeLedger` to find. */
  at: number | null;
  asset: Address | null;
  skill: string | null;
};

export type NewEntry = Insertable<Row>;

/** A business whose entries leave out what its logs do not tell. It is asked once, and only for the cell's own. */
export type LedgerSource = {
  name: string;
  about(cell: Cell, subject: string): Promise<{ asset: Address; skill: string | null } | undefined>;
};

declare module "../../node/feature.ts" {
  interface Feature {
    ledgerSources?: readonly LedgerSource[];
  }
}

export const ledgerOf = (db: Database) => db.withTables<{ ledger: Row }>();

/** Books a movement. Booked again, as after a crash or a reorganization, it replaces its earlier self. */
export async function book(db: Database, entry: NewEntry): Promise<void> {
  await ledgerOf(db)
    .insertInto("ledger")
    .values(entry)
    .onConflict((conflict) => conflict.columns(["source", "subject", "account", "position"]).doUpdateSet(entry))
    .execute();
}

export const ledgerMigrations: Migrations = {
  "0061-ledger": {
    async up({ schema }: Kysely<unknown>) {
      await schema
        .createTable("ledger")
        .addColumn("account", "text")
        .addColumn("source", "text")
        .addColumn("subject", "text")
        .addColumn("position", "bigint")
        .addColumn("kind", "text")
        .addColumn("amount", "text")
        .addColumn("block", "bigint")
        .addColumn("tx_hash", "text")
        .addColumn("at", "bigint")
        .addColumn("asset", "text")
        .addColumn("skill", "text")
        .addPrimaryKeyConstraint("ledger_key", ["source", "subject", "account", "position"])
        .execute();
      await schema.createIndex("ledger_by_time").on("ledger").columns(["account", "at"]).execute();
      await schema.createIndex("ledger_by_source").on("ledger").columns(["account", "source", "position"]).execute();
    },
  },
};
