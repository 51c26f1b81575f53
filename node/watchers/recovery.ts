import { min } from "../../core/amounts.ts";
import { isOpen, OPEN_JOB } from "../../core/store/jobs.ts";
import { OPEN_OPERATION, type Operation } from "../../core/store/operations.ts";
import { atomically } from "../../core/store/store.ts";
import type { Catalog, HandOut } from "../catalog/catalog.ts";
import type { Cell } from "../cell.ts";
import { OPEN_HOLD } from "../governance/holds.ts";
import { governanceTables } from "../governance/tables.ts";
import type { Watcher } from "./watcher.ts";

/** The operations up to this block were found on the chain when it was final, however long the node was away since. */
const CHECKED_FINAL = "recovery.checkedFinal";

const unfinishedWork: Watcher["concerns"] = ({ db, cell, since }) => {
  const operations = db.selectFrom("operations").where("cell", "=", cell);
  const holds = governanceTables({ db }).selectFrom("holds").where("cell", "=", cell);
  return [
    db.selectFrom("jobs").where("cell", "=", cell).where("status", "in", OPEN_JOB),
    operations.where("status", "in", OPEN_OPERATION),
    operations.where("block", ">", since),
    holds.where("status", "in", OPEN_HOLD).where("expires_at", ">", Date.now()),
  ];
};

/** Sees accepted jobs through: those that a crash or an outage left, and those that a reorganization undid. */
export const recoveryWatcher = (catalog: Catalog, handOut?: HandOut): Watcher => ({
  name: "recovery",
  contracts: ({ address }) => [address],
  concerns: unfinishedWork,

  start({ cell }) {
    const { chain, sender, store } = cell;
    let checkedThrough = 0n;

    return async ({ head, isAfresh }) => {
      const final = head.number - chain.pace.finalDepth;
      if (isAfresh) checkedThrough = min((await store.facts.get<bigint>(CHECKED_FINAL)) ?? 0n, final);
      // Every new block is checked, since the sender may have seen one come and go that the follower never met.
      if ((await sender.reconcile(checkedThrough)) > 0) await store.facts.set(CHECKED_FINAL, final);
      checkedThrough = head.number;

      const unattended = await reopenUndoneJobs(cell);
      await catalog.resume(handOut);
      for (const operation of unattended) await sender.resolve(operation);
    };
  },
});

/**
 * A reopened job runs its flow again, which sends the same signed transactions and concludes from their receipts.
 * Gives the operations that were out with no open job to follow them.
 */
function reopenUndoneJobs({ store, log }: Cell): Promise<Operation[]> {
  return atomically(store, async ({ operations, jobs }) => {
    const unattended: Operation[] = [];
    for (const operation of await operations.open()) {
      const job = operation.job === undefined ? undefined : await jobs.find(operation.job);
      if (operation.status !== "sent" || (job && isOpen(job))) continue;

      unattended.push(operation);
      if (job === undefined) continue;
      await jobs.reopen(job);
      log.warn({ job: job.id }, "A reorganization undid a finished job, which is taken up again");
    }
    return unattended;
  });
}
