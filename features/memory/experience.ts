import { sql } from "kysely";
import type { Write } from "../../agent/memory/events.ts";
import { CELL_ONTOLOGY } from "../../agent/memory/ontology.ts";
import type { Space } from "../../agent/memory/space.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import type { Outcome } from "./outcomes.ts";
import { storedSpace } from "./storage.ts";
import { type MemoryTables, memoryOf } from "./tables.ts";

/** The cell's own space, which the operator shares. */
export const CELL_SPACE = { owner: "operator", name: "cell" };

/** How far the cell has read the outcomes of this store's index. */
export const SEEN = "memory.outcomes";
const AT_ONCE = 100;
const CHAIN = { kind: "rule", name: "chain" } as const;

/** The space `cell`, which is always there. Every cell's opens with the same event, so one can import another's. */
export async function cellSpace(store: CellStore): Promise<Space> {
  const space = storedSpace(store, CELL_SPACE);
  if ((await space.version()) > 0) return space;
  await space.replay([{ version: 1, at: 0, by: CHAIN, change: { type: "open", ontology: CELL_ONTOLOGY } }]);
  return space;
}

async function changeFor(space: Space, row: MemoryTables["outcomes"]): Promise<Write["change"] | undefined> {
  const input = await space.inputAt(row.name);
  if (row.is_live) {
    const outcome: Outcome = JSON.parse(row.detail);
    const proposals = [{ kind: "claim" as const, ...outcome }];
    // What a person has withdrawn stays so, however often the index reads its block again.
    const isNews = input === undefined || input.withdrawnBy === CHAIN.kind;
    return isNews ? { type: "record", source: "the chain", key: row.name, proposals } : undefined;
  }
  if (input?.status !== "active") return undefined;
  return { type: "withdraw", input: input.id, reason: "Its block has left the chain." };
}

/** Brings the cell's space level with the index: new outcomes are recorded, and reorganized ones withdrawn. */
export async function learnFromChain({ store, address, follower }: Cell): Promise<void> {
  const newsIn = async ({ db, facts }: CellStore) =>
    memoryOf(db)
      .selectFrom("outcomes")
      .selectAll()
      .where("witness", "=", address)
      .where("serial", ">", (await facts.get<number>(SEEN)) ?? 0)
      .orderBy("serial")
      .limit(AT_ONCE)
      .execute();

  for (let news = await newsIn(store); news.length > 0; news = await newsIn(store)) {
    // An index that is being read again lacks much for a while. Only what is still gone at the head has left the chain.
    if (news.some(({ is_live }) => !is_live)) await follower.catchUp();
    const last = Math.max(...news.map(({ serial }) => serial));

    await atomically(store, async (within) => {
      const space = await cellSpace(within);
      for (const row of await newsIn(within)) {
        if (row.serial > last) break;
        const change = await changeFor(space, row);
        if (change) await space.write({ basedOn: await space.version(), by: CHAIN, change });
        await within.facts.set(SEEN, row.serial);
      }
    });
  }
}

/** What the cell knows of these accounts, for its model to read. No gate ever does. */
export async function recall(cell: Cell, subjects: readonly string[]) {
  await learnFromChain(cell);
  return (await cellSpace(cell.store)).context({ subjects: [...new Set(subjects)] });
}

export const memoryWatcher: Watcher = {
  name: "memory",

  concerns({ db, cell }) {
    const seen = db.selectFrom("facts").select("detail").where("cell", "=", cell).where("name", "=", SEEN);
    const outcomes = memoryOf(db).selectFrom("outcomes").where("witness", "=", cell);
    return [outcomes.where("serial", ">", sql<number>`coalesce(cast(${seen} as bigint), 0)`)];
  },

  start:
    ({ cell }) =>
    () =>
      learnFromChain(cell),
};
