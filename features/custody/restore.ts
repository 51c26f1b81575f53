import { existsSync } from "node:fs";
import { chmod, copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FogaError } from "../../core/errors.ts";
import { isDatabaseUrl } from "../../core/store/location.ts";
import { copyRows, hasAny } from "../../core/store/rows.ts";
import { atomically, type Store } from "../../core/store/store.ts";
import { loadConfig } from "../../node/config-file.ts";
import { accountOf } from "../../node/open.ts";
import { tenancyOf } from "../../node/tables.ts";
import { belongingsOf, namesOf } from "./belongings.ts";
import { distrust } from "./distrust.ts";
import { type Manifest, verifiedManifest } from "./manifest.ts";
import { type CustodyOptions, withStore } from "./stores.ts";

const MAKE_ROOM =
  "A restore replaces nothing. Stop the node, and move that store aside whole or name a new one in the cell's file.";

/**
 * Puts a backup's cell into the store that its file names, whole or not at all. That store must have nothing of it.
 * Gives what was set aside or ended, since it may have been revoked or done after the backup.
 */
export async function restore(path: string, options: CustodyOptions) {
  const config = await loadConfig(options.configPath);
  const address = accountOf(options.configPath, config);
  // SQLite would discard that log, which may hold the latest changes of a store that was moved aside without it.
  if (!isDatabaseUrl(config.store) && !existsSync(config.store) && existsSync(`${config.store}-wal`)) {
    throw new FogaError(`${config.store}-wal is a part of an earlier store.`, { next: MAKE_ROOM });
  }

  return withBackup(path, options, async (backup, { cell, takenAt }) => {
    if (cell !== address) {
      throw new FogaError(`${path} is a backup of the cell ${cell}, and ${options.configPath} names ${address}.`, {
        next: "Name that cell's file with --cell.",
      });
    }
    const names = (isShared = false) => namesOf(config, address, isShared);
    const belongings = await belongingsOf(backup.db, address, names(), names(config.sharesStore));
    const origin = { ...(await backup.origin()), ...tenancyOf(config, address) };

    return withStore(config.store, options, async (store) => {
      await store.bind(origin);
      return atomically(store.cell(address), async (within) => {
        if (await hasAny(within.db, belongings)) {
          throw new FogaError(`The store ${store.path} already has the cell ${address}.`, { next: MAKE_ROOM });
        }
        const rows = await copyRows(backup.db, within.db, belongings, options.onTable);
        const ended = await distrust(within, takenAt);
        return { cell: address, store: store.path, takenAt: new Date(takenAt).toISOString(), rows, ...ended };
      });
    });
  });
}

/** It is opened as a copy, since one of an earlier release is migrated first. */
async function withBackup<T>(
  path: string,
  options: CustodyOptions,
  work: (backup: Store, manifest: Manifest) => Promise<T>,
): Promise<T> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-restore-"));
  const copy = join(scratch, "backup");
  try {
    await copyFile(path, copy).catch((cause: NodeJS.ErrnoException) => {
      throw new FogaError(`${path} cannot be copied to ${tmpdir()} (${cause.code}).`, {
        next: "Name a file that `foga store backup` wrote. TMPDIR names another folder for its copy.",
        cause,
      });
    });
    await chmod(copy, 0o600);
    const manifest = await verifiedManifest(copy, path);
    return await withStore(copy, options, (backup) => work(backup, manifest));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
