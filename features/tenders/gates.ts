import { type Hex, zeroAddress } from "viem";
import { inEther } from "../../core/amounts.ts";
import { unlessReverted } from "../../core/chain/revert.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import { resultHashOf } from "../../core/standards/tenders/hashlock.ts";
import { examineAcceptance, examineTerms, type Finding } from "../../core/standards/tenders/precheck.ts";
import type { Tender } from "../../core/standards/tenders/tender.ts";
import { inUnits } from "../../core/tokens/amounts.ts";
import { assetAt } from "../../node/assets.ts";
import type { Cell } from "../../node/cell.ts";
import { forNow, type Gate, type Objection } from "../../node/gate.ts";
import { distrust, excessRisk, type RiskLimit, unfitWork } from "./trust.ts";

declare module "../../node/gate.ts" {
  interface Effects {
    /** The tender that the cell would take, as the chain has it now. */
    tender?: Tender;
    /** The most that the cell would leave unpaid with that tender's judge, in its asset. */
    riskLimit?: RiskLimit;
    /** What it would hand in, with the stored answer that goes with it or the caller's own link. A pre-check has none. */
    submission?: { resultHash: Hex; answer: string | undefined; isLinked: boolean };
  }
}

/** By how much a reward must exceed the fees of earning it, on top of the margin in the gas limit. */
const MARGIN_PERCENT = 20n;

/** Is this tender worth taking, and can it still pay? */
export const policyGate: Gate = {
  name: "policy",

  async check({ effects: { tender }, likelyFees }, { cell }) {
    if (tender === undefined) return undefined;
    const { minSubmitWindowSeconds, minSettleWindowSeconds } = cell.config.policy.tenders;
    const { asset: paidIn, rewardPerCompletion: reward } = tender.terms;
    const isEther = paidIn === zeroAddress;

    const asset = await assetAt(cell, paidIn);
    if (asset?.minReward === undefined) {
      return `The tender pays in the token ${paidIn}, for which policy.tokens gives no minReward.`;
    }
    if (reward < asset.minReward) {
      const floor = `${inUnits(asset.minReward, asset)} (${isEther ? "minRewardWei" : "minReward"})`;
      return `The reward of ${inUnits(reward, asset)} is under the floor of ${floor}.`;
    }

    const timeNeeded = { toSubmit: BigInt(minSubmitWindowSeconds), toSettle: BigInt(minSettleWindowSeconds) };
    const objection = objectionIn(examineTerms(tender, timeNeeded));
    if (objection !== undefined) return objection;

    // A token has no price here, so only its floor stands for the fees.
    if (isEther && reward * 100n < likelyFees * (100n + MARGIN_PERCENT)) {
      const fees = `the fees of earning it, about ${inEther(likelyFees)}`;
      return forNow(`The reward of ${inEther(reward)} does not exceed ${fees}, by ${MARGIN_PERCENT}%.`);
    }
    return lackOfStanding(cell, tender);
  },

  /** Until the first is mined, the chain would let a second submission out that can only revert. */
  async admit({ effects: { tender, subject } }, store) {
    if (tender === undefined) return undefined;
    const isBeingTaken = (await store.jobs.reserves()).some(({ commitment }) => commitment === subject);
    return isBeingTaken ? forNow(`Another job of this cell is taking tender ${tender.tokenId}.`) : undefined;
  },
};

/** Will the work be accepted by someone whom the owner trusts, or by an answer that the cell has? */
export const verifierGate: Gate = {
  name: "verifier",

  async check({ effects: { tender, submission } }, context) {
    if (tender === undefined) return undefined;
    const { cell } = context;
    const { hashlock, tokenId } = tender;

    const objection = distrust(cell, tender) ?? objectionIn([examineAcceptance(tender)]);
    if (objection !== undefined) return objection;
    if (hashlock === null) return unfitWork(context, tender, submission);
    if (submission === undefined) return undefined;

    if (submission.answer === undefined) {
      return (
        `No run of this cell gave the answer that tender ${tokenId} commits to, so a submission could not settle. ` +
        "If its task has not been run yet, call skill_run first."
      );
    }
    const isOfAnswer = resultHashOf(submission.answer, cell.address) === submission.resultHash;
    return isOfAnswer ? undefined : "resultHash is not that of the committed answer. Give the one from skill_run.";
  },

  admit: async ({ effects: { tender, riskLimit } }, store, cell) =>
    tender && riskLimit && excessRisk(cell, store, tender, riskLimit),
};

/** A lasting failure comes before a passing one, which would only invite another try. */
function objectionIn(findings: readonly Finding[]): Objection | undefined {
  const failed = findings.filter(({ ok }) => !ok);
  const first = failed.find(({ isPassing }) => !isPassing) ?? failed[0];
  return first && { reason: first.reason, isPassing: first.isPassing ?? false };
}

async function lackOfStanding({ config, world }: Cell, { owner }: Tender): Promise<Objection | undefined> {
  const { counterpartyMinLevel: needed } = config.policy.tenders;
  if (needed === 0) return undefined;

  const { standing } = config.identity;
  if (standing === undefined)
    return `Demanders need level ${needed}, but identity.standing names no scheme to read it in.`;

  const subject = accountSubject(world.chainId, owner);
  const found = await unlessReverted(
    world.standing.registry.read("resolve", [subject, standing.schemeId, standing.issuers]),
  );
  if (found === null) return `The level of the demander ${owner} cannot be read in the scheme ${standing.schemeId}.`;

  const [level] = found;
  return level >= needed ? undefined : forNow(`The demander ${owner} has level ${level}, and needs ${needed}.`);
}
