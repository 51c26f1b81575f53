import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import { type Hex, zeroHash } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import type { CellStore } from "../../core/store/store.ts";
import { grant } from "../config.ts";
import { describeIssues } from "../fields.ts";
import { dismiss } from "../governance/dismiss.ts";
import { accessTables, type Grant } from "./tables.ts";

const ID = /^[\w-]{1,64}$/;

const newKey = z.strictObject({
  id: z.string().trim().regex(ID, "must be 1 to 64 letters, digits, _ and -"),
  ...grant,
  note: z.string().trim().max(200).optional(),
});

export type NewKey = z.input<typeof newKey>;
type KeyEntry = Grant & { id: string; note: string | null; createdAt: string };

const hashOf = (key: string): Hex => `0x${hash("sha256", key)}`;

/**
 * A cell's API keys. The store holds only their hashes, and is asked at each request, so a change needs no restart.
 *
 * @example
 * const key = await apiKeys(cell.store).create({ id: "agent" });
 * await fetch(`${url}/api/cell_status`, { headers: { authorization: `Bearer ${key}` } });
 */
export function apiKeys(store: CellStore) {
  const db = accessTables(store);
  const cell = store.name;
  const rows = db.selectFrom("api_keys").selectAll().where("cell", "=", cell);

  return {
    /** Gives the key, which cannot be had again. */
    async create(wanted: NewKey): Promise<string> {
      const { data: entry, error } = newKey.safeParse(wanted);
      if (error) throw new FogaError(`No key was made (${describeIssues(error)}).`);

      const key = `foga.${entry.id}.${randomBytes(24).toString("base64url")}`;
      const { numInsertedOrUpdatedRows } = await db
        .insertInto("api_keys")
        .values({ ...entry, cell, sha256: hashOf(key), created_at: Date.now() })
        .onConflict((conflict) => conflict.doNothing())
        .executeTakeFirstOrThrow();
      if (numInsertedOrUpdatedRows) return key;
      throw new FogaError(`There is already a key named ${entry.id}.`, {
        next: `Choose another id, or first run \`foga node key revoke --id ${entry.id}\`.`,
      });
    },

    async list(): Promise<KeyEntry[]> {
      return (await rows.orderBy("id").execute()).map(({ id, level, visibility, note, created_at }) => ({
        id,
        level,
        visibility,
        note,
        createdAt: new Date(created_at).toISOString(),
      }));
    },

    async revoke(id: string): Promise<void> {
      const { numDeletedRows } = await db
        .deleteFrom("api_keys")
        .where("cell", "=", cell)
        .where("id", "=", id.trim())
        .executeTakeFirstOrThrow();
      if (numDeletedRows) return dismiss(store, `key:${id.trim()}`);
      throw new FogaError("This cell has no key with that id.", { next: "`foga node key list` shows those it has." });
    },

    /** The entry of a presented key, if it is one of ours. */
    async verify(key: string): Promise<(Grant & { id: string }) | undefined> {
      const [, id = ""] = key.split(".");
      const row = await rows.where("id", "=", id).executeTakeFirst();
      const matches = timingSafeEqual(Buffer.from(hashOf(key)), Buffer.from(row?.sha256 ?? zeroHash));
      return row && matches ? { id, level: row.level, visibility: row.visibility } : undefined;
    },
  };
}
