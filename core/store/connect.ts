import { Migrator } from "kysely/migration";
import type { Engine } from "./engine.ts";
import { isDatabaseUrl } from "./location.ts";
import type { Migrations } from "./schema.ts";
import { sqliteEngine } from "./sqlite.ts";

export const engineAt = async (location: string): Promise<Engine> =>
  isDatabaseUrl(location)
    ? (await import("./postgres/engine.ts")).postgresEngine(location.trim())
    : sqliteEngine(location);

/** The engine at a location, once it has had exactly these migrations. */
export async function connect(location: string, all: Migrations): Promise<Engine> {
  const engine = await engineAt(location);
  const provider = { getMigrations: async () => all };
  const db = engine.databaseOf("schema");
  const { error } = await new Migrator({ db, provider, allowUnorderedMigrations: true }).migrateToLatest();
  if (error === undefined) return engine;

  await engine.close();
  const [, unknown] = /previously executed migration (.+) is missing/.exec(String(error)) ?? [];
  throw unknown ? new Error(`it is from a later release of FOGA, which has the migration ${unknown}`) : error;
}
