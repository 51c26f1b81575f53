import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { atomically } from "../../core/store/store.ts";
import { accessTables } from "../../node/access/tables.ts";
import { write } from "../../node/capability.ts";
import { holdsOf } from "../../node/governance/holds.ts";
import { showSpends } from "../../node/governance/summary.ts";
import { totalOf } from "../../node/governance/uses.ts";
import { recurring } from "../../node/recurring.ts";
import { reconcile } from "./reconcile.ts";
import { restorationOf, saveRestoration } from "./restoration.ts";

const listed = (names: readonly string[]) => names.join(", ") || "none";

export const restoreConfirm = write({
  name: "restore_confirm",
  title: "Ask the owner to confirm a restore",
  description:
    "After `foga store restore` the cell does only what is due. This answers `held`, and when the owner or the " +
    "guardian approves, the cell works again, and so do the API keys that it names.",
  ercs: [],
  visibility: "operator",
  isGovernance: true,
  input: z.strictObject({
    keys: z.array(z.string().trim().max(64)).max(1000).default([]).describe("The backup's API keys to keep, by id"),
  }),
  output: z.object({ keys: z.array(z.string()) }),
  jobIdOf: recurring("restore_confirm"),

  async plan({ keys }, { cell }) {
    const restoration = await reconcile(cell);
    if (restoration?.reckoning === undefined || restoration.confirmedBy) {
      throw new FogaError("No restore of this cell's store waits for the owner.");
    }
    const { at, backupAt, reckoning } = restoration;
    const known = restoration.keys.map(({ id }) => id).sort();
    const unknown = keys.find((id) => !known.includes(id));
    if (unknown !== undefined) throw new FogaError(`keys: the backup has no ${unknown}. It has ${listed(known)}.`);

    const paid = totalOf([...new Map(reckoning.payments.map(({ txHash, spends }) => [txHash, spends])).values()]);
    const says =
      `The store was restored from a backup of ${new Date(backupAt).toISOString()}. ` +
      `Transactions since: ${reckoning.transactions}. They paid: ${listed(showSpends(cell, paid))}. ` +
      `API keys that work again: ${listed(keys)}. Those that end: ${listed(known.filter((id) => !keys.includes(id)))}. ` +
      "Default leases hold again, also any that were revoked after the backup.";
    return {
      terms: { at, keys },
      effects: { needsApproval: "Only the owner or the guardian confirms a restore.", says },
    };
  },

  conclude: ({ at, keys }, { cell, jobId }) =>
    atomically(cell.store, async (store) => {
      const confirmedBy = (await holdsOf(store).releasedAs(jobId))?.signer;
      const restoration = await restorationOf(store);
      if (confirmedBy === undefined || restoration?.at !== at) throw new FogaError("Nobody confirmed this restore.");

      for (const key of restoration.keys.filter(({ id }) => keys.includes(id))) {
        const insert = accessTables(store).insertInto("api_keys").values(key);
        await insert.onConflict((conflict) => conflict.doNothing()).execute();
      }
      await saveRestoration(store, { ...restoration, keys: [], confirmedBy });
      await store.journal.append("restore-confirmed", { by: confirmedBy, keys });
      return { keys };
    }),

  preview: ({ keys }) => ({ keys }),
});
