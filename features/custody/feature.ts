import type { Feature } from "../../node/feature.ts";
import { identityOf } from "../birth/identity.ts";
import { restoreConfirm } from "./confirm.ts";
import { restoreGate } from "./gate.ts";
import { reconcile } from "./reconcile.ts";
import { assertInService } from "./retirement.ts";

export const custodyFeature: Feature = {
  capabilities: [{ ...restoreConfirm, isBeyondRunner: true }],
  gates: [restoreGate],

  async onOpen(cell) {
    await assertInService(cell.store.db, cell.address);
    // The guardian's stop must not wait for these, and without the operator's key there is nothing to send twice.
    if (cell.keys.operator === undefined) return;
    // An empty store, such as one that waits for its restore, would take every budget for whole and every job for new.
    await identityOf(cell.store);
    await reconcile(cell);
  },
};
