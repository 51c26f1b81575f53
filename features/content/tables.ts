import type { Kysely } from "kysely";
import type { Migrations } from "../../core/store/schema.ts";
import type { CellStore } from "../../core/store/store.ts";

type Tables = {
  contents: { cell: string; hash: string; size: number; until: number; is_served: number; bytes: Uint8Array };
};

export const contentsOf = ({ db }: CellStore) => db.withTables<Tables>();

export const contentMigrations: Migrations = {
  "0002-content": {
    async up(db: Kysely<unknown>) {
      await db.schema
        .createTable("contents")
        .addColumn("cell", "text", (column) => column.notNull())
        .addColumn("hash", "text", (column) => column.notNull())
        .addColumn("size", "integer")
        .addColumn("until", "bigint")
        .addColumn("is_served", "integer")
        .addColumn("bytes", "bytea")
        .addPrimaryKeyConstraint("contents_key", ["cell", "hash"])
        .execute();
      await db.schema.createIndex("contents_by_end").on("contents").columns(["cell", "until", "size"]).execute();
    },
  },
};
