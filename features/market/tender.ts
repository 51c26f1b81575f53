import type { Address, Hex } from "viem";
import type { NameIn } from "../../core/formats/enumeration.ts";
import type { SubmissionStatus } from "../../core/standards/tenders/contracts.ts";
import type { Tender } from "../../core/standards/tenders/tender.ts";

/** A tender as its events tell it. Ether sent straight to its vault leaves no event, so `escrow` can be too low. */
export type IndexedTender = {
  tokenId: bigint;
  minted: { block: bigint; logIndex: number; transactionHash: Hex };
  owner: Address;
  updateAuthority: Address;
  acceptanceAuthority: Address;
  terms: Tender["terms"];
  tdHash: Hex;
  taskHash: Hex;
  version: bigint;
  /** The task in its URI, with the hashes that the token must have for it to count. */
  inline: { skill: string; digest: Hex; rootHash: Hex } | null;
  cancelled: boolean;
  /** All that the vault holds, and the part of it that is owed to fulfillers. */
  escrow: bigint;
  credited: bigint;
  pending: bigint;
  completions: bigint;
  submissionCount: bigint;
};

export type IndexedSubmission = {
  tokenId: bigint;
  id: bigint;
  fulfiller: Address;
  resultHash: Hex;
  submittedAt: bigint;
  machineSettled: boolean;
  /** The tender's acceptance authority when the work was handed in. */
  judge: Address;
  status: NameIn<typeof SubmissionStatus>;
};

/** The last second at which a submission can be rejected. After it, a judged one can be claimed. */
export const deadlineOf = ({ submittedAt }: Pick<IndexedSubmission, "submittedAt">, { terms }: Pick<Tender, "terms">) =>
  submittedAt + terms.judgmentWindow;

const NO_DEADLINE = BigInt(Number.MAX_SAFE_INTEGER);

/** The last second at which work can be submitted, or zero. A pending submission holds a slot and a reward. */
export function openUntil({ terms, cancelled, escrow, credited, pending, completions }: IndexedTender): bigint {
  const hasSlot = terms.maxCompletions === 0n || completions + pending < terms.maxCompletions;
  const hasReward = escrow - credited >= (pending + 1n) * terms.rewardPerCompletion;
  if (cancelled || !hasSlot || !hasReward) return 0n;

  const deadline = terms.submitBy || terms.settleBy;
  return deadline === 0n || deadline > NO_DEADLINE ? NO_DEADLINE : deadline;
}
