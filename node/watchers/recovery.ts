import { isOpen } from "../../core/store/jobs.ts";
import { atomically } from "../../core/store/store.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Cell } from "../cell.ts";
import type { Watcher } from "./watcher.ts";

/** Sees accepted jobs through: those that a crash or an outage left, and those that a reorganization undid. */
export const recoveryWatcher = (catalog: Catalog): Watcher => ({
  name: "recovery",
  contracts: ({ address }) => [address],
  start:
    ({ cell }) =>
    async ({ isAfresh }) => {
      if (isAfresh) await reopenUndoneJobs(cell);
      await catalog.resume();
    },
});

/** A reopened job runs its flow again, which sends the same signed transactions and concludes from their receipts. */
async function reopenUndoneJobs({ sender, store, log }: Cell): Promise<void> {
  await sender.reconcile();
  await atomically(store, async ({ operations, jobs }) => {
    for (const operation of await operations.open()) {
      const job = operation.status === "sent" && operation.job ? await jobs.find(operation.job) : undefined;
      if (job === undefined || isOpen(job)) continue;

      await jobs.reopen(job);
      log.warn({ job: job.id }, "A reorganization undid a finished job, which is taken up again");
    }
  });
}
