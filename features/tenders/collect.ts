import { type Hex, stringToHex } from "viem";
import { z } from "zod";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { settleSubmission, withdrawCredit } from "../../core/flows/fulfil-tender.ts";
import { readSubmission } from "../../core/standards/tenders/tender.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { wei } from "../../node/fields.ts";
import { type Effects, forNow, Refusal } from "../../node/gate.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { findRun } from "../skills/runs.ts";
import { completionsOf, existing, submissionId, tokenId } from "./common.ts";

/** As much as a skill may answer. */
const MAX_PROOF_BYTES = 1_048_576;

type Terms = { tokenId: bigint; submissionId: bigint; proof?: Hex; reward: bigint };

export const tenderSettle = write({
  name: "tender_settle",
  title: "Settle a pending submission",
  description:
    "Gets one of the cell's Pending submissions paid: by proving it to its verifier, or by claiming it once its " +
    "judge's time is up. It is not needed after a tender_submit whose status was Accepted.",
  ercs: [8414],
  visibility: "caller",
  input: z.strictObject({
    tokenId,
    submissionId,
    answer: z.string().max(MAX_PROOF_BYTES).optional().describe("A hashlock's answer. By default, the stored run's."),
    proof: z
      .string()
      .max(2 + 2 * MAX_PROOF_BYTES)
      .regex(/^0x([0-9a-fA-F]{2})*$/, "must be 0x and whole bytes in hexadecimal")
      .optional()
      .describe("Bytes for the verifier, in place of an answer."),
  }),
  output: z.object({
    status: z.literal("Accepted"),
    paidWei: wei.describe("What this settlement paid the cell."),
    creditWei: wei.describe("Earned but not delivered. credit_withdraw fetches it."),
    ...sent,
  }),

  async plan({ tokenId: id, submissionId, answer, proof }, { cell }): Promise<{ terms: Terms; effects: Effects }> {
    if (answer !== undefined && proof !== undefined) throw new FogaError("Give answer or proof, not both.");
    const [{ rewardPerCompletion: reward, settleBy, judgmentWindow }, { timestamp }] = await Promise.all([
      existing(id, cell.world.tenders.token.read("tenderTermsOf", [id])),
      cell.world.reader.block(),
    ]);
    const { machineSettled, submittedAt, resultHash } = await ownPending(cell, id, submissionId);
    const terms = { tokenId: id, submissionId, reward };

    if (!machineSettled) {
      const left = submittedAt + judgmentWindow - timestamp;
      if (left < 0n) return { terms, effects: { isDue: true, kind: "derisk" } };
      throw new Refusal("input", forNow(`Its judge has ${left} s left to rule. After that the reward can be claimed.`));
    }
    if (settleBy !== 0n && timestamp > settleBy) throw new FogaError(`The time to settle tender ${id} is over.`);

    const given = answer === undefined ? (proof as Hex | undefined) : stringToHex(answer);
    if (given !== undefined) return { terms: { ...terms, proof: given }, effects: { isDue: true } };

    const run = await findRun(cell.store, { resultHash });
    if (run === undefined)
      throw new FogaError("No stored run has this submission's answer.", { next: "Give answer or proof." });
    return { terms: { ...terms, proof: stringToHex(run.answer) }, effects: { isDue: true, hasSecret: true } };
  },

  flow: (terms: Terms, { by, cell }) => settleSubmission(by, cell.world, terms),

  async conclude(_, done) {
    const { reward, credit } = done.outcome;
    return { status: "Accepted" as const, paidWei: reward - credit, creditWei: credit, ...sentBy(done) };
  },

  preview: ({ reward }, { jobId }) => ({
    status: "Accepted" as const,
    paidWei: reward,
    creditWei: 0n,
    ...unsent(jobId),
  }),
});

async function ownPending({ world, address }: Cell, id: bigint, submissionId: bigint) {
  const submission = await unlessReverted(readSubmission(world.tenders, id, submissionId));
  if (submission?.fulfiller !== address)
    throw new FogaError(`This cell has no submission ${submissionId} to tender ${id}.`);
  if (submission.status !== "Pending") {
    throw new FogaError(
      `Submission ${submissionId} to tender ${id} is already ${submission.status}. Nothing is left to settle.`,
    );
  }
  return submission;
}

export const creditWithdraw = write({
  name: "credit_withdraw",
  title: "Withdraw a credit",
  description: "Fetches a reward that a tender could not deliver. Use it when a settlement's creditWei is above zero.",
  ercs: [8414],
  visibility: "caller",
  input: z.strictObject({ tokenId }),
  output: z.object({ withdrawnWei: wei, ...sent }),

  // Only a further completion can leave a further credit.
  jobIdOf: async (input, { cell }) => `credit:${input.tokenId}:c${await completionsOf(cell, input.tokenId)}`,

  async plan({ tokenId: id }, { cell }) {
    const credit = await existing(id, cell.world.tenders.token.read("creditOf", [id, cell.address]));
    if (credit === 0n) throw new FogaError(`This cell has no credit in tender ${id}.`);
    return { terms: { id, credit }, effects: { isDue: true, kind: "derisk" } };
  },

  flow: ({ id }, { by, cell }) => withdrawCredit(by, cell.world, id),
  conclude: async (_, done) => ({ withdrawnWei: done.outcome, ...sentBy(done) }),
  preview: ({ credit }, { jobId }) => ({ withdrawnWei: credit, ...unsent(jobId) }),
});
