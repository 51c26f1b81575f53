import { randomUUID } from "node:crypto";
import { existsSync, linkSync, rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { Migrator } from "kysely/migration";
import { FogaError } from "../errors.ts";
import { connect, engineAt } from "./connect.ts";
import { isDatabaseUrl, shownLocation } from "./location.ts";
import { copyRows, inSnapshot } from "./rows.ts";
import { type Migrations, migrations, SHARED_ROWS } from "./schema.ts";
import type { Origin } from "./store.ts";

type Move = { from: Origin; to: Origin; block: number; more: Migrations };

/**
 * Copies a store for a fork of its chain, taken at `block`. The store is only read, and may be in use. Only what the
 * copy says of `from` becomes `to`, so a store of some other chain or world is still refused when it is opened.
 */
export async function copyStoreForFork(location: string, copyPath: string, { from, to, block, more }: Move) {
  const path = shownLocation(location);
  const draft = `${copyPath}.${randomUUID()}.tmp`;
  try {
    if (isDatabaseUrl(location)) await download(location, draft, { ...migrations, ...more });
    else withDatabase(new DatabaseSync(path, { readOnly: true }), (store) => store.prepare("vacuum into ?").run(draft));
    withDatabase(new DatabaseSync(draft), (copy) => {
      const later = copy.prepare("select block from operations where block > ?").get(block);
      if (later !== undefined) {
        throw new FogaError(`The fork is from block ${block}, and ${path} has a transaction in block ${later.block}.`, {
          next: "Start the fork again, at the chain's head.",
        });
      }
      const rename = copy.prepare("update origin set value = ? where name = ? and value = ?");
      for (const [name, value] of Object.entries(from)) rename.run(to[name] ?? value, name, value);
    });
    // Unlike a rename, this leaves alone a copy that another command has just made and opened.
    linkSync(draft, copyPath);
  } catch (error) {
    if (!existsSync(copyPath)) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Puts a database's rows in a file. That gets the migrations which the database has had, so the original needs none. */
async function download(url: string, path: string, known: Migrations): Promise<void> {
  const source = await engineAt(url);
  try {
    await inSnapshot(source.databaseOf(SHARED_ROWS), async (db) => {
      const listed = await new Migrator({ db, provider: { getMigrations: async () => known } }).getMigrations();
      const had = Object.fromEntries(
        listed.flatMap(({ name, migration, executedAt }) => (executedAt ? [[name, migration]] : [])),
      );
      const isEmpty = Object.keys(had).length === 0;
      const copy = await connect(path, isEmpty ? known : had);
      try {
        const target = copy.databaseOf(SHARED_ROWS);
        const tables = isEmpty ? [] : await target.introspection.getTables();
        await target.transaction().execute((to) =>
          copyRows(
            db,
            to,
            tables.map(({ name }) => ({ table: name })),
          ),
        );
      } finally {
        await copy.close();
      }
    });
  } finally {
    await source.close();
  }
}

function withDatabase(database: DatabaseSync, work: (database: DatabaseSync) => unknown): void {
  try {
    work(database);
  } finally {
    database.close();
  }
}
