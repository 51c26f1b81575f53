import type { Cell } from "../../node/cell.ts";
import { createPursuer, type Due, safetyBindings } from "../../node/watchers/dues.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import { stakes } from "../market/concerns.ts";
import { type Stake, stakesOf } from "../market/queries.ts";
import { deadlineOf } from "../market/tender.ts";
import { hasEnded, isSpent } from "./closing.ts";

/** Brings back the cell's money from tenders that nobody earned, and ends those that draw only junk. */
export const refundWatcher: Watcher = {
  name: "refunds",
  contracts: safetyBindings,
  concerns: (asked) => [stakes(asked)],

  start(watching) {
    const { cell } = watching;
    const { notice, pursue } = createPursuer(watching);

    return async (tick) => {
      notice(tick);
      const own = await stakesOf(cell.store, [cell.address]);
      await Promise.all(own.flatMap((stake) => duesOf(cell, stake, tick.head.timestamp)).map(pursue));
    };
  },
};

function duesOf({ address, config, world }: Cell, { tender, pending }: Stake, now: bigint): Due[] {
  const tokenId = String(tender.tokenId);
  const isPublisher = tender.updateAuthority === address;

  if (hasEnded(tender, now) || (isPublisher && isSpent(tender, now))) {
    if (pending.length === 0 && tender.escrow > tender.credited) {
      return [{ key: `reclaim:${tokenId}`, capability: "tender_reclaim", input: { tokenId } }];
    }
    return pending
      .filter((submission) => submission.machineSettled && now > deadlineOf(submission, tender))
      .map(({ id }) => ({
        key: `release:${tokenId}:${id}`,
        capability: "tender_release",
        input: { tokenId, submissionId: String(id) },
      }));
  }

  // Each rejection costs its judge gas, and once that ran out the next junk would be paid.
  const rejections = tender.submissionCount - tender.pending - tender.completions;
  const isJudged = tender.acceptanceAuthority !== world.tenders.hashlock.address;
  const isFlooded = isJudged && rejections >= config.policy.hiring.maxRejections;
  return isPublisher && isFlooded
    ? [{ key: `cancel:${tokenId}`, capability: "tender_cancel", input: { tokenId } }]
    : [];
}
