import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { workspaceDir } from "./workspace.ts";

const SQLITE_BUSY = 5;

const lockPath = (runId: string) => `${workspaceDir(runId)}.lock`;

/**
 * Takes a run for this process, or answers undefined if a live one has it. The lock is SQLite's, which the system
 * frees when its process dies in any way.
 */
export function lockRun(runId: string): { close(): void } | undefined {
  mkdirSync(dirname(lockPath(runId)), { recursive: true, mode: 0o700 });
  const lock = new DatabaseSync(lockPath(runId));
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
    return lock;
  } catch (error) {
    lock.close();
    if (Object(error).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}

/** For a run that nobody will drive again. */
export const removeLock = (runId: string) => rmSync(lockPath(runId), { force: true });
