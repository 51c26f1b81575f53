import { decode, encode, type Storable } from "./encoding.ts";
import { type Database, nextSeq } from "./schema.ts";

export type JournalDetail = Record<string, Storable>;
export type JournalEntry = { seq: number; at: Date; event: string; detail: JournalDetail };
export type Journal = ReturnType<typeof journalOf>;

/** What happened, in order. Entries are only ever added. */
export function journalOf(db: Database, cell: string) {
  const rows = db.selectFrom("journal").selectAll().where("cell", "=", cell);
  const read = async (query: typeof rows): Promise<JournalEntry[]> =>
    (await query.execute()).map(({ seq, at, event, detail }) => ({
      seq,
      at: new Date(at),
      event,
      detail: decode(detail),
    }));

  return {
    async append(event: string, detail: JournalDetail): Promise<void> {
      const entry = { cell, seq: nextSeq(db, "journal", cell), at: Date.now(), event, detail: encode(detail) };
      await db.insertInto("journal").values(entry).execute();
    },

    entries: () => read(rows.orderBy("seq")),

    /** The last few of those after a number, oldest first. */
    latest: async (after: number, limit: number) =>
      (await read(rows.where("seq", ">", after).orderBy("seq", "desc").limit(limit))).reverse(),
  };
}
