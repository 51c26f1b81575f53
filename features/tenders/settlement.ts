import { FogaError } from "../../core/errors.ts";
import { attemptAt } from "../../core/store/attempts.ts";
import type { Cell } from "../../node/cell.ts";
import type { Watcher, Watching } from "../../node/watchers/watcher.ts";
import { creditsOf, findTender, pendingSubmissionsOf } from "../market/queries.ts";
import { findRun } from "../skills/runs.ts";

/** No budget limits what is due, so something else must stop a call that passes its dry run and then keeps failing. */
const MAX_ATTEMPTS = 5;
const PAUSE_AFTER_REFUSAL_MS = 60_000;

/** Money that the cell can collect now. `key` begins the ids of the jobs that try. */
type Due = { key: string; capability: string; input: Record<string, string> };

/** Collects what the cell has earned: it settles, claims what a judge has left unjudged, and withdraws credit. */
export const settlementWatcher: Watcher = {
  name: "settlement",
  contracts: ({ world }) => [world.safety.bindings.address],

  start(watching) {
    const pausedUntil = new Map<string, number>();

    return async ({ head, logs, isAfresh }) => {
      // A change to a binding may have ended the suspension that was in the way.
      const mayHaveChanged = isAfresh || logs.length > 0;
      for (const [key, until] of pausedUntil) if (mayHaveChanged || until <= Date.now()) pausedUntil.delete(key);

      const { cell } = watching;
      const dues = [...(await dueSettlements(cell, head.timestamp)), ...(await dueWithdrawals(cell))];
      await Promise.all(
        dues
          .filter(({ key }) => !pausedUntil.has(key))
          .map(async (due) => {
            if (await isRefused(watching, due)) pausedUntil.set(due.key, Date.now() + PAUSE_AFTER_REFUSAL_MS);
          }),
      );
    };
  },
};

async function dueSettlements({ store, address }: Cell, now: bigint): Promise<Due[]> {
  const dues: Due[] = [];
  for (const { tokenId, id, machineSettled, resultHash, submittedAt } of await pendingSubmissionsOf(store, address)) {
    const terms = (await findTender(store, tokenId))?.terms;
    if (terms === undefined) continue;

    const isDue = machineSettled
      ? (terms.settleBy === 0n || now <= terms.settleBy) && (await findRun(store, { resultHash })) !== undefined
      : now > submittedAt + terms.judgmentWindow;
    const input = { tokenId: String(tokenId), submissionId: String(id) };
    if (isDue) dues.push({ key: `settle:${tokenId}:${id}`, capability: "tender_settle", input });
  }
  return dues;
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

/** Tries to collect, as a new job, unless an earlier one has done so or is still at it. */
async function isRefused({ cell, invoke }: Watching, { key, capability, input }: Due): Promise<boolean> {
  const { jobs } = cell.store;
  const jobId = await attemptAt(jobs, key, ({ id, status }) => status === "done" || id === `${key}:${MAX_ATTEMPTS}`);
  if (await jobs.find(jobId)) return false;

  const answer = await invoke(capability, { ...input, jobId });
  if (answer.ok || answer.gate === "pending") return false;
  if (answer.gate === "unavailable") throw new FogaError(answer.reason);
  cell.log.warn({ job: jobId, gate: answer.gate, reason: answer.reason }, "Earnings could not be collected");
  return true;
}
