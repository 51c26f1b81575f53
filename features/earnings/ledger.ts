import { type Generated, type Insertable, type Kysely, sql } from "kysely";
import type { Address, Hex } from "viem";
import { type Database, exclusively, inTransaction, type Migrations } from "../../core/store/schema.ts";
import type { Cell } from "../../node/cell.ts";
import { addToTotals, type Summable, TOTAL_KEY } from "./totals.ts";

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
  /** Whether the totals include it. Only the accounts that are reported on have any. */
  is_summed: Generated<0 | 1>;
};

export type NewEntry = Omit<Insertable<Row>, "is_summed">;

type Naming = Pick<Row, "source" | "subject"> & Partial<Pick<Row, "account" | "position">>;

/** A business whose entries need more than a projection or a job gives. */
export type LedgerSource = {
  name: string;
  /** Books what has happened since it was last asked, which is before each report. */
  collect?(cell: Cell): Promise<void>;
  /** What an entry's log does not tell. It is asked once, and only for the cell's own. */
  about?(cell: Cell, subject: string): Promise<{ asset: Address; skill: string | null } | undefined>;
};

declare module "../../node/feature.ts" {
  interface Feature {
    ledgerSources?: readonly LedgerSource[];
  }
}

export const ledgerOf = (db: Database) => db.withTables<{ ledger: Row }>();

/** Operations that have changed since their fee was booked. A query must say it just so to use the index. */
export const IS_UNBOOKED = sql<boolean>`booked_revision <> revision`;

/** The follower and an account's cell both change its entries and totals. */
export const holdLedger = (within: Database, account: Address) => exclusively(within, `ledger of ${account}`);

/** Books a movement. Booked again, as after a crash or a reorganization, it replaces its earlier self. */
export const book = (db: Database, entry: NewEntry): Promise<void> =>
  inTransaction(db, async (within) => {
    const insert = ledgerOf(within).insertInto("ledger").values(entry);
    const added = await insert.onConflict((conflict) => conflict.doNothing()).executeTakeFirstOrThrow();
    if (added.numInsertedOrUpdatedRows === 1n) return;

    const { source, subject, account, position } = entry;
    await unbook(within, { source, subject, account, position });
    await insert.execute();
  });

/** Takes a subject's entries out of the books. Nothing else may delete one, or the totals would keep it. */
export const unbook = (db: Database, naming: Naming, fromBlock = 0n): Promise<void> =>
  inTransaction(db, async (within) => {
    const entries = ledgerOf(within)
      .selectFrom("ledger")
      .where((row) => row.and(naming));
    const accounts = await entries.select("account").distinct().execute();
    if (accounts.length === 0) return;
    for (const { account } of accounts) await holdLedger(within, account);

    const gone = await ledgerOf(within)
      .deleteFrom("ledger")
      .where((row) => row.and(naming))
      .where("block", ">=", Number(fromBlock))
      .returningAll()
      .execute();
    await addToTotals(within, gone.filter(({ is_summed }) => is_summed) as Summable[], -1);
  });

export const ledgerMigrations: Migrations = {
  "0002-earnings": {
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
        .addColumn("is_summed", "integer", (column) => column.defaultTo(0))
        .addPrimaryKeyConstraint("ledger_key", ["source", "subject", "account", "position"])
        .execute();
      await schema.createIndex("ledger_by_time").on("ledger").columns(["account", "at"]).execute();
      await schema
        .createIndex("ledger_by_block")
        .on("ledger")
        .columns(["account", "kind", "block", "position"])
        .execute();
      await schema.createIndex("ledger_by_summing").on("ledger").columns(["account", "is_summed", "asset"]).execute();

      await schema
        .createTable("ledger_totals")
        .addColumn("account", "text")
        .addColumn("at", "bigint")
        .addColumn("asset", "text")
        .addColumn("skill", "text")
        .addColumn("kind", "text")
        .addColumn("amount", "text")
        .addColumn("entries", "bigint")
        .addPrimaryKeyConstraint("ledger_totals_key", [...TOTAL_KEY])
        .execute();

      await schema
        .alterTable("operations")
        .addColumn("booked_revision", "integer", (column) => column.defaultTo(-1))
        .execute();
      await schema.createIndex("operations_unbooked").on("operations").column("cell").where(IS_UNBOOKED).execute();
    },
  },
};
