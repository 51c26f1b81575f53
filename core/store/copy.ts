import { randomUUID } from "node:crypto";
import { existsSync, linkSync, rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { FogaError } from "../errors.ts";
import type { Origin } from "./store.ts";

type Move = { from: Origin; to: Origin; block: number };

/**
 * Copies a store for a fork of its chain, taken at `block`. The store is only read, and may be in use. Only what the
 * copy says of `from` becomes `to`, so a store of some other chain or world is still refused when it is opened.
 */
export function copyStoreForFork(path: string, copyPath: string, { from, to, block }: Move): void {
  const draft = `${copyPath}.${randomUUID()}.tmp`;
  try {
    withDatabase(new DatabaseSync(path, { readOnly: true }), (store) => store.prepare("vacuum into ?").run(draft));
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

function withDatabase(database: DatabaseSync, work: (database: DatabaseSync) => unknown): void {
  try {
    work(database);
  } finally {
    database.close();
  }
}
