import type { Kysely } from "kysely";
import type { Migrations } from "../../../core/store/schema.ts";

export type TaskTables = {
  a2a_tasks: {
    cell: string;
    id: string;
    caller: string;
    /** Counts the changes to one caller's tasks, so it orders them by their latest. */
    seq: number;
    context_id: string;
    state: number;
    updated_at: number;
    /** Only an anonymous caller's task has one. */
    expires_at: number | null;
    detail: string;
  };
};

export const a2aMigrations: Migrations = {
  "0002-a2a": {
    async up(db: Kysely<unknown>) {
      await db.schema
        .createTable("a2a_tasks")
        .addColumn("cell", "text", (column) => column.notNull())
        .addColumn("id", "text", (column) => column.notNull())
        .addColumn("caller", "text")
        .addColumn("seq", "integer")
        .addColumn("context_id", "text")
        .addColumn("state", "integer")
        .addColumn("updated_at", "bigint")
        .addColumn("expires_at", "bigint")
        .addColumn("detail", "text")
        .addPrimaryKeyConstraint("a2a_tasks_key", ["cell", "id"])
        .execute();

      const indexes = { caller: ["caller", "seq"], state: ["state"], expiry: ["expires_at"] };
      for (const [name, columns] of Object.entries(indexes)) {
        await db.schema
          .createIndex(`a2a_tasks_by_${name}`)
          .on("a2a_tasks")
          .columns(["cell", ...columns])
          .execute();
      }
    },
  },
};
