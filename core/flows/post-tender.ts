import { type Address, erc20Abi, type Hex, zeroAddress } from "viem";
import type { Actor } from "../chain/actor.ts";
import { type Calls, type Result, resultOf } from "../chain/call.ts";
import { Contract } from "../chain/contract.ts";
import { FogaError } from "../errors.ts";
import type { Json } from "../formats/json.ts";
import { recordIdOf } from "../standards/discovery/anchors.ts";
import type { DiscoveryContracts } from "../standards/discovery/contracts.ts";
import { taskDescriptor } from "../standards/discovery/descriptors.ts";
import { registerRecord } from "../standards/discovery/records.ts";
import type { TendersContracts } from "../standards/tenders/contracts.ts";
import { HASHLOCK_PROFILE } from "../standards/tenders/hashlock.ts";
import { inlineTask, originalCommitment, type TaskDocument } from "../standards/tenders/task-document.ts";
import { WEEK, YEAR } from "../time.ts";
import type { Flow } from "./flow.ts";

export type TenderOffer = {
  task: { skill: string; packageHash: Hex; input: Json; deliverable?: string };
  /**
   * Who accepts the work: the hashlock verifier, given the SHA-256 of the answer, or a judge (one party, or a
   * collective behind a contract). A judge who lets `judgmentWindow` pass has accepted, whatever was handed in.
   * `profile` names the way in which the judge decides, and `criteria` are what it decides by.
   */
  acceptance: { answerHash: Hex } | { judge: Address; collective?: boolean; profile?: string; criteria?: Json };
  /** For each completion, in the asset's smallest unit. The tender is funded for all of them. */
  reward: bigint;
  /** One unless given. The first settlement makes a hashlock's answer public, and anyone can then take the rest. */
  completions?: bigint;
  /** The ERC-20 that pays, where it is not ether. A bare key gives the `allowance` that the task token now has from it. */
  token?: { address: Address; symbol: string; decimals: number; allowance?: bigint };
  /** Unix seconds. `submitBy` is `settleBy` unless given. After `settleBy` the funds can be reclaimed. */
  submitBy?: bigint;
  settleBy: bigint;
  /** In seconds; a week unless given. */
  judgmentWindow?: bigint;
  /** What the token commits to: the task's package unless given, or its document as the original FOGA does. */
  form?: "package" | "original";
  /** Leaves the answer uncommitted and the vault empty, for `fundTender`. */
  isDraft?: boolean;
  /** With this the tender also gets an ERC-8444 record, by which workers find it. */
  record?: { name: string; description?: string; domain?: string };
};

type PostedTender = { tokenId: bigint; task: TaskDocument; tdHash: Hex; taskHash: Hex; recordId: Hex | null };

/**
 * Mints a tender, freezes its task, commits to the answer, funds it and records it. Through a cell that is one
 * transaction. A bare key sends them in that order, so that no worker ever sees money on a task that can still change.
 *
 * @example
 * const { tokenId } = await runFlow("T3.B", postTender(B, world, { task, acceptance: { answerHash }, reward, settleBy }));
 */
export function* postTender(
  by: Actor,
  { chainId, tenders, discovery }: { chainId: number; tenders: TendersContracts; discovery: DiscoveryContracts },
  offer: TenderOffer,
): Flow<PostedTender> {
  const { token } = tenders;
  const terms = termsOf(offer);
  const { authority, acceptance, task, tdHash, taskHash, uri } = taskOf({ tenders }, offer);

  const mint = token.call("mintTask", [by.address, by.address, authority, tdHash, taskHash, uri, terms]);
  const tokenId = resultOf(mint, "uint", (landed) => token.event("TaskUpdated", landed).tokenId);

  const funding = {
    amount: offer.reward * terms.maxCompletions,
    asset: offer.token,
    answerHash: acceptance.answerHash,
  };
  const calls: Calls = {
    mint,
    freeze: token.call("freezeTask", [tokenId]),
    ...(offer.isDraft ? {} : fundingCalls(tenders, tokenId, funding)),
  };
  if (offer.record) {
    const descriptor = taskDescriptor({
      ...offer,
      ...offer.record,
      ...terms,
      chainId,
      taskHash,
      completions: terms.maxCompletions,
      acceptance: { mode: acceptance.mode, authority },
    });
    calls.record = registerRecord(discovery, { target: token.address, id: tokenId }, descriptor);
  }

  const id = tokenId.readFrom(yield { by, calls });
  const recordId = offer.record ? recordIdOf(chainId, { target: token.address, id }) : null;
  return { tokenId: id, task, tdHash, taskHash, recordId };
}

/** The task that an offer comes to, and the authority that will accept work on it. */
export function taskOf({ tenders }: { tenders: TendersContracts }, offer: TenderOffer) {
  const { authority, acceptance } = acceptanceOf(offer, tenders.hashlock.address);
  const inline = inlineTask({ ...offer.task, acceptance });
  return { ...inline, ...(offer.form === "original" && originalCommitment(inline.task)), authority, acceptance };
}

type Funding = {
  amount: bigint;
  asset?: { address: Address; allowance?: bigint };
  /** Committed to first, which only the task's update authority can do. */
  answerHash?: Hex;
};

/** Pays into a tender that exists, and gives what its vault then holds. With `freeze`, its task is frozen first. */
export function* fundTender(
  by: Actor,
  { tenders }: { tenders: TendersContracts },
  { tokenId, freeze, ...funding }: Funding & { tokenId: bigint; freeze?: boolean },
): Flow<{ escrow: bigint }> {
  const { token } = tenders;
  const calls = {
    ...(freeze && { freeze: token.call("freezeTask", [tokenId]) }),
    ...fundingCalls(tenders, tokenId, funding),
  };
  return { escrow: token.event("TenderFunded", yield { by, calls }).escrowBalance };
}

/** Tokens like USDT change an allowance only by way of zero. */
function fundingCalls(
  { token, hashlock }: TendersContracts,
  tokenId: bigint | Result<bigint>,
  { amount, asset, answerHash }: Funding,
): Calls {
  const commitment = answerHash && { commit: hashlock.call("commitAnswer", [token.address, tokenId, answerHash]) };
  if (asset === undefined) return { ...commitment, fund: token.call("fundTask", [tokenId, amount], { value: amount }) };

  const erc20 = new Contract(token.reader, erc20Abi, asset.address);
  return {
    ...commitment,
    ...(asset.allowance ? { resetAllowance: erc20.call("approve", [token.address, 0n]) } : {}),
    approve: erc20.call("approve", [token.address, amount]),
    fund: token.call("fundTask", [tokenId, amount]),
  };
}

function termsOf({
  token,
  reward,
  completions = 1n,
  settleBy,
  submitBy = settleBy,
  judgmentWindow = WEEK,
}: TenderOffer) {
  if (reward <= 0n || completions <= 0n) throw new FogaError("A tender needs a reward and at least one completion.");
  if (judgmentWindow > YEAR) {
    throw new FogaError(`A judgment window of ${judgmentWindow} seconds is over a year.`, {
      next: "Shorten it: one idle submission locks the funds for that long.",
    });
  }
  return {
    asset: token?.address ?? zeroAddress,
    rewardPerCompletion: reward,
    maxCompletions: completions,
    submitBy,
    settleBy,
    epochLength: 0n,
    maxCompletionsPerEpoch: 0n,
    judgmentWindow,
  };
}

function acceptanceOf({ acceptance }: TenderOffer, verifier: Address) {
  if ("judge" in acceptance) {
    const { judge, collective, ...judging } = acceptance;
    const mode = collective ? "collective" : "judge";
    return { authority: judge, acceptance: { mode, ...judging, answerHash: undefined } } as const;
  }
  const { answerHash } = acceptance;
  return {
    authority: verifier,
    acceptance: { mode: "verifier", profile: HASHLOCK_PROFILE, verifier, answerHash },
  } as const;
}
