import type { Cell } from "../../node/cell.ts";
import { createPursuer, type Due, safetyBindings } from "../../node/watchers/dues.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import { credits, pendingWork } from "../market/concerns.ts";
import { creditsOf, findTender, pendingSubmissionsOf } from "../market/queries.ts";
import { deadlineOf, type IndexedSubmission } from "../market/tender.ts";
import { findRun } from "../skills/runs.ts";
import { commitmentTo } from "./common.ts";

/** Collects what the cell has earned: it settles, claims what a judge has left unjudged, and withdraws credit. */
export const settlementWatcher: Watcher = {
  name: "settlement",
  contracts: safetyBindings,
  concerns: (asked) => [pendingWork(asked), credits(asked)],

  start(watching) {
    const { notice, pursue } = createPursuer(watching);

    return async (tick) => {
      notice(tick);
      const { cell } = watching;
      const dues = [...(await dueSettlements(cell, tick.head.timestamp)), ...(await dueWithdrawals(cell))];
      await Promise.all(dues.map(pursue));
    };
  },
};

async function dueSettlements(cell: Cell, now: bigint): Promise<Due[]> {
  // The job that submitted may be about to settle by itself.
  const beingTaken = (await cell.store.jobs.reserves()).map(({ commitment }) => commitment);
  const dues: Due[] = [];
  for (const submission of await pendingSubmissionsOf(cell.store, cell.address)) {
    const { tokenId, id } = submission;
    const step = beingTaken.includes(commitmentTo(tokenId)) ? undefined : await stepFor(cell, submission, now);
    const input = { tokenId: String(tokenId), submissionId: String(id) };
    if (step) dues.push({ key: `${step}:${tokenId}:${id}`, capability: `tender_${step}`, input });
  }
  return dues;
}

/** Work that no verifier will ever pass is released, or it would hold its place among the commitments for good. */
async function stepFor({ store, world }: Cell, submission: IndexedSubmission, now: bigint) {
  const tender = await findTender(store, submission.tokenId);
  if (tender === undefined) return undefined;
  const isExpired = now > deadlineOf(submission, tender);
  if (!submission.machineSettled) return isExpired ? "settle" : undefined;

  const { settleBy } = tender.terms;
  const isHopeful = !isExpired || tender.acceptanceAuthority === world.tenders.hashlock.address;
  const isInTime = settleBy === 0n || now <= settleBy;
  if (isHopeful && isInTime && (await findRun(store, { resultHash: submission.resultHash }))) return "settle";
  return isExpired ? "release" : undefined;
}

async function dueWithdrawals({ store, address }: Cell): Promise<Due[]> {
  return Promise.all(
    (await creditsOf(store, address)).map(async ({ tokenId }) => ({
      key: `withdraw:${tokenId}:c${(await findTender(store, tokenId))?.completions}`,
      capability: "credit_withdraw",
      input: { tokenId: String(tokenId) },
    })),
  );
}
