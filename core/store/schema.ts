import { hash } from "node:crypto";
import { type CreateTableBuilder, type Kysely, PostgresAdapter, sql } from "kysely";
import type { Migration } from "kysely/migration";
import type { Hex } from "viem";

/**
 * Columns hold what queries look for. The rest of a record is one encoded `detail`. Times are Unix milliseconds.
 * `seq` counts a cell's rows from 1, in the order they were made.
 */
export type Tables = {
  origin: { name: string; value: string };
  operations: {
    cell: string;
    seq: number;
    key: string;
    job: string | null;
    signer: string;
    status: string;
    nonce: number | null;
    block: number | null;
    revision: number;
    updated_at: number;
    /** In wei, as text: what it has cost once it is over, and until then what it may cost. */
    value: string;
    fees: string;
    detail: string;
  };
  /** What a signer's ended operations cost, by the hour of their last change. `hour` is when it began. */
  spent: { cell: string; hour: number; signer: string; value: string; fees: string };
  operation_keys: { cell: string; key: string; seq: number };
  jobs: { cell: string; id: string; seq: number; caller: string; status: string; reserve: string; detail: string };
  decisions: {
    cell: string;
    seq: number;
    at: number;
    caller: string;
    capability: string;
    verdict: string;
    detail: string;
  };
  facts: { cell: string; name: string; derived_from: string | null; detail: string };
  journal: { cell: string; seq: number; at: number; event: string; detail: string; hash: Hex };
};

export type Database = Kysely<Tables>;

/** Does `work` as one step. Inside a transaction it is part of that one. */
export const inTransaction = <T>(db: Database, work: (within: Database) => Promise<T>): Promise<T> =>
  db.isTransaction ? work(db) : db.transaction().execute(work);

/** The party that writes what is no one cell's. */
export const SHARED_ROWS = "shared rows";

export const isPostgres = (db: Database) => db.getExecutor().adapter instanceof PostgresAdapter;

/** The number of PostgreSQL's lock of this name, as SQL. */
export const lockNumber = (name: string) => `'${hash("sha256", name, "buffer").readBigInt64BE()}'::bigint`;

/**
 * For rows that several parties write, such as a signer's nonces: the rest of this transaction runs apart from every
 * other that names them. SQLite runs all transactions apart.
 */
export async function exclusively(within: Database, name: string): Promise<void> {
  if (isPostgres(within)) await sql.raw(`select pg_advisory_xact_lock(${lockNumber(name)})`).execute(within);
}

/** The beginning of a text that anyone may have written, for a column with an index. PostgreSQL's take 2,700 bytes a row. */
export const indexable = (text: string) => text.slice(0, 512).toWellFormed();

function createCellTable(db: Kysely<unknown>, name: string, key: string, type: "text" | "integer") {
  const table: CreateTableBuilder<string, string> = db.schema.createTable(name);
  return table
    .addColumn("cell", "text", (column) => column.notNull())
    .addColumn(key, type, (column) => column.notNull())
    .addPrimaryKeyConstraint(`${name}_key`, ["cell", key]);
}

/** They run in order of name. A released migration never changes; a change to the schema is a new one. */
export type Migrations = Record<string, Migration>;

export const migrations: Migrations = {
  "0001-kernel": {
    async up(db: Kysely<unknown>) {
      const statements = [
        db.schema
          .createTable("origin")
          .addColumn("name", "text", (column) => column.primaryKey())
          .addColumn("value", "text"),
        createCellTable(db, "operations", "seq", "integer")
          .addColumn("key", "text")
          .addColumn("job", "text")
          .addColumn("signer", "text")
          .addColumn("status", "text")
          .addColumn("nonce", "bigint")
          .addColumn("block", "bigint")
          .addColumn("revision", "integer")
          .addColumn("updated_at", "bigint")
          .addColumn("value", "text")
          .addColumn("fees", "text")
          .addColumn("detail", "text"),
        db.schema.createIndex("operations_by_nonce").on("operations").columns(["signer", "nonce"]),
        db.schema.createIndex("operations_by_status").on("operations").columns(["status", "signer"]),
        db.schema.createIndex("operations_by_cell_status").on("operations").columns(["cell", "status"]),
        db.schema.createIndex("operations_by_job").on("operations").columns(["cell", "job"]),
        db.schema.createIndex("operations_by_block").on("operations").columns(["cell", "block"]),
        db.schema.createIndex("operations_by_time").on("operations").columns(["cell", "updated_at"]),
        createCellTable(db, "operation_keys", "key", "text").addColumn("seq", "integer"),
        db.schema
          .createTable("spent")
          .addColumn("cell", "text")
          .addColumn("hour", "bigint")
          .addColumn("signer", "text")
          .addColumn("value", "text")
          .addColumn("fees", "text")
          .addPrimaryKeyConstraint("spent_key", ["cell", "hour", "signer"]),
        createCellTable(db, "jobs", "id", "text")
          .addColumn("seq", "integer")
          .addColumn("caller", "text")
          .addColumn("status", "text")
          .addColumn("reserve", "text")
          .addColumn("detail", "text"),
        db.schema.createIndex("jobs_by_status").on("jobs").columns(["cell", "status"]),
        db.schema.createIndex("jobs_in_order").on("jobs").columns(["cell", "seq"]),
        db.schema.createIndex("jobs_by_caller").on("jobs").columns(["cell", "caller", "seq"]),
        createCellTable(db, "decisions", "seq", "integer")
          .addColumn("at", "bigint")
          .addColumn("caller", "text")
          .addColumn("capability", "text")
          .addColumn("verdict", "text")
          .addColumn("detail", "text"),
        ...["caller", "capability", "verdict"].map((column) =>
          db.schema.createIndex(`decisions_by_${column}`).on("decisions").columns(["cell", column, "seq"]),
        ),
        createCellTable(db, "facts", "name", "text").addColumn("derived_from", "text").addColumn("detail", "text"),
        createCellTable(db, "journal", "seq", "integer")
          .addColumn("at", "bigint")
          .addColumn("event", "text")
          .addColumn("detail", "text")
          .addColumn("hash", "text"),
        db.schema.createIndex("journal_by_event").on("journal").columns(["cell", "event", "seq"]),
      ];
      for (const statement of statements) await statement.execute();
    },
  },
};

/** Orders the few rows that a filter finds. By plain `seq`, SQLite walks the whole history to spare itself the sort. */
export const oldestFirst = (table: "operations" | "jobs") => sql`${sql.ref(`${table}.seq`)} + 0`;

/** The next `seq` of a cell, as part of the insert that takes it. */
export const nextSeq = (db: Database, table: "operations" | "jobs" | "decisions", cell: string) =>
  db
    .selectFrom(table)
    .select((row) => row(row.fn.coalesce(row.fn.max("seq"), row.lit(0)), "+", 1).as("seq"))
    .where("cell", "=", cell);
