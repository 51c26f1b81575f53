import type { CellStore } from "../../core/store/store.ts";
import { holdsOf, OPEN_HOLD } from "./holds.ts";
import { leasesOf, statusOf } from "./leases.ts";

/** Ends a caller's open holds and granted leases, so that none outlives its credential or passes to a namesake. */
export async function dismiss(store: CellStore, caller: string): Promise<void> {
  const [holds, leases] = [holdsOf(store), leasesOf(store)];
  for (const status of OPEN_HOLD) {
    for (const { id } of await holds.list({ status, caller }))
      await holds.change(id, OPEN_HOLD, { status: "withdrawn" });
  }
  for (const lease of await leases.list(caller)) if (statusOf(lease) === "live") await leases.revoke(lease, "cli");
}
