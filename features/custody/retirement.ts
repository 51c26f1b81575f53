import { sql } from "kysely";
import type { Address } from "viem";
import { FogaError } from "../../core/errors.ts";
import { factsOf } from "../../core/store/facts.ts";
import type { Database } from "../../core/store/schema.ts";

/** Why a cell must not run on these rows. `to` names a database, without its password. */
type Retirement = { why: "backup" } | { why: "moving" | "moved"; to: string };

/** The marks are facts of a name that no cell has, so that no copy takes them along. */
const MARKS = "retired";

export const retirementOf = async (db: Database, address: Address) =>
  (await factsOf(db, MARKS).get<Retirement | null>(address)) ?? undefined;

export const setRetirement = (db: Database, address: Address, retirement: Retirement | null) =>
  factsOf(db, MARKS).set(address, retirement);

export function retired(retirement: Retirement): FogaError {
  if (retirement.why === "backup") {
    return new FogaError(
      "The cell's file names a backup as its store, and a backup does not know what came after it.",
      {
        next: "Name a new store there, and fill it with `foga store restore`.",
      },
    );
  }
  const isDone = retirement.why === "moved";
  return new FogaError(`The cell ${isDone ? "has moved" : "is moving"} from this store to ${retirement.to}.`, {
    next: isDone
      ? "Name that database as store in the cell's file."
      : "If `foga store migrate` was interrupted, run it again. If that database is gone, back this store up and restore it.",
  });
}

export async function assertInService(db: Database, address: Address): Promise<void> {
  const retirement = await retirementOf(db, address);
  if (retirement) throw retired(retirement);
}

/**
 * Makes SQLite itself refuse every change to a retired cell's rows, also from a node that opened it earlier. The sender
 * stores a transaction before it broadcasts it, so such a node can no longer pay.
 */
export async function fence(db: Database, tables: readonly string[], address: Address, names: readonly string[]) {
  const mark = sql`select 1 from facts where cell = ${sql.lit(MARKS)} and name = ${sql.lit(address)} and detail <> 'null'`;
  for (const table of tables) {
    for (const [change, row] of Object.entries({ insert: "new", update: "old", delete: "old" })) {
      await sql`
        create trigger if not exists ${sql.id(`retired ${address} ${table} ${change}`)}
        before ${sql.raw(change)} on ${sql.table(table)}
        when ${sql.raw(row)}.cell in (${sql.join(names.map((name) => sql.lit(name)))}) and exists (${mark})
        begin select raise(abort, 'The cell has moved from this store. Start the node again.'); end`.execute(db);
    }
  }
}
