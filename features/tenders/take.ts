import type { Hex } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import {
  resultUriOf,
  revealAnswer,
  revealInTurn,
  type Submission,
  submitResult,
  type Work,
} from "../../core/flows/fulfil-tender.ts";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { inputHashOf } from "../../core/sender/job.ts";
import { examineAcceptance } from "../../core/standards/tenders/precheck.ts";
import { readHashlock, type Tender } from "../../core/standards/tenders/tender.ts";
import { isOpen } from "../../core/store/jobs.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { hash, integer, jsonObject, wei } from "../../node/fields.ts";
import type { Effects } from "../../node/gate.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { MAX_URI_LENGTH } from "../market/changes.ts";
import { type CurrentTender, currentTender, tenderView, viewTender } from "../market/view.ts";
import { findRun } from "../skills/runs.ts";
import { commitmentTo, completionsOf, tokenId } from "./common.ts";
import { type Delivery, deliveryOf, revealsAtOnce, serve } from "./delivery.ts";
import { riskLimitIn } from "./trust.ts";

/** About the gas limit of a submission that settles. A pre-check has no answer yet that the chain could estimate. */
const TAKING_GAS = 330_000n;
const MAX_RECEIPT_BYTES = 49_152;

const submissionJobId = (id: bigint, completions: bigint) => `tender:${id}:c${completions}`;

/** It brings the index up to date, from which the book of commitments counts too. */
export async function taking(cell: Cell, id: bigint): Promise<Effects & { tender: Tender & CurrentTender }> {
  const current = await currentTender(cell, id);
  const tender = { ...current, hashlock: await readHashlock(cell.world.tenders, id, current.acceptanceAuthority) };
  const riskLimit = tender.hashlock ? undefined : await riskLimitIn(cell, tender.terms.asset);
  return { kind: "commitment", subject: commitmentTo(id), tender, task: tender.task, riskLimit };
}

export const tenderPrecheck = write({
  name: "tender_precheck",
  title: "Pre-check a tender",
  description:
    "Asks whether this cell may take a tender, before any work is done. It sends nothing. " +
    "If it passes, call skill_run with the task's skill and input and this tokenId, then tender_submit.",
  ercs: [8414, 8338, 8468],
  visibility: "public",
  input: z.strictObject({ tokenId }),
  output: z.object({
    gates: z.array(z.object({ gate: z.string(), ok: z.boolean(), reason: z.string() })),
    tender: tenderView,
    jobId: z.string().describe("The id that a submission would have."),
  }),

  jobIdOf: async (input, { cell }) => submissionJobId(input.tokenId, await completionsOf(cell, input.tokenId)),

  async plan(input, { cell }) {
    const effects = { ...(await taking(cell, input.tokenId)), gas: TAKING_GAS };
    return { terms: { ...(await viewTender(cell, effects.tender)), task: effects.tender.task }, effects };
  },

  preview: (tender, { gates, jobId }) => ({ gates, tender, jobId }),
});

type Terms = Submission & {
  reward: bigint;
  /** The stored answer that settles a hashlock. With `isAtOnce`, in the very transaction that submits it. */
  work?: Work;
  isAtOnce: boolean;
  served?: Delivery["served"];
};

export const tenderSubmit = write({
  name: "tender_submit",
  title: "Submit work to a tender",
  description:
    "Hands in the result of skill_run, after the same gates as tender_precheck. A hashlock tender is settled and " +
    "paid (status Accepted), and nothing is left to do. A judged one gets the answer, and stays Pending for its judge.",
  ercs: [8414, 8338, 8468],
  visibility: "caller",
  input: z.strictObject({
    tokenId,
    resultHash: hash.describe("As skill_run gave it for this tender."),
    runReceipt: jsonObject(MAX_RECEIPT_BYTES)
      .optional()
      .describe("Published with the result. By default, the stored run's."),
    resultURI: z
      .string()
      .max(MAX_URI_LENGTH)
      .optional()
      .describe("Published in place of a receipt, or of the node's own link to the work."),
  }),
  output: z.object({
    submissionId: integer,
    status: z.enum(["Pending", "Accepted"]),
    paidWei: wei,
    creditWei: wei.describe("Earned but not delivered. credit_withdraw fetches it."),
    ...sent,
  }),

  /** Its own settlement raises the count, so a repeat keeps the earlier id unless there is a next completion to earn. */
  async jobIdOf(input, { cell, caller }) {
    const completions = await completionsOf(cell, input.tokenId);
    const last = await cell.store.jobs.find(submissionJobId(input.tokenId, completions - 1n));
    if (last?.caller === caller.id && last.inputHash === inputHashOf(last.kind, input)) {
      const { maxCompletions } = await cell.world.tenders.token.read("tenderTermsOf", [input.tokenId]);
      if (isOpen(last) || completions === maxCompletions) return last.id;
    }
    return submissionJobId(input.tokenId, completions);
  },

  async plan({ tokenId: id, resultHash, runReceipt, resultURI }, { cell }) {
    if (runReceipt && resultURI) throw new FogaError("Give runReceipt or resultURI, not both.");
    const effects = await taking(cell, id);
    const { tender } = effects;
    const stored = await storedWork(cell, tender, resultHash);

    const isDelivered = !tender.hashlock && tender.task?.acceptance.profile !== undefined;
    if (isDelivered && runReceipt) throw new FogaError(`The judge of tender ${id} needs the work, and not a receipt.`);

    const given = resultURI ?? (runReceipt ? inlineUri(runReceipt) : undefined);
    const delivery = isDelivered && stored && !given ? await deliveryOf(cell, tender, stored.answer) : undefined;
    const resultUri = given ?? delivery?.uri ?? (stored ? resultUriOf(cell.address, cell.world, stored) : "");
    const work = tender.hashlock && stored ? { ...stored, resultUri } : undefined;
    const terms: Terms = {
      tokenId: id,
      resultHash,
      resultUri,
      reward: tender.terms.rewardPerCompletion,
      work,
      isAtOnce: revealsAtOnce(cell),
      served: delivery?.served,
    };
    const submission = { resultHash, answer: stored?.answer, isLinked: given !== undefined };
    return { terms, effects: { ...effects, submission, hasSecret: Boolean(work ?? delivery) } };
  },

  *flow({ work, isAtOnce, ...submission }: Terms, { by, cell: { world } }) {
    if (work) return yield* (isAtOnce ? revealAnswer : revealInTurn)(by, world, work);
    return { ...(yield* submitResult(by, world, submission)), reward: 0n, credit: 0n };
  },

  async conclude({ work, served }, done) {
    const { submissionId, reward, credit } = done.outcome;
    if (served) await serve(done.cell, served);
    // The index should hold a pending submission before the job gives up its place in the book of commitments.
    // If it cannot catch up, the submission stands all the same, and the next plan meets that failure itself.
    if (!work) await done.cell.follower.current().catch(() => {});
    return { submissionId, status: statusOf(work), paidWei: reward - credit, creditWei: credit, ...sentBy(done) };
  },

  preview: ({ work, reward }, { jobId }) => ({
    submissionId: 0n,
    status: statusOf(work),
    paidWei: work ? reward : 0n,
    creditWei: 0n,
    ...unsent(jobId),
  }),
});

const statusOf = (work?: Work) => (work ? ("Accepted" as const) : ("Pending" as const));

/** The run behind a submission. For a hashlock, only one whose answer the tender will accept. */
async function storedWork({ store }: Cell, tender: Tender, resultHash: Hex): Promise<Work | undefined> {
  const { tokenId: id, task, hashlock } = tender;
  if (task === null || (hashlock && !examineAcceptance(tender).ok)) return undefined;

  const run = await findRun(store, hashlock?.answerHash ? { answerHash: hashlock.answerHash } : { resultHash });
  return run && { tokenId: id, task, answer: run.answer, worker: run.worker };
}
