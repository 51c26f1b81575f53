import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { cancelTender, reclaimTender } from "../../core/flows/judge-tender.ts";
import type { Tender } from "../../core/standards/tenders/tender.ts";
import { write } from "../../node/capability.ts";
import { wei } from "../../node/fields.ts";
import { forNow, Refusal } from "../../node/gate.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { stakesOf } from "../market/queries.ts";
import { tenderOf, tokenId } from "../tenders/common.ts";
import { requirePoster } from "../tenders/offer.ts";
import { due } from "./rulings.ts";

type Lifetime = Pick<Tender, "terms" | "cancelled" | "completions">;

const isPast = (deadline: bigint, now: bigint) => deadline !== 0n && now > deadline;

/** The token refunds only a tender that has ended. */
export const hasEnded = ({ terms, cancelled }: Lifetime, now: bigint) => cancelled || isPast(terms.settleBy, now);

/** No more work can come, so its publisher takes nothing from anyone by ending it. */
export const isSpent = ({ terms, completions }: Lifetime, now: bigint) =>
  isPast(terms.submitBy, now) || (completions > 0n && completions === terms.maxCompletions);

export const tenderCancel = write({
  name: "tender_cancel",
  title: "Cancel a tender",
  description:
    "Closes one of this cell's tenders to new work, for good. What is pending must still be judged. Next, " +
    "tender_reclaim takes the funds back, as a running node does by itself.",
  ercs: [8414],
  visibility: "caller",
  input: z.strictObject({ tokenId }),
  output: z.object(sent),

  async plan({ tokenId: id }, context) {
    await requirePoster(context, id);
    const { updateAuthority, cancelled } = await tenderOf(context.cell, id);
    if (updateAuthority !== context.cell.address)
      throw new FogaError(`Only ${updateAuthority} can cancel tender ${id}.`);
    if (cancelled) throw new FogaError(`Tender ${id} is already cancelled.`);
    return { terms: { id }, effects: { ...due(context), kind: "derisk" } };
  },

  flow: ({ id }, { by, cell }) => cancelTender(by, cell.world, id),
  conclude: async (_, done) => sentBy(done),
  preview: (_, { jobId }) => unsent(jobId),
});

export const tenderReclaim = write({
  name: "tender_reclaim",
  title: "Reclaim a tender's funds",
  description:
    "Takes back what this cell paid into a tender and nobody earned, once the tender is cancelled or over and " +
    "nothing is pending. A running node does this by itself.",
  ercs: [8414],
  visibility: "caller",
  input: z.strictObject({ tokenId }),
  output: z.object({ reclaimedWei: wei.describe("In the asset's smallest unit. A simulation gives zero."), ...sent }),

  async plan({ tokenId: id }, context) {
    const { cell } = context;
    await requirePoster(context, id);
    const [tender] = await Promise.all([tenderOf(cell, id), cell.follower.current()]);
    const [stake] = await stakesOf(cell.store, [cell.address], id);
    if (stake === undefined) throw new FogaError(`This cell has no funds in tender ${id}.`);

    const now = tender.block.timestamp;
    const mustCancel = !hasEnded(tender, now);
    if (mustCancel && !(isSpent(tender, now) && tender.updateAuthority === cell.address)) {
      throw new Refusal("input", forNow(`Tender ${id} has not ended. Its publisher can end it with tender_cancel.`));
    }
    if (tender.pending > 0n) {
      throw new Refusal("input", forNow(`Tender ${id} has pending work, which must be ruled on or released first.`));
    }
    return { terms: { tokenId: id, mustCancel }, effects: { ...due(context), kind: "derisk" } };
  },

  flow: (terms, { by, cell }) => reclaimTender(by, cell.world, terms),
  conclude: async (_, done) => ({ reclaimedWei: done.outcome, ...sentBy(done) }),
  preview: (_, { jobId }) => ({ reclaimedWei: 0n, ...unsent(jobId) }),
});
