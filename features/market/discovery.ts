import { isAddressEqual } from "viem";
import { atomically, type CellStore } from "../../core/store/store.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import { openTendersChangedAfter } from "./queries.ts";
import { marketOf } from "./tables.ts";
import type { IndexedTender } from "./tender.ts";
import { summaryOf } from "./view.ts";

/** Journals each open tender of someone else's, once. A fresh start looks back `policy.tenders.lookbackBlocks`. */
export const discoveryWatcher: Watcher = {
  name: "discovery",
  concerns: ({ db, since }) => [
    marketOf(db).selectFrom("tenders").where("is_open", "=", 1).where("changed_block", ">", since),
  ],

  start({ cell: { store, address, config, log } }) {
    let seenThrough = 0n;

    return async ({ head, isAfresh }) => {
      const since = isAfresh ? head.number - BigInt(config.policy.tenders.lookbackBlocks) - 1n : seenThrough;
      const changed = await openTendersChangedAfter(store, since);
      const others = changed.filter(({ owner }) => !isAddressEqual(owner, address));

      if (others.length > 0) {
        await atomically(store, async (within) => {
          for (const tender of others) {
            if (!(await isFirstSighting(within, tender))) continue;
            const { tokenId, demander, rewardWei, asset, skill } = summaryOf(tender, head.timestamp);
            await within.journal.append("tender-discovered", { tokenId, demander, rewardWei, asset, skill });
            log.info({ tokenId: String(tokenId), rewardWei: String(rewardWei) }, "A tender is open");
          }
        });
      }
      seenThrough = head.number;
    };
  },
};

/** After a reorganization an id can stand for another tender, so one is known by its mint. */
async function isFirstSighting({ db, name }: CellStore, { tokenId, minted }: IndexedTender): Promise<boolean> {
  const { numInsertedOrUpdatedRows } = await marketOf(db)
    .insertInto("discovered_tenders")
    .values({ cell: name, mint: `${tokenId}:${minted.transactionHash}` })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  return numInsertedOrUpdatedRows === 1n;
}
