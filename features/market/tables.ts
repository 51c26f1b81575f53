import type { Kysely } from "kysely";
import type { Database, Migrations } from "../../core/store/schema.ts";

/** Token ids are decimal text and addresses have their checksum. All but `discovered_tenders` is chain index. */
type MarketTables = {
  tenders: {
    token_id: string;
    minted_block: number;
    minted_index: number;
    changed_block: number;
    /** The last second at which work can be submitted: zero if none can, whatever the time. */
    open_until: number;
    /** 1 or 0, by the time of the followed head. With it, a listing never steps over expired tenders. */
    is_open: number;
    detail: string;
  };
  tender_uris: { token_id: string; uri: string };
  tender_submissions: { token_id: string; id: number; fulfiller: string; status: string; detail: string };
  /** The URIs of judged submissions. */
  tender_results: { token_id: string; id: number; uri: string };
  /** Who may still get money back from a tender. */
  tender_funders: { token_id: string; account: string };
  tender_credits: { token_id: string; account: string; amount: string };
  discovered_tenders: { cell: string; mint: string };
};

export const marketOf = (db: Database) => db.withTables<MarketTables>();

export const migrations: Migrations = {
  "0002-market": {
    async up({ schema }: Kysely<unknown>) {
      const statements = [
        schema
          .createTable("tenders")
          .addColumn("token_id", "text", (column) => column.primaryKey())
          .addColumn("minted_block", "bigint")
          .addColumn("minted_index", "integer")
          .addColumn("changed_block", "bigint")
          .addColumn("open_until", "bigint")
          .addColumn("is_open", "integer")
          .addColumn("detail", "text"),
        schema.createIndex("tenders_by_age").on("tenders").columns(["minted_block", "minted_index"]),
        schema.createIndex("open_tenders_by_age").on("tenders").columns(["is_open", "minted_block", "minted_index"]),
        schema.createIndex("open_tenders_by_change").on("tenders").columns(["is_open", "changed_block"]),
        schema.createIndex("open_tenders_by_deadline").on("tenders").columns(["is_open", "open_until"]),
        schema
          .createTable("tender_uris")
          .addColumn("token_id", "text", (column) => column.primaryKey())
          .addColumn("uri", "text"),
        schema
          .createTable("tender_submissions")
          .addColumn("token_id", "text")
          .addColumn("id", "bigint")
          .addColumn("fulfiller", "text")
          .addColumn("status", "text")
          .addColumn("detail", "text")
          .addPrimaryKeyConstraint("tender_submissions_key", ["token_id", "id"]),
        schema.createIndex("submissions_by_fulfiller").on("tender_submissions").columns(["fulfiller", "status"]),
        schema.createIndex("submissions_by_status").on("tender_submissions").columns(["token_id", "status"]),
        schema
          .createTable("tender_results")
          .addColumn("token_id", "text")
          .addColumn("id", "bigint")
          .addColumn("uri", "text")
          .addPrimaryKeyConstraint("tender_results_key", ["token_id", "id"]),
        schema
          .createTable("tender_funders")
          .addColumn("token_id", "text")
          .addColumn("account", "text")
          .addPrimaryKeyConstraint("tender_funders_key", ["token_id", "account"]),
        schema.createIndex("funders_by_account").on("tender_funders").column("account"),
        schema
          .createTable("tender_credits")
          .addColumn("token_id", "text")
          .addColumn("account", "text")
          .addColumn("amount", "text")
          .addPrimaryKeyConstraint("tender_credits_key", ["token_id", "account"]),
        schema.createIndex("credits_by_account").on("tender_credits").column("account"),
        schema
          .createTable("discovered_tenders")
          .addColumn("cell", "text")
          .addColumn("mint", "text")
          .addPrimaryKeyConstraint("discovered_tenders_key", ["cell", "mint"]),
      ];
      for (const statement of statements) await statement.execute();
    },
  },
};
