import type { Feature } from "../../node/feature.ts";
import { restoreConfirm } from "./confirm.ts";
import { restoreGate } from "./gate.ts";
import { reconcile } from "./reconcile.ts";
import { assertInService } from "./retirement.ts";

export const custodyFeature: Feature = {
  capabilities: [{ ...restoreConfirm, isBeyondRunner: true }],
  gates: [restoreGate],

  async onOpen(cell) {
    await assertInService(cell.store.db, cell.address);
    // The guardian's stop must not wait for this, and without the operator's key there is nothing to send twice.
    if (cell.keys.operator) await reconcile(cell);
  },
};
