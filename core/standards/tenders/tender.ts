import { type Address, isAddressEqual, zeroHash } from "viem";
import { SubmissionStatus, type TendersContracts } from "./contracts.ts";
import { answerKeyOf } from "./hashlock.ts";
import { committedTask } from "./task-document.ts";

/** All that a worker or a buyer should know of a tender, at one block. The token's refusal is raised if there is none. */
export async function readTender(tenders: TendersContracts, tokenId: bigint) {
  const block = await tenders.token.reader.block();
  const token = tenders.token.at(block.number);
  const id = [tokenId] as const;

  const [owner, updateAuthority, acceptanceAuthority, binding, uri, terms, frozen, cancelled] = await Promise.all([
    token.read("ownerOf", id),
    token.read("updateAuthorityOf", id),
    token.read("acceptanceAuthorityOf", id),
    token.read("taskOf", id),
    token.read("taskURI", id),
    token.read("tenderTermsOf", id),
    token.read("isTaskFrozen", id),
    token.read("isTenderCancelled", id),
  ]);
  const [escrow, pending, completions, submissionCount, hashlock, task] = await Promise.all([
    token.read("escrowBalanceOf", id),
    token.read("pendingOf", id),
    token.read("completionsOf", id),
    token.read("submissionCountOf", id),
    readHashlock({ token, hashlock: tenders.hashlock.at(block.number) }, tokenId, acceptanceAuthority),
    committedTask(uri, binding),
  ]);

  return {
    tokenId,
    block,
    owner,
    updateAuthority,
    acceptanceAuthority,
    ...binding,
    uri,
    task,
    terms,
    frozen,
    cancelled,
    escrow,
    pending,
    completions,
    submissionCount,
    hashlock,
  };
}

/** What a worker goes by. Whether the task is frozen matters only to its poster. */
export type Tender = Omit<Awaited<ReturnType<typeof readTender>>, "frozen">;

/** Null unless the world's hashlock verifier is the authority. Its hash is null until the demander commits. */
export async function readHashlock(
  { token, hashlock }: Pick<TendersContracts, "token" | "hashlock">,
  tokenId: bigint,
  authority: Address,
) {
  if (!isAddressEqual(authority, hashlock.address)) return null;
  const answerHash = await hashlock.read("answerHashOf", [answerKeyOf(token.address, tokenId)]);
  return { answerHash: answerHash === zeroHash ? null : answerHash };
}

export async function readSubmission(
  { token }: Pick<TendersContracts, "token">,
  tokenId: bigint,
  submissionId: bigint,
) {
  const submission = await token.read("submissionOf", [tokenId, submissionId]);
  return { ...submission, status: SubmissionStatus.nameOf(submission.status) };
}
