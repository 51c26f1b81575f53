import type { Actor } from "../chain/actor.ts";
import type { TendersContracts } from "../standards/tenders/contracts.ts";
import type { Flow } from "./flow.ts";

type Market = { tenders: TendersContracts };

export type SubmissionRef = { tokenId: bigint; submissionId: bigint };

/** Pays for a submission, as the tender's judge. */
export function* acceptSubmission(by: Actor, { tenders: { token } }: Market, ref: SubmissionRef): Flow<void> {
  yield { by, calls: { accept: token.call("acceptFulfillment", [ref.tokenId, ref.submissionId]) } };
}

/** Turns a submission down, as the tender's judge and inside its window. */
export function* rejectSubmission(by: Actor, { tenders: { token } }: Market, ref: SubmissionRef): Flow<void> {
  yield { by, calls: { reject: token.call("rejectFulfillment", [ref.tokenId, ref.submissionId]) } };
}

/** Frees the reward that a submission to a verifier has held, unproven, for its whole window. Anyone may. */
export function* releaseSubmission(by: Actor, { tenders: { token } }: Market, ref: SubmissionRef): Flow<void> {
  yield { by, calls: { release: token.call("releaseExpired", [ref.tokenId, ref.submissionId]) } };
}

/** Lets no more work in. What is pending is still to be judged. */
export function* cancelTender(by: Actor, { tenders: { token } }: Market, tokenId: bigint): Flow<void> {
  yield { by, calls: { cancel: token.call("cancelTask", [tokenId]) } };
}

/** Takes back what a funder paid in and nobody earned, and gives the amount. */
export function* reclaimTender(
  by: Actor,
  { tenders: { token } }: Market,
  { tokenId, mustCancel }: { tokenId: bigint; mustCancel: boolean },
): Flow<bigint> {
  const calls = {
    ...(mustCancel && { cancel: token.call("cancelTask", [tokenId]) }),
    reclaim: token.call("reclaimEscrow", [tokenId]),
  };
  return token.event("EscrowReclaimed", yield { by, calls }).amount;
}
