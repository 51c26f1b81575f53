import { hash, randomBytes } from "node:crypto";
import type { Kysely } from "kysely";
import type { Address } from "viem";
import type { Migrations } from "../../core/store/schema.ts";
import type { CellStore } from "../../core/store/store.ts";

export const LIFE_MINUTES = { link: 10, session: 30 };

type Kind = keyof typeof LIFE_MINUTES;

/** A session that came from a link has no signer. */
type Row = { cell: string; sha256: string; kind: Kind; signer: Address | null; expires_at: number };

export const passMigrations: Migrations = {
  "0002-console": {
    async up({ schema }: Kysely<unknown>) {
      await schema
        .createTable("console_passes")
        .addColumn("cell", "text")
        .addColumn("sha256", "text")
        .addColumn("kind", "text")
        .addColumn("signer", "text")
        .addColumn("expires_at", "bigint")
        .addPrimaryKeyConstraint("console_passes_key", ["cell", "sha256"])
        .execute();
      await schema
        .createTable("console_marks")
        .addColumn("cell", "text", (column) => column.primaryKey())
        .addColumn("secret", "text")
        .execute();
    },
  },
};

/** The console's links or its sessions. The store holds only their hashes, so a copy of it lets nobody in. */
export function passesOf(store: CellStore, kind: Kind) {
  const db = store.db.withTables<{ console_passes: Row }>();
  const cell = store.name;
  const keyOf = (token: string) => ({ cell, kind, sha256: hash("sha256", token) });

  return {
    async issue(signer: Address | null = null) {
      const token = randomBytes(32).toString("base64url");
      const expiresAt = Date.now() + LIFE_MINUTES[kind] * 60_000;
      await db.deleteFrom("console_passes").where("cell", "=", cell).where("expires_at", "<=", Date.now()).execute();
      await db
        .insertInto("console_passes")
        .values({ ...keyOf(token), signer, expires_at: expiresAt })
        .execute();
      return { token, expiresAt: new Date(expiresAt).toISOString() };
    },

    find: (token: string) =>
      db
        .selectFrom("console_passes")
        .select("signer")
        .where((row) => row.and(keyOf(token)))
        .where("expires_at", ">", Date.now())
        .executeTakeFirst(),

    /** Ends a pass, and tells whether it was live. Of two who try at once, one is told so. */
    async take(token: string): Promise<boolean> {
      const { numDeletedRows } = await db
        .deleteFrom("console_passes")
        .where((row) => row.and(keyOf(token)))
        .where("expires_at", ">", Date.now())
        .executeTakeFirstOrThrow();
      return numDeletedRows > 0n;
    },
  };
}

/** What a cell's replicas mark their challenges with. It opens nothing: anyone may ask for a challenge. */
export async function markOf({ db, name: cell }: CellStore): Promise<string> {
  const marks = db.withTables<{ console_marks: { cell: string; secret: string } }>();
  const kept = await marks.selectFrom("console_marks").select("secret").where("cell", "=", cell).executeTakeFirst();
  if (kept) return kept.secret;

  const { secret } = await marks
    .insertInto("console_marks")
    .values({ cell, secret: randomBytes(32).toString("hex") })
    .onConflict((conflict) => conflict.column("cell").doUpdateSet({ cell }))
    .returning("secret")
    .executeTakeFirstOrThrow();
  return secret;
}

/** Signs every browser out, and ends every link. */
export const endPasses = ({ db, name }: CellStore) =>
  db.withTables<{ console_passes: Row }>().deleteFrom("console_passes").where("cell", "=", name).execute();

/** A link that signs one browser in. Its token is in the fragment, which a browser sends to no server and no proxy. */
export async function signInLink(store: CellStore, nodeUrl: string) {
  const { token, expiresAt } = await passesOf(store, "link").issue();
  return { link: `${nodeUrl}/console#link=${token}`, expiresAt };
}
