import type { Kysely } from "kysely";
import type { Hex } from "viem";
import type { Migrations } from "../../core/store/schema.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Level, Visibility } from "../caller.ts";

/** What a credential is good for. None reaches `admin`. */
export type Grant = { level: Exclude<Level, "admin">; visibility: Visibility };

export type KeyRow = Grant & { cell: string; id: string; sha256: Hex; note: string | null; created_at: number };

type AccessTables = {
  api_keys: KeyRow;
  /** `expires_at` is the signature's, in Unix seconds. `holder` tells signers with a grant from the rest. */
  nonces: { cell: string; signer: string; nonce: string; holder: "granted" | "stranger"; expires_at: number };
  /** What the replicas know together of a client's rate: when its bucket is full again, in Unix milliseconds. */
  rate_buckets: { cell: string; kind: string; client: string; full_at: number };
};

export const accessTables = ({ db }: CellStore) => db.withTables<AccessTables>();

export const accessMigrations: Migrations = {
  "0002-access": {
    async up({ schema }: Kysely<unknown>) {
      await schema
        .createTable("api_keys")
        .addColumn("cell", "text")
        .addColumn("id", "text")
        .addColumn("sha256", "text")
        .addColumn("level", "text")
        .addColumn("visibility", "text")
        .addColumn("note", "text")
        .addColumn("created_at", "bigint")
        .addPrimaryKeyConstraint("api_keys_key", ["cell", "id"])
        .execute();
      await schema
        .createTable("nonces")
        .addColumn("cell", "text")
        .addColumn("signer", "text")
        .addColumn("nonce", "text")
        .addColumn("holder", "text")
        .addColumn("expires_at", "bigint")
        .addPrimaryKeyConstraint("nonces_key", ["cell", "signer", "nonce"])
        .execute();
      await schema.createIndex("nonces_by_expiry").on("nonces").columns(["cell", "expires_at", "holder"]).execute();
      await schema
        .createTable("rate_buckets")
        .addColumn("cell", "text")
        .addColumn("kind", "text")
        .addColumn("client", "text")
        .addColumn("full_at", "bigint")
        .addPrimaryKeyConstraint("rate_buckets_key", ["cell", "kind", "client"])
        .execute();
    },
  },
};
