import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { type FileLock, lockFile } from "../../core/file-lock.ts";
import { workspaceDir } from "./workspace.ts";

const lockPath = (runId: string) => `${workspaceDir(runId)}.lock`;

/** Takes a run for this process, or answers undefined if a live one has it. */
export function lockRun(runId: string): FileLock | undefined {
  mkdirSync(dirname(lockPath(runId)), { recursive: true, mode: 0o700 });
  return lockFile(lockPath(runId));
}

/** For a run that nobody will drive again. */
export const removeLock = (runId: string) => rmSync(lockPath(runId), { force: true });
