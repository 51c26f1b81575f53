import { hash as digest } from "node:crypto";
import type { Hex } from "viem";
import { decode, encode, type Storable } from "./encoding.ts";
import { type Database, inTransaction } from "./schema.ts";

export type JournalDetail = Record<string, Storable>;
export type JournalEntry = { seq: number; at: Date; event: string; detail: JournalDetail };
export type Journal = ReturnType<typeof journalOf>;

/** An entry as it is stored and hashed. */
export type Link = { seq: number; at: number; event: string; detail: string; hash: Hex };

/** A place in a journal. Its hash covers all that came before. */
export type Head = Pick<Link, "seq" | "hash">;

/** The store's own entries, which repeat its decisions and the endings of its jobs so that the chain covers them. */
export const BOOKKEEPING = { decision: "decision", receipt: "receipt", irreversible: "irreversible-receipt" } as const;

const PAGE = 1000;

export const hashText = (text: string): Hex => `0x${digest("sha256", text)}`;

/** Each journal begins from its own name, so that none can pass for another. */
export const startOf = (name: string): Head => ({ seq: 0, hash: hashText(name) });

export const hashAfter = (previous: Hex, { seq, at, event, detail }: Omit<Link, "hash">) =>
  hashText(JSON.stringify([previous, seq, at, event, detail]));

/** What happened, in order. Entries are only ever added, and each is chained to the one before by its hash. */
export function journalOf(db: Database, cell: string) {
  const rows = db.selectFrom("journal").select(["seq", "at", "event", "detail", "hash"]).where("cell", "=", cell);
  const events = rows.where("event", "not in", Object.values(BOOKKEEPING));
  const read = async (query: typeof rows): Promise<JournalEntry[]> =>
    (await query.execute()).map(({ seq, at, event, detail }) => ({
      seq,
      at: new Date(at),
      event,
      detail: decode(detail),
    }));
  const lastOf = async (query: typeof rows, after: number, limit: number) =>
    (await read(query.where("seq", ">", after).orderBy("seq", "desc").limit(limit))).reverse();

  return {
    append: (event: string, detail: JournalDetail): Promise<void> =>
      inTransaction(db, (within) => appendTo(within, cell, { at: Date.now(), event, detail: encode(detail) })),

    head: () => headOf(db, cell),

    hashAt: async (seq: number) => (await rows.where("seq", "=", seq).executeTakeFirst())?.hash,

    /** All but the bookkeeping. */
    entries: () => read(events.orderBy("seq")),

    /** The last few of those after a number, oldest first. Bookkeeping comes only when its event is named. */
    latest: (after: number, limit: number, event?: string) =>
      lastOf(event === undefined ? events : rows.where("event", "=", event), after, limit),

    async count(event: string, after: number): Promise<number> {
      const counting = rows.clearSelect().select(({ fn }) => fn.countAll().as("count"));
      const found = await counting.where("event", "=", event).where("seq", ">", after).executeTakeFirstOrThrow();
      return Number(found.count);
    },

    /** Every entry up to a number, a page at a time, so that a journal of any length can be checked or copied. */
    async *pages(through: number): AsyncGenerator<Link[]> {
      const first = rows.where("seq", "<=", through).orderBy("seq").limit(PAGE);
      let page = await first.execute();
      for (let last = page.at(-1); last !== undefined; last = page.at(-1)) {
        yield page;
        page = await first.where("seq", ">", last.seq).execute();
      }
    },
  };
}

async function headOf(db: Database, cell: string): Promise<Head> {
  const last = db.selectFrom("journal").select(["seq", "hash"]).where("cell", "=", cell).orderBy("seq", "desc");
  return (await last.limit(1).executeTakeFirst()) ?? startOf(cell);
}

/** It needs a transaction, in which no other process can take the same place. */
export async function appendTo(within: Database, cell: string, entry: Omit<Link, keyof Head>): Promise<void> {
  const head = await headOf(within, cell);
  const placed = { ...entry, seq: head.seq + 1 };
  await within
    .insertInto("journal")
    .values({ ...placed, cell, hash: hashAfter(head.hash, placed) })
    .execute();
}
