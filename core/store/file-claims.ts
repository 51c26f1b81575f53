import { hash } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type FileLock, lockFile } from "../file-lock.ts";
import type { Claim, Claims } from "./claims.ts";

/** A claim is the lock on an empty file in a folder. A store in memory has no folder. */
export function fileClaims(folder: string | undefined) {
  const held = new Map<string, FileLock | undefined>();

  return {
    isShared: false,

    async take(name: string): Promise<Claim | undefined> {
      if (held.has(name)) return undefined;
      if (folder) mkdirSync(folder, { recursive: true });
      const path = folder && join(folder, hash("sha256", name));
      const lock = path ? lockFile(path) : undefined;
      if (path && lock === undefined) return undefined;

      held.set(name, lock);
      let isReleased = false;
      return {
        lost: new AbortController().signal,
        guard: (work) => work(),
        async release(isOver) {
          if (isReleased) return;
          isReleased = true;
          if (held.delete(name)) lock?.close();
          // Any sooner, one process could lock the old file while another locks a new one.
          if (isOver && path) rmSync(path, { force: true });
        },
      };
    },

    company: () => ({ rollCall: async () => ({ self: "self", members: ["self"] }), async leave() {} }),

    releaseAll(): void {
      for (const lock of held.values()) lock?.close();
      held.clear();
    },
  } satisfies Claims & { releaseAll(): void };
}
