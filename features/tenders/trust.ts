import type { Address } from "viem";
import { sum } from "../../core/amounts.ts";
import { ETHER } from "../../core/cell/caps.ts";
import { quote } from "../../core/formats/quote.ts";
import { resultHashOf } from "../../core/standards/tenders/hashlock.ts";
import type { Tender } from "../../core/standards/tenders/tender.ts";
import type { CellStore } from "../../core/store/store.ts";
import { inUnits, toSmallest, type Unit } from "../../core/tokens/amounts.ts";
import { assetAt } from "../../node/assets.ts";
import type { Context } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { type Effects, forNow, type Objection } from "../../node/gate.ts";
import { findTender, hasSubmitted, ownWork } from "../market/queries.ts";
import { tenderOfCommitment } from "./common.ts";
import { isOwn, judgingOf } from "./judging.ts";

// A judge can read the work and then reject it. These bound what that can cost a worker.

export type RiskLimit = { amount: bigint; unit: Unit; setting: string };

const FLOORS_AT_RISK = 100n;
/** How long a rejection counts against its judge, in seconds. */
const GRUDGE = 604_800n;

export function distrust(cell: Cell, { acceptanceAuthority: judge, hashlock, terms }: Tender): Objection | undefined {
  const { acceptance, maxJudgmentWindowSeconds: longest } = cell.config.policy.tenders;
  if (isOwn(cell, judge)) return `The work would be accepted by ${judge}, and nobody accepts their own work.`;
  if (!acceptance.includes(judge) && !acceptance.includes(hashlock ? "hashlock" : "anyone")) {
    return `The work would be accepted by ${hashlock ? "a hashlock" : judge}, which is not in policy.tenders.acceptance.`;
  }
  if (hashlock || terms.judgmentWindow <= longest) return undefined;
  return `Its judge may stay silent for ${terms.judgmentWindow} s, and maxJudgmentWindowSeconds is ${longest}.`;
}

/** Why a judge would have nothing to accept. */
export async function unfitWork(
  { cell, catalog }: Context,
  { tokenId, task }: Tender,
  submission: Effects["submission"],
): Promise<Objection | undefined> {
  if (submission === undefined && (await hasSubmitted(cell.store, cell.address, tokenId))) {
    return `The cell has already handed in its work on tender ${tokenId}, and another run would only repeat it.`;
  }
  if (task?.acceptance.profile === undefined) return undefined;

  const judging = judgingOf(catalog, task);
  if (judging === undefined)
    return `The task is judged by ${quote(task.acceptance.profile)}, which this node does not know.`;
  if (submission === undefined) return undefined;

  const { answer, resultHash, isLinked } = submission;
  if (answer === undefined) {
    return isLinked
      ? undefined
      : "No run of this cell has this resultHash, so its judge would get nothing. Call skill_run first.";
  }
  if (resultHashOf(answer, cell.address) !== resultHash)
    return "resultHash does not cover the cell's address. Give the one from skill_run.";
  if (!judging.isOpenToWorkers) return undefined;

  const { verdict, reason } = await judging.judge({ task, answer, fulfiller: cell.address }, cell);
  return verdict === "pass" ? undefined : `The judge would reject this answer. ${reason}`;
}

/** Undefined for an asset that the cell does not work for. */
export async function riskLimitIn(cell: Cell, paidIn: Address): Promise<RiskLimit | undefined> {
  const { tenders, tokens } = cell.config.policy;
  const unit = await assetAt(cell, paidIn);
  if (unit?.minReward === undefined) return undefined;

  const usual = unit.minReward * FLOORS_AT_RISK;
  if (paidIn === ETHER) return { unit, setting: "maxRiskWei", amount: tenders.maxRiskWei ?? usual };
  const typed = tokens[unit.name]?.maxRisk;
  return { unit, setting: "maxRisk", amount: typed === undefined ? usual : toSmallest(typed, unit) };
}

/** Addresses cost nothing to make, so the judges whom the file does not name count as one. */
export async function excessRisk(cell: Cell, store: CellStore, tender: Tender, limit: RiskLimit) {
  const { acceptanceAuthority: judge, terms, block } = tender;
  const { acceptance } = cell.config.policy.tenders;
  const isNamed = acceptance.includes(judge);
  const isSame = (other: Address) =>
    isNamed ? other === judge : !acceptance.includes(other) && other !== cell.world.tenders.hashlock.address;

  const unpaid = await unpaidWork(cell, store, block.timestamp - GRUDGE);
  const atRisk = sum(
    unpaid.filter((work) => work.asset === terms.asset && isSame(work.judge)).map(({ reward }) => reward),
  );
  if (atRisk + terms.rewardPerCompletion <= limit.amount) return undefined;

  const [asked, already, most] = [terms.rewardPerCompletion, atRisk, limit.amount].map((each) =>
    inUnits(each, limit.unit),
  );
  const reason =
    `This puts ${asked} at risk with ${isNamed ? judge : "judges whom the cell does not know"}, beside ${already} ` +
    `that is pending or was rejected this week. ${limit.setting} allows ${most}.`;
  return terms.rewardPerCompletion <= limit.amount ? forNow(reason) : reason;
}

/** Work that is on its way to the chain, that waits there, or that was handed in since a time and rejected. */
async function unpaidWork({ address }: Cell, store: CellStore, since: bigint) {
  const rejected = (await ownWork(store, address, "Rejected")).filter(({ submittedAt }) => submittedAt >= since);
  const pending = await ownWork(store, address, "Pending");
  const underWay = (await store.jobs.reserves())
    .flatMap(({ commitment }) => tenderOfCommitment(commitment) ?? [])
    .filter((id) => !pending.some(({ tokenId }) => tokenId === id))
    .map((tokenId) => ({ tokenId, judge: undefined }));

  const unpaid = [];
  for (const { tokenId, judge } of [...rejected, ...pending, ...underWay]) {
    const tender = await findTender(store, tokenId);
    if (tender === undefined) continue;
    const { asset, rewardPerCompletion: reward } = tender.terms;
    unpaid.push({ judge: judge ?? tender.acceptanceAuthority, asset, reward });
  }
  return unpaid;
}
