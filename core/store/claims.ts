import { hash } from "node:crypto";
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { IN_MEMORY } from "./sqlite.ts";

/** Work that is this process's alone, until it lets go. With `isOver` nobody will do that work again. */
export type Claim = { release(isOver: boolean): void };

export type Claims = ReturnType<typeof claimsOf>;

const SQLITE_BUSY = 5;

/**
 * A claim is the system's lock on an empty file beside the store. So it ends the moment that its holder dies, and never
 * while a slow one lives. Node can take such a lock only through SQLite.
 */
export function claimsOf(storePath: string) {
  const folder = storePath === IN_MEMORY ? undefined : `${realpathSync(storePath)}-claims`;
  const held = new Set<DatabaseSync>();

  return {
    /** Undefined while another has it. */
    take(name: string): Claim | undefined {
      if (folder === undefined) return { release() {} };
      mkdirSync(folder, { recursive: true });
      const path = join(folder, hash("sha256", name));
      const lock = new DatabaseSync(path);
      try {
        lock.exec("pragma journal_mode = memory; begin exclusive");
      } catch (error) {
        lock.close();
        if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
        throw error;
      }

      held.add(lock);
      return {
        release(isOver) {
          if (held.delete(lock)) lock.close();
          // Any sooner, one process could lock the old file while another locks a new one.
          if (isOver) rmSync(path, { force: true });
        },
      };
    },

    releaseAll(): void {
      for (const lock of held) lock.close();
      held.clear();
    },
  };
}
