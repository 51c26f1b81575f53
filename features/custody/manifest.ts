import { sql } from "kysely";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { laterFormat } from "../../core/formats/version.ts";
import type { Engine } from "../../core/store/engine.ts";
import { type Digest, digestOf, inSnapshot, isSameDigest } from "../../core/store/rows.ts";
import type { Database } from "../../core/store/schema.ts";
import { sqliteEngine } from "../../core/store/sqlite.ts";
import { address } from "../../node/fields.ts";

const SCHEMA = "foga.backup/1";

/** What a backup says of itself, in the one row of its table `manifest`. */
const manifestSchema = z.object({
  schema: z.literal(SCHEMA),
  cell: address,
  takenAt: z.int().min(0).max(8.64e15),
  tables: z.record(z.string(), z.object({ rows: z.int(), sum: z.string() })),
});

export type Manifest = z.output<typeof manifestSchema>;

export async function writeManifest(db: Database, about: Omit<Manifest, "schema" | "tables">): Promise<void> {
  const tables: Record<string, Digest> = {};
  for (const { name } of await db.introspection.getTables()) tables[name] = await digestOf(db, { table: name });
  await sql`create table manifest (json text)`.execute(db);
  await sql`insert into manifest values (${JSON.stringify({ schema: SCHEMA, ...about, tables })})`.execute(db);
}

/** Reads the manifest from a copy of the backup `path`, before any migration, and checks every row against it. */
export async function verifiedManifest(copy: string, path: string): Promise<Manifest> {
  const refusal = (why: string, cause?: unknown) =>
    new FogaError(`${path} ${why}.`, { next: "Name a whole file that `foga store backup` wrote.", cause });

  let engine: Engine | undefined;
  try {
    engine = sqliteEngine(copy);
    return await inSnapshot(engine.databaseOf("backup"), async (backup) => {
      const { rows } = await sql<{ json: string }>`select json from manifest`.execute(backup);
      const json = JSON.parse(rows[0]?.json ?? "{}");
      const later = laterFormat(json.schema, SCHEMA);
      if (later) throw new FogaError(`${path} ${later}.`);

      const manifest = manifestSchema.parse(json);
      // The hashes are of whole tables, and a restore finds its rows through their indexes.
      const checked = await sql<{ integrity_check: string }>`pragma integrity_check(1)`.execute(backup);
      if (checked.rows[0]?.integrity_check !== "ok") throw refusal("is damaged: SQLite finds it inconsistent");
      for (const [table, digest] of Object.entries(manifest.tables)) {
        if (isSameDigest(digest, await digestOf(backup, { table }))) continue;
        throw refusal(`is damaged: its table ${table} is not as it was written`);
      }
      return manifest;
    });
  } catch (error) {
    throw error instanceof FogaError ? error : refusal("is not a backup of a cell, or is damaged", error);
  } finally {
    await engine?.close();
  }
}
