import type { Kysely } from "kysely";
import type { Address, Hex } from "viem";
import type { NameIn } from "../../core/formats/enumeration.ts";
import type { NodeStatus, ProcedureState } from "../../core/standards/decisions/enums.ts";
import type { Outcome } from "../../core/standards/decisions/issues.ts";
import type { Database, Migrations } from "../../core/store/schema.ts";

/** A body whose members vote on chain. `index` is its place in the policy, and `window` its seconds in a round. */
export type Body = { index: number; members: readonly Address[]; k: number; window: bigint };

export type Ballot = { round: number; body: number; voter: Address; approve: boolean };

/** An issue as the registry had it at its last event. */
export type Standing = {
  state: NameIn<typeof ProcedureState>;
  outcome: Outcome | null;
  /** Who will act on the result. Anyone can file an issue about anything, and be its consumer. */
  consumer: Address;
  target: Address;
  subjectId: bigint;
  obligationId: Hex;
  round: {
    number: number;
    status: NameIn<typeof NodeStatus>;
    startedAt: bigint;
    deadline: bigint;
    appealOpenUntil: bigint;
  } | null;
};

export type IndexedIssue = Standing & { issueId: Hex; bodies: Body[]; ballots: Ballot[]; isEnacted: boolean };

type DecisionTables = {
  issues: {
    issue_id: Hex;
    consumer: Address;
    obligation_id: Hex;
    filed_block: number;
    /** 1 until it is withdrawn, or final with nothing left to enact. */
    is_live: number;
    /** The end of the round in which it takes ballots, or zero. */
    open_until: number;
    detail: string;
  };
  issue_voters: { issue_id: Hex; account: Address; has_voted: number };
};

export const decisionsOf = (db: Database) => db.withTables<DecisionTables>();

export const decisionMigrations: Migrations = {
  "0002-decisions": {
    async up({ schema }: Kysely<unknown>) {
      const statements = [
        schema
          .createTable("issues")
          .addColumn("issue_id", "text", (column) => column.primaryKey())
          .addColumn("consumer", "text")
          .addColumn("obligation_id", "text")
          .addColumn("filed_block", "bigint")
          .addColumn("is_live", "integer")
          .addColumn("open_until", "bigint")
          .addColumn("detail", "text"),
        schema.createIndex("issues_by_obligation").on("issues").columns(["consumer", "obligation_id"]),
        schema
          .createTable("issue_voters")
          .addColumn("issue_id", "text")
          .addColumn("account", "text")
          .addColumn("has_voted", "integer")
          .addPrimaryKeyConstraint("issue_voters_key", ["account", "issue_id"]),
      ];
      for (const statement of statements) await statement.execute();
    },
  },
};
