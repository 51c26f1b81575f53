import { FogaError } from "../errors.ts";
import { spendingOf, tokenSpendingOf } from "./accounting.ts";
import type { Claims } from "./claims.ts";
import { connect } from "./connect.ts";
import { decisionsOf } from "./decisions.ts";
import { StoreUnavailable } from "./engine.ts";
import { factsOf } from "./facts.ts";
import { jobsOf } from "./jobs.ts";
import { journalOf } from "./journal.ts";
import { isDatabaseUrl, shownLocation } from "./location.ts";
import { operationsOf } from "./operations.ts";
import { type Database, inTransaction, type Migrations, migrations, SHARED_ROWS } from "./schema.ts";

/** Where a store's records come from, such as `{ "chain id": "1", world: "..." }`. The names appear in messages. */
export type Origin = Record<string, string>;

/** The durable record of one chain and world. Several cells and several processes may share it. */
export type Store = Awaited<ReturnType<typeof openStore>>;

/** One cell's part of a store. */
export type CellStore = ReturnType<typeof cellStoreOf>;

/** The store was made for another chain, world or cell. */
export class StoreMismatch extends FogaError {
  constructor(path: string, name: string, stored: string, found: string) {
    super(`The store ${path} was made for ${name} ${stored}, but this run has ${name} ${found}.`, {
      next: "Go back to what it was made for. If that chain was reset, name a new store, with --store or in the cell's file.",
    });
  }
}

/**
 * Opens a store, making it or bringing it up to this release's schema first. Its location is the path of a SQLite file
 * or the URL of a PostgreSQL database. `more` adds tables to the kernel's.
 */
export async function openStore(location: string, more: Migrations = {}) {
  const path = shownLocation(location);
  const engine = await connect(location, { ...migrations, ...more }).catch((cause: Error) => {
    const reason = cause instanceof StoreUnavailable ? cause.reason : cause.message;
    throw new FogaError(`${path} cannot be opened as a store (${reason}).`, {
      next: isDatabaseUrl(location)
        ? "Name a running database that you may make tables in, as postgres://USER@HOST/DATABASE, with its password in PGPASSWORD."
        : "Name a store of this release or an older one, or a new file in a folder that you can write to.",
      cause,
    });
  });
  const { claims } = engine;
  const db = engine.databaseOf(SHARED_ROWS);

  async function storedOrigin(reading: Database = db): Promise<Origin> {
    const rows = await reading.selectFrom("origin").selectAll().execute();
    return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
  }

  async function assertOrigin(origin: Origin, reading: Database = db) {
    const known = await storedOrigin(reading);
    for (const [name, found] of Object.entries(origin)) {
      const stored = known[name] ?? found;
      if (stored !== found) throw new StoreMismatch(path, name, stored, found);
    }
  }

  return {
    /** Its location, without a password. */
    path,
    /** For the rows that are no one cell's, such as the chain's index. */
    db,
    claims,

    /** Refuses an origin that contradicts the stored one, and stores nothing. */
    assertOrigin: (origin: Origin) => assertOrigin(origin),

    /** Ties the store to an origin for good, or refuses it. */
    async bind(origin: Origin): Promise<void> {
      // Each cell of a starting host asks, and a write would wait its turn behind the index's.
      const stored = await storedOrigin();
      if (Object.entries(origin).every(([name, value]) => stored[name] === value)) return;

      await db.transaction().execute(async (transaction) => {
        await assertOrigin(origin, transaction);
        const rows = Object.entries(origin).map(([name, value]) => ({ name, value }));
        await transaction
          .insertInto("origin")
          .values(rows)
          .onConflict((conflict) => conflict.doNothing())
          .execute();
      });
    },

    origin: () => storedOrigin(),

    cell: (name: string) => cellStoreOf(engine.databaseOf(`cell ${name}`), name, claims),

    close: engine.close,
  };
}

function cellStoreOf(db: Database, name: string, claims: Claims) {
  const operations = operationsOf(db, name);
  const jobs = jobsOf(db, name);
  return {
    name,
    /** For tables beyond the kernel's: `db.withTables<Mine>()`. Each of their rows names its cell. */
    db,
    claims,
    operations,
    jobs,
    decisions: decisionsOf(db, name, { isChained: true }),
    facts: factsOf(db, name),
    journal: journalOf(db, name),
    spending: spendingOf(db, name, jobs),
    tokenSpending: tokenSpendingOf(db, name),
  };
}

/** Does `work` as one step, apart from all that any process writes for this cell. It must use the store it is given, and no network. */
export function atomically<T>({ db, name, claims }: CellStore, work: (store: CellStore) => Promise<T>): Promise<T> {
  return inTransaction(db, (within) => work(cellStoreOf(within, name, claims)));
}
