import { DatabaseSync } from "node:sqlite";

const SQLITE_BUSY = 5;

export type FileLock = { close(): void };

/**
 * The system's lock on a file, or undefined if another has it. It ends the moment that its holder dies, and never
 * while a slow one lives. Node can take such a lock only through SQLite.
 */
export function lockFile(path: string): FileLock | undefined {
  const lock = new DatabaseSync(path);
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
    return lock;
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}
