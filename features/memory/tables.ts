import type { Kysely } from "kysely";
import type { Address } from "viem";
import type { Row } from "../../agent/memory/shelf.ts";
import type { Database, Migrations } from "../../core/store/schema.ts";

export type MemoryTables = {
  memory_spaces: { id: number; cell: string; owner: string; name: string };
  memory_rows: Row & { cell: string; space: number };
  /**
   * Chain index. A row is never deleted: one whose block is gone has `is_live` 0. Each change gives it the next
   * `serial`, so a cell learns of both kinds by reading on from the last that it saw.
   */
  outcomes: { name: string; subject: string; witness: Address; serial: number; is_live: number; detail: string };
};

export const memoryOf = (db: Database) => db.withTables<MemoryTables>();

export const migrations: Migrations = {
  "0002-memory": {
    async up({ schema }: Kysely<unknown>) {
      const statements = [
        schema
          .createTable("memory_spaces")
          .addColumn("id", "bigint")
          .addColumn("cell", "text")
          .addColumn("owner", "text")
          .addColumn("name", "text")
          .addPrimaryKeyConstraint("memory_spaces_key", ["cell", "id"])
          .addUniqueConstraint("memory_spaces_by_name", ["cell", "owner", "name"]),
        schema
          .createTable("memory_rows")
          .addColumn("cell", "text")
          .addColumn("space", "bigint")
          .addColumn("list", "text")
          .addColumn("key", "text")
          .addColumn("value", "text")
          .addPrimaryKeyConstraint("memory_rows_key", ["cell", "space", "list", "key"]),
        schema
          .createTable("outcomes")
          .addColumn("name", "text", (column) => column.primaryKey())
          .addColumn("subject", "text")
          .addColumn("witness", "text")
          .addColumn("serial", "bigint")
          .addColumn("is_live", "integer")
          .addColumn("detail", "text"),
        schema.createIndex("outcomes_by_serial").on("outcomes").column("serial"),
        schema.createIndex("outcomes_by_witness").on("outcomes").columns(["witness", "serial"]),
        schema.createIndex("outcomes_by_subject").on("outcomes").column("subject"),
      ];
      for (const statement of statements) await statement.execute();
    },
  },
};
