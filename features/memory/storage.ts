import { GONE, type Shelf } from "../../agent/memory/shelf.ts";
import { createSpace, type Space } from "../../agent/memory/space.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import { memoryOf } from "./tables.ts";

/** A space's name is its own among those of its owner. */
export type Place = { owner: string; name: string };

const ROWS_AT_ONCE = 50;

const spacesOf = ({ db, name: cell }: CellStore, owner: string) =>
  memoryOf(db)
    .selectFrom("memory_spaces")
    .where((row) => row.and({ cell, owner }));

export const spaceNames = async (store: CellStore, owner: string) =>
  (await spacesOf(store, owner).select("name").orderBy("name").execute()).map(({ name }) => name);

/** A space that is not there yet is empty, and is entered with its first write. */
async function shelfAt(store: CellStore, place: Place): Promise<Shelf> {
  const [db, cell] = [memoryOf(store.db), store.name];
  const known = await spacesOf(store, place.owner).select("id").where("name", "=", place.name).executeTakeFirst();
  const highest = db
    .selectFrom("memory_spaces")
    .select(({ fn }) => fn.max("id").as("id"))
    .where("cell", "=", cell);
  const space = known?.id ?? ((await highest.executeTakeFirst())?.id ?? 0) + 1;
  const rows = db
    .selectFrom("memory_rows")
    .select(["list", "key", "value"])
    .where((row) => row.and({ cell, space }));

  return {
    get: async (list, key) => (await rows.where("list", "=", list).where("key", "=", key).executeTakeFirst())?.value,

    scan(list, { limit, past, isForward }) {
      const all = rows.where("list", "=", list).orderBy("key", isForward ? "asc" : "desc");
      return (past === undefined ? all : all.where("key", isForward ? ">" : "<", past)).limit(limit).execute();
    },

    async write(changed) {
      if (!known) {
        await db
          .insertInto("memory_spaces")
          .values({ id: space, cell, ...place })
          .execute();
      }
      for (const { list, key } of changed.filter(({ value }) => value === GONE)) {
        await db
          .deleteFrom("memory_rows")
          .where((row) => row.and({ cell, space, list, key }))
          .execute();
      }

      const kept = changed.filter(({ value }) => value !== GONE).map((row) => ({ cell, space, ...row }));
      for (let first = 0; first < kept.length; first += ROWS_AT_ONCE) {
        await db
          .insertInto("memory_rows")
          .values(kept.slice(first, first + ROWS_AT_ONCE))
          .onConflict((conflict) =>
            conflict
              .columns(["cell", "space", "list", "key"])
              .doUpdateSet(({ ref }) => ({ value: ref("excluded.value") })),
          )
          .execute();
      }
    },
  };
}

/** The engine on a cell's store. Each piece of work is one transaction, so of two processes too only one can win. */
export const storedSpace = (store: CellStore, place: Place): Space =>
  createSpace((work) => atomically(store, async (within) => work(await shelfAt(within, place))));
