import { FogaError } from "../errors.ts";
import type { Decision } from "../store/decisions.ts";
import { decode } from "../store/encoding.ts";
import { BOOKKEEPING, type Head, hashAfter, type Link, startOf } from "../store/journal.ts";
import { atomically, type CellStore } from "../store/store.ts";

/** The record is not what was written. */
export class RecordBroken extends FogaError {
  constructor(cause: string, next = "Keep the record as it is, and compare it with a backup or an earlier export.") {
    super(cause, { next });
  }
}

/** The event with which a restored store goes on. Whatever followed its backup is not in the record. */
export const RESTORED = "restored";

/** `after` is the backup's last entry. */
type Restore = { after: number; backupAt: string; at: number };

/** A head that is known from somewhere else. `source` says from where, as in "the seal of 0x...". */
export type Checkpoint = Head & { source: string };

/** A journal as it stood at one moment, wherever it is kept. */
export type Chain = { name: string; head: Head; pages: AsyncIterable<readonly Link[]> };

/**
 * Follows a journal from its first entry to its head, and throws at the first fault. The hashes show a careless change.
 * Only a checkpoint shows one whose maker computed them again, or a tail that was cut off. Gives the restores that it met.
 *
 * @example
 * await verifyChain(await storedChain(store), [{ ...keptHead, source: "the head that was kept" }]);
 */
export async function verifyChain({ name, head, pages }: Chain, checkpoints: readonly Checkpoint[] = []) {
  const ahead = [...checkpoints, { ...head, source: "the record's own head" }].sort((a, b) => b.seq - a.seq);
  let reached = startOf(name);
  let vouched = 0;
  const restores: Restore[] = [];

  /** Anyone who can cut a tail can write that it was a restore, so this explains a fault and excuses none. */
  function contradiction(cause: string): RecordBroken {
    const restore = restores.findLast(({ after }) => after >= vouched);
    if (restore === undefined) return new RecordBroken(cause);
    return new RecordBroken(
      `${cause} The record says that it was restored from a backup of ${restore.backupAt}, which ends at entry ${restore.after}.`,
      "If that restore was the owner's, the witness sets its seal aside, withdraws its later anchors and seals again.",
    );
  }

  function meetCheckpoints() {
    for (let next = ahead.at(-1); next?.seq === reached.seq; next = ahead.at(-1)) {
      if (next.hash !== reached.hash) {
        throw contradiction(`Entries ${vouched + 1} to ${next.seq} are not those that ${next.source} covers.`);
      }
      ahead.pop();
      if (ahead.at(-1)?.seq !== next.seq) vouched = next.seq;
    }
  }

  meetCheckpoints();
  for await (const page of pages) {
    for (const link of page) {
      const seq = reached.seq + 1;
      if (link.seq !== seq) throw new RecordBroken(`Entry ${seq} is missing or out of order.`);
      if (link.hash !== hashAfter(reached.hash, link)) throw new RecordBroken(`Entry ${seq} was changed.`);
      if (link.event === RESTORED) restores.push(restoreAt(link));
      reached = link;
      meetCheckpoints();
    }
  }
  const [unmet] = ahead;
  if (unmet) throw contradiction(`The record ends at entry ${reached.seq}, but ${unmet.source} covers ${unmet.seq}.`);
  if (reached.seq > head.seq) throw new RecordBroken(`Entries were added after the record's head, ${head.seq}.`);
  return restores;
}

/** An export is a stranger's, so its entry may hold anything. */
function restoreAt({ seq, at, detail }: Link): Restore {
  const [, backupAt = "an unknown time"] = /"backupAt":"([\d:.TZ-]{24})"/.exec(detail) ?? [];
  return { after: seq - 1, backupAt, at };
}

/** A store's journal. As its pages are read, the decisions that listings show are compared with it. */
export async function storedChain(store: CellStore): Promise<Chain> {
  const { name, journal } = store;
  const [head, listed] = await atomically(store, async (within) => {
    const counting = within.db.selectFrom("decisions").select(({ fn }) => fn.countAll().as("count"));
    const { count } = await counting.where("cell", "=", name).executeTakeFirstOrThrow();
    return [await within.journal.head(), Number(count)] as const;
  });

  async function* pages() {
    let decided = 0;
    for await (const page of journal.pages(head.seq)) {
      yield page;
      const decisions = page.filter(({ event }) => event === BOOKKEEPING.decision);
      await compareDecisions(store, decided, decisions);
      decided += decisions.length;
    }
    if (listed !== decided)
      throw new RecordBroken(`The store lists ${listed} decisions, and its journal has ${decided}.`);
  }
  return { name, head, pages: pages() };
}

async function compareDecisions({ db, name }: CellStore, after: number, links: readonly Link[]): Promise<void> {
  const following = db.selectFrom("decisions").selectAll().where("cell", "=", name).where("seq", ">", after);
  const rows = await following.orderBy("seq").limit(links.length).execute();

  for (const [index, { at, detail }] of links.entries()) {
    const { caller, capability, verdict } = decode<Decision>(detail);
    const written = { seq: after + index + 1, at, caller, capability, verdict, detail };
    const row: Record<string, unknown> = rows[index] ?? {};
    if (Object.entries(written).every(([column, value]) => row[column] === value)) continue;
    throw new RecordBroken(`Decision d${written.seq} was changed or removed.`);
  }
}
