import { decode, encode, type Storable } from "./encoding.ts";
import { type Database, nextSeq } from "./schema.ts";

/** Why the cell went ahead with something, or did not. */
export type Decision = {
  caller: string;
  capability: string;
  verdict: "allowed" | "refused";
  /** The gate that refused. */
  gate?: string;
  reason: string;
  [more: string]: Storable;
};

export function decisionsOf(db: Database, cell: string) {
  return {
    /** Gives the decision's id. */
    async record(decision: Decision): Promise<number> {
      const row = { cell, seq: nextSeq(db, "decisions", cell), at: Date.now(), detail: encode(decision) };
      const { seq } = await db.insertInto("decisions").values(row).returning("seq").executeTakeFirstOrThrow();
      return seq;
    },

    async list(): Promise<(Decision & { id: number; at: number })[]> {
      const rows = await db.selectFrom("decisions").selectAll().where("cell", "=", cell).orderBy("seq").execute();
      return rows.map(({ seq, at, detail }) => ({ ...decode<Decision>(detail), id: seq, at }));
    },
  };
}
