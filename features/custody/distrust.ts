import { RESTORED } from "../../core/audit/chain.ts";
import type { CellStore } from "../../core/store/store.ts";
import { forgetNonces } from "../../node/access/nonces.ts";
import { accessTables } from "../../node/access/tables.ts";
import { holdsOf, OPEN_HOLD } from "../../node/governance/holds.ts";
import { leasesOf, statusOf } from "../../node/governance/leases.ts";
import { endPasses } from "../console/passes.ts";
import { repeatableOf, restorationOf, saveRestoration } from "./restoration.ts";

const UNFINISHED =
  "It was unfinished in the backup that this store was restored from, and may have been done since. See whether it was.";

/**
 * Takes from rows that were just restored all that may have been revoked or used up since `backupAt`, and says so in
 * the record. It belongs in the transaction that writes them, so that nobody ever sees them as they were.
 */
export async function distrust(store: CellStore, backupAt: number) {
  const { journal, jobs, operations } = store;
  await journal.append(RESTORED, { backupAt: new Date(backupAt).toISOString() });
  await forgetNonces(store);
  await endPasses(store);

  const live = await accessTables(store).deleteFrom("api_keys").where("cell", "=", store.name).returningAll().execute();
  // The backup may be of a store that was itself restored, and still waited for the owner.
  const last = await restorationOf(store);
  const waiting = last?.keys ?? [];
  const keys = [...waiting.filter(({ id }) => !live.some((key) => key.id === id)), ...live];
  await saveRestoration(store, { backupAt, at: Date.now(), keys, earlier: last ? repeatableOf(last) : [] });

  const leases = (await leasesOf(store).list()).filter((lease) => statusOf(lease) === "live");
  for (const lease of leases) await leasesOf(store).revoke(lease, "restore");

  const holds: string[] = [];
  for (const status of OPEN_HOLD) {
    for (const { id } of await holdsOf(store).list({ status, limit: Number.MAX_SAFE_INTEGER })) {
      await holdsOf(store).change(id, OPEN_HOLD, { status: "withdrawn" });
      holds.push(id);
    }
  }

  // Signed bytes can be mined only once. Whatever was not signed yet may have been sent since, under any nonce.
  for (const operation of await operations.open()) {
    if (operation.status !== "prepared") continue;
    await operations.change(operation, { status: "failed", error: UNFINISHED, feeReserve: 0n });
  }
  const ended: string[] = [];
  for (const job of await jobs.open()) {
    const isSigned = (await operations.ofJob(job.id)).some(({ nonce }) => nonce !== undefined);
    await jobs.advance(
      { ...job, isRestored: true },
      isSigned ? { status: job.status } : { status: "failed", error: UNFINISHED },
    );
    if (!isSigned) ended.push(job.id);
  }

  return { keys: keys.map(({ id }) => id).sort(), leases: leases.map(({ id }) => id), holds, jobs: ended };
}
