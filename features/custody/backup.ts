import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, rm, writeFile } from "node:fs/promises";
import { FogaError } from "../../core/errors.ts";
import { assertWritable } from "../../core/files.ts";
import { journalOf } from "../../core/store/journal.ts";
import { copyRows, inSnapshot } from "../../core/store/rows.ts";
import { belongingsOf, namesOf } from "./belongings.ts";
import { writeManifest } from "./manifest.ts";
import { retired, retirementOf, setRetirement } from "./retirement.ts";
import { type CustodyOptions, type Source, withSource, withStore } from "./stores.ts";

/**
 * Writes one cell, as its store has it at one moment, to a new SQLite file. A node may be running.
 *
 * @example
 * await backUp("backups/monday.foga", { configPath: "cell.config.json", features: FEATURES });
 */
export async function backUp(path: string, options: CustodyOptions) {
  const taken = (cause?: NodeJS.ErrnoException) =>
    new FogaError(`${path} cannot be made (${cause?.code ?? "EEXIST"}).`, {
      next: "Name a file that does not exist yet. A backup never replaces another.",
      cause,
    });
  if (existsSync(path)) throw taken();

  return withSource(options, async (source) => {
    await assertWritable(path);
    const draft = `${path}.${randomUUID()}.tmp`;
    try {
      await writeFile(draft, "", { mode: 0o600 });
      const made = await fill(draft, source, options);
      await link(draft, path).catch((cause) => Promise.reject(taken(cause)));
      return made;
    } finally {
      await rm(draft, { force: true });
    }
  });
}

async function fill(path: string, source: Source, options: CustodyOptions) {
  const { store, address, config, origin, names } = source;
  return withStore(path, options, async (backup) => {
    await backup.bind({ ...origin, cell: address });
    const takenAt = Date.now();
    const rows = await inSnapshot(store.db, async (snapshot) => {
      // A move that was cut off may never end, and then these rows are all that there is.
      const retirement = await retirementOf(snapshot, address);
      if (retirement && retirement.why !== "moving") throw retired(retirement);
      const belongings = await belongingsOf(snapshot, address, names, namesOf(config, address, false));
      return backup.db.transaction().execute((into) => copyRows(snapshot, into, belongings, options.onTable));
    });
    await setRetirement(backup.db, address, { why: "backup" });
    await writeManifest(backup.db, { cell: address, takenAt });
    const { seq: entries } = await journalOf(backup.db, address).head();
    return { cell: address, takenAt: new Date(takenAt).toISOString(), rows, entries };
  });
}
