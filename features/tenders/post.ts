import { type Hex, zeroAddress, zeroHash } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { fundTender, postTender, type TenderOffer, taskOf } from "../../core/flows/post-tender.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { amount, hash, integer, jsonObject, wei } from "../../node/fields.ts";
import { as, sent, sentBy, tenderOf, tokenId, unsent } from "./common.ts";

const WEEK = 604_800;
const YEAR = 31_536_000;
/** The task is stored in base64 as a contract's code, which holds 24 KiB. */
const MAX_INPUT_BYTES = 12_288;

const seconds = z.int().positive().max(YEAR);
const text = (length: number) => z.string().trim().min(1).max(length);
const someEther = amount.refine((value) => value > 0n, "must be more than zero");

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
    skill: text(128).describe("The name of the skill to run."),
    packageHash: hash.describe("The skill's package, as skill_list gives it."),
    input: jsonObject(MAX_INPUT_BYTES).describe("The skill's input. It is public."),
    answerHash: hash.refine((value) => value !== zeroHash, "must not be zero").describe("The right answer's SHA-256."),
    rewardWei: someEther.describe('In wei, or with a unit: "0.001 ETH".'),
    submitIn: seconds.describe("Seconds from now in which work can be submitted."),
    settleIn: seconds.describe("Seconds from now in which it can be settled; no fewer than submitIn."),
    judgmentWindowSeconds: seconds.default(WEEK).describe("How long an unsettled submission holds the reward."),
    title: text(200).optional().describe("The name of its record."),
    deliverable: text(1000).optional().describe("What is wanted, in words."),
    fundAndCommit: z.boolean().default(true).describe("If false, tender_fund does both later."),
    record: z.boolean().default(false).describe("Also lists it in the ERC-8444 registry, which costs more gas."),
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
    const { skill, packageHash, input, deliverable, answerHash, rewardWei, submitIn, settleIn } = request;
    if (settleIn < submitIn)
      throw new FogaError(`settleIn (${settleIn}) must not be less than submitIn (${submitIn}).`);

    const now = await timeOnChain(cell);
    const terms: Offer = {
      task: { skill, packageHash, input, deliverable },
      acceptance: { answerHash },
      reward: rewardWei,
      submitBy: now + BigInt(submitIn),
      settleBy: now + BigInt(settleIn),
      judgmentWindow: BigInt(request.judgmentWindowSeconds),
      isDraft: !request.fundAndCommit,
      record: request.record ? { name: request.title ?? `Run ${skill}`, description: deliverable } : undefined,
    };
    return { terms, effects: { value: terms.isDraft ? 0n : rewardWei } };
  },

  flow: (offer: Offer, { by, cell }) => postTender(by, cell.world, offer),

  async conclude(offer, done) {
    const { tokenId: id, taskHash, recordId } = done.outcome;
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

/** An idle development chain's last block can be hours old, and deadlines counted from it already past. */
async function timeOnChain({ chain }: Cell): Promise<bigint> {
  const tag = chain.isDevelopment ? "pending" : "latest";
  return BigInt((await chain.request<{ timestamp: Hex }>("eth_getBlockByNumber", tag, false)).timestamp);
}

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
    "Pays ether into a tender's escrow. The same request never pays twice: give a new jobId to pay again. " +
    "For a tender that was minted without its funds, set commit too, or nobody can take it.",
  ercs: [8414],
  visibility: "caller",
  input: z.strictObject({
    tokenId,
    amountWei: someEther.describe('In wei, or with a unit: "0.001 ETH".'),
    commit: z.boolean().default(false).describe("First freeze the task and commit to its answer, as its publisher."),
    as,
  }),
  output: z.object({ escrowWei: wei.describe("What the vault then holds."), ...sent }),

  async plan({ tokenId: id, amountWei, commit }, { cell }) {
    const { terms, escrow, completions, frozen, hashlock, task } = await tenderOf(cell, id);
    if (terms.asset !== zeroAddress)
      throw new FogaError(`Tender ${id} is paid in the token ${terms.asset}, not in ether.`);
    if (completions > 0n && completions === terms.maxCompletions) {
      throw new FogaError(`Tender ${id} has paid all its completions, so nobody could earn more from it.`);
    }

    const mustCommit = commit && hashlock?.answerHash === null;
    const answerHash = mustCommit ? task?.acceptance.answerHash : undefined;
    if (mustCommit && answerHash === undefined)
      throw new FogaError(`The task of tender ${id} names no answer to commit to.`);

    const funding = { tokenId: id, amount: amountWei, answerHash, freeze: commit && !frozen };
    return { terms: { funding, escrow }, effects: { value: amountWei } };
  },

  flow: ({ funding }, { by, cell }) => fundTender(by, cell.world, funding),
  conclude: async (_, done) => ({ escrowWei: done.outcome.escrow, ...sentBy(done) }),
  preview: ({ funding, escrow }, { jobId }) => ({ escrowWei: escrow + funding.amount, ...unsent(jobId) }),
});
