import { decode, encode, type Storable } from "./encoding.ts";
import { type Database, nextSeq } from "./schema.ts";

export type JournalDetail = Record<string, Storable>;
export type JournalEntry = { seq: number; at: Date; event: string; detail: JournalDetail };
export type Journal = ReturnType<typeof journalOf>;

/** What happened, in order. Entries are only ever added. */
export function journalOf(db: Database, cell: string) {
  return {
    async append(event: string, detail: JournalDetail): Promise<void> {
      const entry = { cell, seq: nextSeq(db, "journal", cell), at: Date.now(), event, detail: encode(detail) };
      await db.insertInto("journal").values(entry).execute();
    },

    async entries(): Promise<JournalEntry[]> {
      const rows = await db.selectFrom("journal").selectAll().where("cell", "=", cell).orderBy("seq").execute();
      return rows.map(({ seq, at, event, detail }) => ({ seq, at: new Date(at), event, detail: decode(detail) }));
    },
  };
}
