import { max, min } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { decode, encode } from "../../core/store/encoding.ts";
import { type Database, exclusively, SHARED_ROWS } from "../../core/store/schema.ts";
import { unflushed } from "../../core/store/unflushed.ts";
import type { Book } from "../../core/world/book.ts";
import type { World } from "../../core/world/world.ts";
import type { Change, Projection } from "./projection.ts";
import { startBlockOf } from "./start-block.ts";
import { followerOf } from "./tables.ts";
import type { Track, Trail } from "./track.ts";

export type Sources = { chain: Chain; world: World; book: Book; db: Database };

/** Every endpoint has the state of this many recent blocks. */
const KEPT_STATES = 16n;

/** A projection's way through the chain. Its cursor and its tables change in one transaction, or not at all. */
export function storedTrack(projection: Projection, { chain, world, book, db }: Sources) {
  const { name } = projection;
  const contracts = projection.contracts(world);

  /** As near to a log's block as state is kept: what is read at a later one could outlive that block's reorganization. */
  const stateFor = (block: bigint) => max(block, chain.pin.block - KEPT_STATES);

  async function trailIn(within: Database): Promise<Trail> {
    const cursor = followerOf(within).selectFrom("cursors").select("trail").where("projection", "=", name);
    return decode<Trail>((await cursor.executeTakeFirst())?.trail ?? "[]");
  }

  async function keep(within: Database, changes: Change[]): Promise<Change[]> {
    for (const [position, { subject, block, detail }] of changes.entries()) {
      const row = { projection: name, subject, block: Number(block), position, detail: encode(detail) };
      await followerOf(within).insertInto("changes").values(row).execute();
    }
    return changes;
  }

  /** Drops the changes after a block and forgets their subjects. Gives what those subjects had before. */
  async function undoAfter(within: Database, block: number): Promise<Change[]> {
    const all = followerOf(within).selectFrom("changes").where("projection", "=", name);
    const subjects = await all.where("block", ">", block).select("subject").distinct().execute();
    await followerOf(within).deleteFrom("changes").where("projection", "=", name).where("block", ">", block).execute();

    const remaining: Change[] = [];
    for (const { subject } of subjects) {
      await projection.forget(within, subject);
      const rows = await all.where("subject", "=", subject).selectAll().orderBy("block").orderBy("position").execute();
      for (const row of rows) remaining.push({ subject, block: BigInt(row.block), detail: decode(row.detail) });
    }
    return remaining;
  }

  return {
    contracts,
    firstBlock: async () =>
      min(chain.pin.block, ...(await Promise.all(contracts.map((address) => startBlockOf(address, book, chain))))),
    trail: () => trailIn(db),

    async take({ trail, logs }, from) {
      const found = logs && (await projection.changesOf(logs, world, stateFor));
      return unflushed(db, async (within) => {
        await exclusively(within, SHARED_ROWS);
        if ((await trailIn(within)).at(-1)?.hash !== from.at(-1)?.hash) return false;

        const { number = -1n, timestamp = 0n } = trail.at(-1) ?? {};
        const changes = await (found ? keep(within, found) : undoAfter(within, Number(number)));
        await projection.apply(within, changes, timestamp);

        const cursor = { projection: name, trail: encode(trail) };
        await followerOf(within)
          .insertInto("cursors")
          .values(cursor)
          .onConflict((conflict) => conflict.column("projection").doUpdateSet(cursor))
          .execute();
        return true;
      });
    },
  } satisfies Track;
}
