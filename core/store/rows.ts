import { hash } from "node:crypto";
import { type Expression, type Kysely, type SqlBool, sql } from "kysely";
import { FogaError } from "../errors.ts";
import { type Database, isPostgres } from "./schema.ts";

type Row = Record<string, unknown>;

/** A store's tables, whatever they are. */
const anyTables = (db: Database) => db as unknown as Kysely<Record<string, Row>>;

/** Some rows of one table, and what they become in a copy. */
export type Selection = { table: string; match?: Row; where?: Expression<SqlBool>; amend?: Row };

/** How many rows there are, and a hash of them that does not depend on their order or their engine. */
export type Digest = { rows: number; sum: string };

const ROWS_AT_ONCE = 100;

/** Does `work` on a store as it stands at one moment, while others go on writing to it. */
export const inSnapshot = <T>(db: Database, work: (snapshot: Database) => Promise<T>): Promise<T> =>
  db.transaction().setAccessMode("read only").execute(work);

const rowsOf = (db: Database, { table, match = {}, where = sql`true` }: Selection) =>
  anyTables(db)
    .selectFrom(table)
    .selectAll()
    .where((row) => row.and(match))
    .where(where);

/** Where these rows are once they are copied. */
const copyOf = (selection: Selection): Selection => ({
  ...selection,
  match: { ...selection.match, ...selection.amend },
});

/** A few rows at a time, so that a table of any size takes little memory. It needs a transaction or a snapshot. */
async function* batchesOf(db: Database, selection: Selection) {
  const query = rowsOf(db, selection);
  let batch: Row[] = [];
  for await (const row of isPostgres(db) ? throughCursor(db, query) : query.stream()) {
    if (batch.push({ ...row, ...selection.amend }) < ROWS_AT_ONCE) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

async function* throughCursor(db: Database, query: Expression<unknown>) {
  await sql`declare reading no scroll cursor for ${query}`.execute(db);
  const next = async () => (await sql<Row>`fetch ${sql.lit(ROWS_AT_ONCE)} from reading`.execute(db)).rows;
  for (let rows = await next(); rows.length > 0; rows = await next()) yield* rows;
  await sql`close reading`.execute(db);
}

const inText = (value: unknown) => (value instanceof Uint8Array ? hash("sha256", value) : value);

function hashOf(row: Row): bigint {
  const values = Object.keys(row)
    .sort()
    .map((column) => inText(row[column]));
  return BigInt(`0x${hash("sha256", JSON.stringify(values))}`);
}

/** Reads the rows once. `each` gets them on the way. */
export async function digestOf(db: Database, selection: Selection, each?: (batch: Row[]) => Promise<unknown>) {
  let [rows, sum] = [0, 0n];
  for await (const batch of batchesOf(db, selection)) {
    for (const row of batch) sum += hashOf(row);
    rows += batch.length;
    await each?.(batch);
  }
  return { rows, sum: BigInt.asUintN(256, sum).toString(16) } satisfies Digest;
}

export const isSameDigest = (one: Digest, other: Digest) => one.rows === other.rows && one.sum === other.sum;

/** Whether a store has any rows where the copies of these would go. */
export async function hasAny(db: Database, selections: readonly Selection[]): Promise<boolean> {
  for (const selection of selections) if (await rowsOf(db, copyOf(selection)).limit(1).executeTakeFirst()) return true;
  return false;
}

/** How many rows these are, if `to` has exact copies of them and nothing more in their place. */
export async function countCopies(from: Database, to: Database, selections: readonly Selection[]) {
  let rows = 0;
  for (const selection of selections) {
    const digest = await digestOf(from, selection);
    if (!isSameDigest(digest, await digestOf(to, copyOf(selection)))) return undefined;
    rows += digest.rows;
  }
  return rows;
}

/** Copies rows, and reads them back to see that they arrived as they were. Gives how many there are. */
export async function copyRows(
  from: Database,
  to: Database,
  selections: readonly Selection[],
  onTable?: (table: string, rows: number) => void,
): Promise<number> {
  let total = 0;
  for (const [table, parts] of Map.groupBy(selections, ({ table }) => table)) {
    let rows = 0;
    for (const part of parts) {
      const read = await digestOf(from, part, (batch) => anyTables(to).insertInto(table).values(batch).execute());
      if (!isSameDigest(read, await digestOf(to, copyOf(part)))) {
        throw new FogaError(`The copy of the table ${table} differs from its original, so no copy is kept.`);
      }
      rows += read.rows;
    }
    if (rows > 0) onTable?.(table, rows);
    total += rows;
  }
  return total;
}
