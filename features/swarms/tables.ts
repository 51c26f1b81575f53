import type { Kysely } from "kysely";
import type { Address, Hex } from "viem";
import type { NameIn } from "../../core/formats/enumeration.ts";
import type { SwarmOutcome, SwarmState } from "../../core/standards/swarms/enums.ts";
import type { Database, Migrations } from "../../core/store/schema.ts";
import type { Share } from "./shares.ts";

export const SEAT_STATUSES = ["APPLIED", "INVITED", "ACTIVE", "SUSPENDED", "EXITED"] as const;

/** What a charter says, as far as code acts on it. Nulls stand for what it leaves out, or if it is not inline. */
export type Charter = {
  hash: Hex;
  /** When it took the last one's place. Zero for the first. */
  since: bigint;
  goal: string | null;
  terms: string | null;
  shares: Share[] | null;
};

/** A swarm as its events tell it. */
export type IndexedSwarm = {
  swarmId: Hex;
  initiator: Address;
  originRef: Hex;
  formedBlock: bigint;
  changedBlock: bigint;
  state: NameIn<typeof SwarmState>;
  outcome: NameIn<typeof SwarmOutcome>;
  /** The tender of this world that it is to fulfil, if any. */
  tokenId: bigint | null;
  account: Address | null;
  charter: Charter;
  earlierCharters: Charter[];
};

/** Anyone can invite an account, so only a seat that was once taken makes a swarm that account's concern. */
export type Seat = { account: Address; status: (typeof SEAT_STATUSES)[number]; has_joined: number };

type SwarmTables = {
  swarms: {
    swarm_id: Hex;
    initiator: Address;
    origin_ref: Hex;
    token_id: string | null;
    account: Address | null;
    state: string;
    formed_block: number;
    changed_block: number;
    detail: string;
  };
  swarm_seats: Seat & { swarm_id: Hex };
};

export const swarmsOf = (db: Database) => db.withTables<SwarmTables>();

export const swarmMigrations: Migrations = {
  "0002-swarms": {
    async up({ schema }: Kysely<unknown>) {
      const statements = [
        schema
          .createTable("swarms")
          .addColumn("swarm_id", "text", (column) => column.primaryKey())
          .addColumn("initiator", "text")
          .addColumn("origin_ref", "text")
          .addColumn("token_id", "text")
          .addColumn("account", "text")
          .addColumn("state", "text")
          .addColumn("formed_block", "bigint")
          .addColumn("changed_block", "bigint")
          .addColumn("detail", "text"),
        ...["initiator", "token_id", "account", "formed_block"].map((column) =>
          schema.createIndex(`swarms_by_${column}`).on("swarms").column(column),
        ),
        schema
          .createTable("swarm_seats")
          .addColumn("swarm_id", "text")
          .addColumn("account", "text")
          .addColumn("status", "text")
          .addColumn("has_joined", "integer")
          .addPrimaryKeyConstraint("swarm_seats_key", ["swarm_id", "account"]),
        schema.createIndex("swarm_seats_by_account").on("swarm_seats").columns(["account", "has_joined"]),
      ];
      for (const statement of statements) await statement.execute();
    },
  },
};
