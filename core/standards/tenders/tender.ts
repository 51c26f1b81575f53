import { isAddressEqual, zeroHash } from "viem";
import { SubmissionStatus, type TendersContracts } from "./contracts.ts";
import { answerKeyOf } from "./hashlock.ts";
import { committedTask } from "./task-document.ts";

/** All that a worker or a buyer should know of a tender, at one block. The token's refusal is raised if there is none. */
export async function readTender(tenders: TendersContracts, tokenId: bigint) {
  const block = await tenders.token.reader.block();
  const [token, hashlock] = [tenders.token.at(block.number), tenders.hashlock.at(block.number)];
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
  const isHashlock = isAddressEqual(acceptanceAuthority, hashlock.address);
  const [escrow, pending, completions, submissionCount, answerHash, task] = await Promise.all([
    token.read("escrowBalanceOf", id),
    token.read("pendingOf", id),
    token.read("completionsOf", id),
    token.read("submissionCountOf", id),
    isHashlock ? hashlock.read("answerHashOf", [answerKeyOf(token.address, tokenId)]) : zeroHash,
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
    /** Null unless the world's hashlock verifier is the authority. Its hash is null until the demander commits. */
    hashlock: isHashlock ? { answerHash: answerHash === zeroHash ? null : answerHash } : null,
  };
}

export type Tender = Awaited<ReturnType<typeof readTender>>;

export async function readSubmission(
  { token }: Pick<TendersContracts, "token">,
  tokenId: bigint,
  submissionId: bigint,
) {
  const submission = await token.read("submissionOf", [tokenId, submissionId]);
  return { ...submission, status: SubmissionStatus.nameOf(submission.status) };
}
