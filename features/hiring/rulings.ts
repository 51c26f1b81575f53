import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { acceptSubmission, rejectSubmission, type SubmissionRef } from "../../core/flows/judge-tender.ts";
import { type Context, write } from "../../node/capability.ts";
import type { Effects } from "../../node/gate.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { deadlineOf } from "../market/tender.ts";
import { requireSubmission } from "../market/view.ts";
import { submissionId, tokenId } from "../tenders/common.ts";
import { isOwn } from "../tenders/judging.ts";
import { requirePoster } from "../tenders/offer.ts";

/** No budget holds up a ruling or a refund. A model reads strangers' words, so from it they count as spending. */
export const due = ({ caller }: Context): Effects => ({ isDue: caller.entrance !== "runner" });

async function pendingBefore(context: Context, ref: SubmissionRef) {
  const { cell } = context;
  const name = `Submission ${ref.submissionId} to tender ${ref.tokenId}`;
  await requirePoster(context, ref.tokenId);

  const { tender, submission, head } = await requireSubmission(cell, ref.tokenId, ref.submissionId);
  if (tender.acceptanceAuthority !== cell.address) {
    throw new FogaError(`${name} is for ${tender.acceptanceAuthority} to judge, and not for this cell.`);
  }
  if (submission.status !== "Pending") throw new FogaError(`${name} is already ${submission.status}.`);
  return { name, tender, submission, now: head.timestamp };
}

const ruling = {
  ercs: [8414],
  visibility: "caller",
  input: z.strictObject({ tokenId, submissionId }),
} as const;

export const submissionAccept = write({
  ...ruling,
  name: "submission_accept",
  title: "Accept a submission",
  description:
    "Pays a pending submission its reward, as the tender's judge. It cannot be undone, and runs no check: call " +
    "submission_fetch or submission_check first.",
  output: z.object({ status: z.literal("Accepted"), ...sent }),

  async plan({ tokenId: id, submissionId: number }, context) {
    const terms = { tokenId: id, submissionId: number };
    const { name, submission } = await pendingBefore(context, terms);
    if (isOwn(context.cell, submission.fulfiller)) {
      throw new FogaError(`${name} is this cell's own, and nobody accepts their own work.`);
    }
    return { terms, effects: { ...due(context), isConcession: true } };
  },

  flow: (terms, { by, cell }) => acceptSubmission(by, cell.world, terms),
  conclude: async (_, done) => ({ status: "Accepted" as const, ...sentBy(done) }),
  preview: (_, { jobId }) => ({ status: "Accepted" as const, ...unsent(jobId) }),
});

export const submissionReject = write({
  ...ruling,
  name: "submission_reject",
  title: "Reject a submission",
  description:
    "Turns a pending submission down, as the tender's judge, which opens the tender to others. It works only until " +
    "the deadline in submission_list, and also while the cell is suspended or out of budget.",
  output: z.object({ status: z.literal("Rejected"), ...sent }),

  async plan({ tokenId: id, submissionId: number }, context) {
    const terms = { tokenId: id, submissionId: number };
    const { name, tender, submission, now } = await pendingBefore(context, terms);
    const late = now - deadlineOf(submission, tender);
    if (late > 0n) throw new FogaError(`${name} can no longer be rejected: its window closed ${late} s ago.`);
    return { terms, effects: { ...due(context), kind: "derisk" } };
  },

  flow: (terms, { by, cell }) => rejectSubmission(by, cell.world, terms),
  conclude: async (_, done) => ({ status: "Rejected" as const, ...sentBy(done) }),
  preview: (_, { jobId }) => ({ status: "Rejected" as const, ...unsent(jobId) }),
});
