import type { Kysely } from "kysely";
import type { Address, Hex } from "viem";
import type { Database, Migrations } from "../../core/store/schema.ts";

/** All of it is chain index. */
export type PeerTables = {
  agents: {
    id: number;
    owner: Address;
    /** Anyone can be sent an agent, but a wallet has consented. So only the wallet speaks for the agent. */
    wallet: Address | null;
    /** The wallet as an ERC-8419 subject. */
    wallet_key: Hex | null;
    /** What its file says, or why that is not known. */
    reading: string;
    /** These four are for a file that must be fetched. `fetch_at` is in Unix milliseconds. */
    url: string | null;
    host: string | null;
    fetch_at: number | null;
    failures: number;
  };
  agent_wallets: { id: number; position: number; wallet: Address | null };
  /** `subject` is the name by which a reorganization takes the terms out again. */
  search_terms: { kind: "agent" | "skill" | "tender"; term: string; id: number; subject: string };
  /** The assertions that are neither revoked nor superseded. */
  peer_standings: { id: Hex; subject_key: Hex; scheme: Hex; issuer: Address; level: number; expires_at: number };
  /** A service call has its row from its opening, and a position once it is paid. */
  peer_payments: {
    name: string;
    subject: string;
    payer: Address;
    payee: Address;
    position: number | null;
    tx_hash: Hex | null;
    /** 1 if the work was paid only because its judge stayed silent. */
    is_unjudged: number;
  };
  /** Only feedback that a payment backs. */
  peer_ratings: { payment: string; id: number; client: Address; serial: number; score: number; is_live: number };
  peer_reputations: { id: number; score: number; ratings: number; raters: number };
};

export const peersOf = (db: Database) => db.withTables<PeerTables>();

export const migrations: Migrations = {
  "0002-peers": {
    async up({ schema }: Kysely<unknown>) {
      const statements = [
        schema
          .createTable("agents")
          .addColumn("id", "bigint", (column) => column.primaryKey())
          .addColumn("owner", "text")
          .addColumn("wallet", "text")
          .addColumn("wallet_key", "text")
          .addColumn("reading", "text")
          .addColumn("url", "text")
          .addColumn("host", "text")
          .addColumn("fetch_at", "bigint")
          .addColumn("failures", "integer"),
        schema.createIndex("agents_by_wallet").on("agents").columns(["wallet", "id"]),
        schema.createIndex("agents_by_wallet_key").on("agents").columns(["wallet_key", "id"]),
        schema.createIndex("agents_to_fetch").on("agents").columns(["fetch_at", "host", "id"]),
        schema
          .createTable("agent_wallets")
          .addColumn("id", "bigint")
          .addColumn("position", "bigint")
          .addColumn("wallet", "text")
          .addPrimaryKeyConstraint("agent_wallets_key", ["id", "position"]),
        schema
          .createTable("search_terms")
          .addColumn("kind", "text")
          .addColumn("term", "text")
          .addColumn("id", "bigint")
          .addColumn("subject", "text")
          .addPrimaryKeyConstraint("search_terms_key", ["kind", "term", "id"]),
        schema.createIndex("search_terms_by_subject").on("search_terms").columns(["subject", "kind"]),
        schema
          .createTable("peer_standings")
          .addColumn("id", "text", (column) => column.primaryKey())
          .addColumn("subject_key", "text")
          .addColumn("scheme", "text")
          .addColumn("issuer", "text")
          .addColumn("level", "integer")
          .addColumn("expires_at", "bigint"),
        schema.createIndex("standings_by_issuer").on("peer_standings").columns(["scheme", "issuer", "subject_key"]),
        schema
          .createTable("peer_payments")
          .addColumn("name", "text", (column) => column.primaryKey())
          .addColumn("subject", "text")
          .addColumn("payer", "text")
          .addColumn("payee", "text")
          .addColumn("position", "bigint")
          .addColumn("tx_hash", "text")
          .addColumn("is_unjudged", "integer"),
        schema.createIndex("payments_by_subject").on("peer_payments").column("subject"),
        schema.createIndex("payments_by_payer").on("peer_payments").columns(["payer", "position"]),
        schema.createIndex("payments_by_transaction").on("peer_payments").columns(["tx_hash", "payer", "position"]),
        schema
          .createTable("peer_ratings")
          .addColumn("payment", "text", (column) => column.primaryKey())
          .addColumn("id", "bigint")
          .addColumn("client", "text")
          .addColumn("serial", "bigint")
          .addColumn("score", "integer")
          .addColumn("is_live", "integer"),
        schema.createIndex("ratings_by_agent").on("peer_ratings").columns(["id", "client", "serial"]),
        schema
          .createTable("peer_reputations")
          .addColumn("id", "bigint", (column) => column.primaryKey())
          .addColumn("score", "integer")
          .addColumn("ratings", "integer")
          .addColumn("raters", "integer"),
      ];
      for (const statement of statements) await statement.execute();
    },
  },
};
