import type { Kysely } from "kysely";
import type { Database, Migrations } from "../../core/store/schema.ts";

type FollowerTables = {
  cursors: { projection: string; trail: string };
  /** `position` orders the changes of one block. */
  changes: { projection: string; block: number; position: number; subject: string; detail: string };
};

export const followerOf = (db: Database) => db.withTables<FollowerTables>();

export const followerMigrations: Migrations = {
  "0002-follower": {
    async up({ schema }: Kysely<unknown>) {
      await schema
        .createTable("cursors")
        .addColumn("projection", "text", (column) => column.primaryKey())
        .addColumn("trail", "text")
        .execute();
      await schema
        .createTable("changes")
        .addColumn("projection", "text")
        .addColumn("block", "bigint")
        .addColumn("position", "integer")
        .addColumn("subject", "text")
        .addColumn("detail", "text")
        .addPrimaryKeyConstraint("changes_key", ["projection", "block", "position"])
        .execute();
      await schema
        .createIndex("changes_by_subject")
        .on("changes")
        .columns(["projection", "subject", "block", "position"])
        .execute();
    },
  },
};
