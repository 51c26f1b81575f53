import { z } from "zod";
import { releaseSubmission } from "../../core/flows/judge-tender.ts";
import { write } from "../../node/capability.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { stakesOf } from "../market/queries.ts";
import { requireSubmission } from "../market/view.ts";
import { submissionId, tokenId } from "./common.ts";

export const tenderRelease = write({
  name: "tender_release",
  title: "Release an expired submission",
  description:
    "Frees the reward that a submission to a hashlock or another verifier has held, unproven, for its whole window. " +
    "A running node does this by itself, for its own work and its own tenders.",
  ercs: [8414],
  visibility: "operator",
  input: z.strictObject({ tokenId, submissionId }),
  output: z.object(sent),

  async plan({ tokenId: id, submissionId: number }, { cell }) {
    const { submission } = await requireSubmission(cell, id, number);
    const isDue = submission.fulfiller === cell.address || (await stakesOf(cell.store, [cell.address], id)).length > 0;
    return { terms: { tokenId: id, submissionId: number }, effects: { isDue } };
  },

  flow: (terms, { by, cell }) => releaseSubmission(by, cell.world, terms),
  conclude: async (_, done) => sentBy(done),
  preview: (_, { jobId }) => unsent(jobId),
});
