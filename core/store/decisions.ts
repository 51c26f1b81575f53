import { decode, encode, type Storable } from "./encoding.ts";
import { appendTo, BOOKKEEPING } from "./journal.ts";
import { type Database, inTransaction, nextSeq } from "./schema.ts";

/** Why the cell went ahead with something, or did not. */
export type Decision = {
  caller: string;
  capability: string;
  verdict: "allowed" | "refused" | "held";
  /** The gate that refused. */
  gate?: string;
  reason: string;
  [more: string]: Storable;
};

export type DecisionQuery = Partial<Pick<Decision, "caller" | "capability" | "verdict">> & { limit?: number };

/** Chained decisions are written to the journal too, in the same step. They can never be pruned. */
export function decisionsOf(db: Database, cell: string, { isChained = false } = {}) {
  return {
    /** Gives the decision's number. */
    async record(decision: Decision): Promise<number> {
      const { caller, capability, verdict } = decision;
      const row = { cell, caller, capability, verdict, at: Date.now(), detail: encode(decision) };
      return inTransaction(db, async (within) => {
        const { seq } = await within
          .insertInto("decisions")
          .values({ ...row, seq: nextSeq(db, "decisions", cell) })
          .returning("seq")
          .executeTakeFirstOrThrow();
        if (isChained) await appendTo(within, cell, { at: row.at, event: BOOKKEEPING.decision, detail: row.detail });
        return seq;
      });
    },

    /** The latest that match, oldest first. */
    async list({ limit, ...match }: DecisionQuery = {}): Promise<(Decision & { seq: number; at: number })[]> {
      const query = db
        .selectFrom("decisions")
        .selectAll()
        .where((row) => row.and({ ...match, cell }))
        .orderBy("seq", "desc");
      const rows = await (limit === undefined ? query : query.limit(limit)).execute();
      return rows.reverse().map(({ seq, at, detail }) => ({ ...decode<Decision>(detail), seq, at }));
    },

    /** How many were ever recorded. */
    count: async () => (await nextSeq(db, "decisions", cell).executeTakeFirstOrThrow()).seq - 1,

    /** For a record that must stay small: drops all before a number, and all made before a time. */
    async prune(before: { seq: number; at: number }): Promise<void> {
      await db
        .deleteFrom("decisions")
        .where("cell", "=", cell)
        .where((row) => row.or([row("seq", "<", before.seq), row("at", "<", before.at)]))
        .execute();
    },
  };
}
