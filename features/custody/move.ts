import { FogaError } from "../../core/errors.ts";
import { isDatabaseUrl } from "../../core/store/location.ts";
import { copyRows, countCopies, hasAny, inSnapshot } from "../../core/store/rows.ts";
import { type Database, inTransaction, isPostgres } from "../../core/store/schema.ts";
import type { Store } from "../../core/store/store.ts";
import { setDatabase } from "../../node/config-file.ts";
import { SHARED } from "../../node/tables.ts";
import { belongingsOf, cellTablesOf, namesOf } from "./belongings.ts";
import { fence, retired, retirementOf, setRetirement } from "./retirement.ts";
import { type CustodyOptions, type Source, withSource, withStore } from "./stores.ts";

/**
 * Moves a cell from its SQLite file to a PostgreSQL database, which may have other cells of its world, and names that
 * in the cell's file. The old store is closed to the cell before anything is read, so it never lives in both.
 */
export async function moveToDatabase(given: string, options: CustodyOptions) {
  const url = given.trim();
  if (!isDatabaseUrl(url)) {
    throw new FogaError("A cell moves to a PostgreSQL database.", {
      next: "Give its URL as postgres://USER@HOST/DATABASE, with the password in PGPASSWORD.",
    });
  }
  return withSource(options, async (source) => {
    const { store, address } = source;
    if (isPostgres(store.db)) {
      throw new FogaError(`The cell is in ${store.path} already.`, {
        next: "To move it elsewhere, stop its nodes and use `foga store backup` and `foga store restore`.",
      });
    }
    const moved = await withStore(url, options, (database) => move(source, database, options));
    // Until the cell's file is written, this must be a move that can be run again.
    await setDatabase(options.configPath, url).finally(() =>
      setRetirement(store.db, address, { why: "moved", to: moved.to }),
    );
    return { cell: address, from: store.path, ...moved };
  });
}

async function move(source: Source, database: Store, { onTable }: CustodyOptions) {
  const { store, address, config, origin, names } = source;
  const to = database.path;
  await database.bind({ ...origin, cell: SHARED });

  const isRepeated = await inTransaction(store.db, async (within) => {
    const earlier = await retirementOf(within, address);
    if (earlier && !(earlier.why === "moving" && earlier.to === to)) throw retired(earlier);
    await setRetirement(within, address, { why: "moving", to });
    await fence(within, await cellTablesOf(within), address, names);
    return earlier !== undefined;
  });

  let mayHaveArrived = true;
  const arriving = (from: Database) =>
    inTransaction(database.cell(address).db, async (into) => {
      const belongings = await belongingsOf(from, address, names, namesOf(config, address, true));
      if (await hasAny(into, belongings)) {
        // A move that was interrupted after its commit has left just these rows.
        const rows = await countCopies(from, into, belongings);
        if (rows !== undefined) return rows;
        // They may be those rows, and what a node has made of them since.
        mayHaveArrived = isRepeated;
        throw new FogaError(`${to} already has the cell ${address}, with other records.`, {
          next: "A move replaces nothing. Name another database.",
        });
      }
      mayHaveArrived = false;
      const rows = await copyRows(from, into, belongings, onTable);
      mayHaveArrived = true;
      return rows;
    });

  const rows = await inSnapshot(store.db, arriving).catch(async (error) => {
    if (!mayHaveArrived) await setRetirement(store.db, address, null);
    throw error;
  });
  return { to, rows };
}
