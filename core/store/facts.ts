import { decode, encode, type Storable } from "./encoding.ts";
import type { Database } from "./schema.ts";

/** Named values that must be the same after a restart. */
export function factsOf(db: Database, cell: string) {
  const rows = db.selectFrom("facts").selectAll().where("cell", "=", cell);

  async function get<T extends Storable>(name: string): Promise<T | undefined> {
    const row = await rows.where("name", "=", name).executeTakeFirst();
    return row && decode<T>(row.detail);
  }

  const insert = (name: string, value: Storable, derivedFrom: string | null = null) =>
    db.insertInto("facts").values({ cell, name, derived_from: derivedFrom, detail: encode(value) });

  return {
    get,

    async set(name: string, value: Storable): Promise<void> {
      await insert(name, value)
        .onConflict((conflict) => conflict.columns(["cell", "name"]).doUpdateSet({ detail: encode(value) }))
        .execute();
    },

    /**
     * Computes a value once and answers with it from then on. Of two processes that compute it at once, both get the
     * first to be stored. A value `derivedFrom` an operation is computed again if that operation leaves the chain.
     */
    async remember<T extends Storable>(name: string, compute: () => T | Promise<T>, derivedFrom?: string): Promise<T> {
      const known = await get<T>(name);
      if (known !== undefined) return known;

      await insert(name, await compute(), derivedFrom)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      return (await get<T>(name)) as T;
    },

    /** Whether there is a fact of this name, or of a name that continues it after a dot. */
    async hasUnder(prefix: string): Promise<boolean> {
      const named = rows.where((row) =>
        row.or([row("name", "=", prefix), row.between("name", `${prefix}.`, `${prefix}/`)]),
      );
      return (await named.limit(1).executeTakeFirst()) !== undefined;
    },

    async forgetDerivedFrom(operationKeys: readonly string[]): Promise<void> {
      await db.deleteFrom("facts").where("cell", "=", cell).where("derived_from", "in", operationKeys).execute();
    },

    async all(): Promise<Record<string, Storable>> {
      return Object.fromEntries(
        (await rows.orderBy("name").execute()).map(({ name, detail }) => [name, decode(detail)]),
      );
    },
  };
}
