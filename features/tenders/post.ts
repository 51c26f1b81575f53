import { type Hex, zeroAddress, zeroHash } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { fundTender, postTender, type TenderOffer, taskOf } from "../../core/flows/post-tender.ts";
import { WEEK } from "../../core/time.ts";
import { paying, resolveMoney } from "../../node/assets.ts";
import { write } from "../../node/capability.ts";
import { as, hash, integer, wei } from "../../node/fields.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { tenderOf, tokenId } from "./common.ts";
import { effectsOf, notePoster, offerOf, payment, seconds, taskFields, tokenFor } from "./offer.ts";

type Offer = TenderOffer & { acceptance: { answerHash: Hex }; submitBy: bigint };

export const tenderMint = write({
  name: "tender_mint",
  title: "Post a tender",
  description:
    "Offers a reward to whoever runs a skill on an input and gets the answer with this hash. It mints, commits and " +
    "funds in one transaction. The same request never mints twice: give a new jobId for another. Built with `as`, " +
    "it gives the mint alone; once that is mined, build tender_fund with its id and commit: true.",
  ercs: [8414, 8444],
  visibility: "caller",
  input: z.strictObject({
    ...taskFields,
    answerHash: hash.refine((value) => value !== zeroHash, "must not be zero").describe("The right answer's SHA-256."),
    rewardWei: payment,
    submitIn: seconds.describe("Seconds from now in which work can be submitted."),
    settleIn: seconds.describe("Seconds from now in which it can be settled; no fewer than submitIn."),
    judgmentWindowSeconds: seconds.default(Number(WEEK)).describe("How long an unsettled submission holds the reward."),
    fundAndCommit: z.boolean().default(true).describe("If false, tender_fund does both later."),
    form: z
      .enum(["package", "original"])
      .default("package")
      .describe("With original, the task is hashed so that cells of the original FOGA can take it too."),
    as,
  }),
  output: z.object({
    tokenId: integer,
    taskHash: hash,
    answerHash: hash,
    rewardWei: wei,
    submitBy: integer,
    settleBy: integer,
    recordId: hash.nullable(),
    ...sent,
  }),

  // The deadlines are fixed here and stored with the job. The request names only spans, so time does not change its id.
  async plan(request, { cell }) {
    const { answerHash, submitIn, settleIn } = request;
    if (settleIn < submitIn)
      throw new FogaError(`settleIn (${settleIn}) must not be less than submitIn (${submitIn}).`);

    const { now, ...offered } = await offerOf(cell, { ...request, reward: request.rewardWei });
    const terms: Offer = {
      ...offered,
      acceptance: { answerHash },
      submitBy: now + BigInt(submitIn),
      settleBy: now + BigInt(settleIn),
      judgmentWindow: BigInt(request.judgmentWindowSeconds),
      form: request.form,
      isDraft: !request.fundAndCommit,
    };
    return { terms, effects: effectsOf(terms) };
  },

  flow: (offer: Offer, { by, cell }) => postTender(by, cell.world, offer),

  async conclude(offer, done) {
    const { tokenId: id, taskHash, recordId } = done.outcome;
    await notePoster(done, id);
    return { tokenId: id, taskHash, ...publicTerms(offer), recordId, ...sentBy(done) };
  },

  preview: (offer, { jobId, cell }) => ({
    tokenId: 0n,
    taskHash: taskOf(cell.world, offer).taskHash,
    ...publicTerms(offer),
    recordId: offer.record ? zeroHash : null,
    ...unsent(jobId),
  }),
});

const publicTerms = ({ acceptance: { answerHash }, reward, submitBy, settleBy }: Offer) => ({
  answerHash,
  rewardWei: reward,
  submitBy,
  settleBy,
});

export const tenderFund = write({
  name: "tender_fund",
  title: "Fund a tender",
  description:
    "Pays into a tender's escrow. The same request never pays twice: give a new jobId to pay again. " +
    "For a tender that was minted without its funds, set commit too, or nobody can take it.",
  ercs: [8414],
  visibility: "caller",
  input: z.strictObject({
    tokenId,
    amountWei: payment,
    commit: z.boolean().default(false).describe("First freeze the task and commit to its answer, as its publisher."),
    as,
  }),
  output: z.object({ escrowWei: wei.describe("What the vault then holds."), ...sent }),

  async plan({ tokenId: id, amountWei, commit, as: payer }, { cell }) {
    const { terms, escrow, completions, frozen, hashlock, task } = await tenderOf(cell, id);
    const { asset, amount } = await resolveMoney(cell, amountWei);
    if (terms.asset !== asset.address) {
      const paidIn = terms.asset === zeroAddress ? "ether" : `the token ${terms.asset}`;
      throw new FogaError(`Tender ${id} is paid in ${paidIn}, not in ${asset.name}.`);
    }
    if (completions > 0n && completions === terms.maxCompletions) {
      throw new FogaError(`Tender ${id} has paid all its completions, so nobody could earn more from it.`);
    }

    const mustCommit = commit && hashlock?.answerHash === null;
    const answerHash = mustCommit ? task?.acceptance.answerHash : undefined;
    if (mustCommit && answerHash === undefined)
      throw new FogaError(`The task of tender ${id} names no answer to commit to.`);

    const token = await tokenFor(cell, asset, payer);
    const funding = { tokenId: id, amount, asset: token, answerHash, freeze: commit && !frozen };
    return { terms: { funding, escrow }, effects: paying(asset.address, amount) };
  },

  flow: ({ funding }, { by, cell }) => fundTender(by, cell.world, funding),
  conclude: async (_, done) => ({ escrowWei: done.outcome.escrow, ...sentBy(done) }),
  preview: ({ funding, escrow }, { jobId }) => ({ escrowWei: escrow + funding.amount, ...unsent(jobId) }),
});
