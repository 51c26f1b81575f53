import { type Address, type Hex, stringToHex } from "viem";
import type { Actor } from "../chain/actor.ts";
import { type Calls, resultOf } from "../chain/call.ts";
import { FogaError } from "../errors.ts";
import { inlineUri } from "../formats/data-uri.ts";
import { sha256Text } from "../formats/json.ts";
import type { TendersContracts } from "../standards/tenders/contracts.ts";
import { HASHLOCK_PROFILE, resultHashOf } from "../standards/tenders/hashlock.ts";
import { runReceipt, type TaskDocument } from "../standards/tenders/task-document.ts";
import type { Flow } from "./flow.ts";

type Market = { chainId: number; tenders: TendersContracts };

/** A finished run of a tender's task. `worker` says what ran it, such as the skill's entry profile. */
export type Work = {
  tokenId: bigint;
  task: TaskDocument;
  answer: string;
  worker: string;
  /** Published with the submission. The run's receipt unless given. */
  resultUri?: string;
};

export type Submission = { tokenId: bigint; resultHash: Hex; resultUri: string };

/** Of `reward`, the token may have failed to deliver `credit`, which waits to be withdrawn. */
type Settlement = { submissionId: bigint; reward: bigint; credit: bigint; blockNumber: bigint };

/**
 * Earns a hashlock tender's reward, and withdraws it afterwards if it could not be pushed.
 *
 * @example
 * const { submissionId } = await runFlow("T3.A", fulfilTender(A, world, { tokenId, task, answer, worker }));
 */
export function* fulfilTender(by: Actor, world: Market, work: Work): Flow<Settlement> {
  const settlement = yield* revealAnswer(by, world, work);
  if (settlement.credit > 0n) yield* withdrawCredit(by, world, work.tokenId);
  return { ...settlement, credit: 0n };
}

/** Submits to a hashlock tender and settles it. Through a cell that is one transaction, so nothing is left pending. */
export function* revealAnswer(by: Actor, world: Market, work: Work): Flow<Settlement> {
  requireRightAnswer(work);
  return yield* collect(by, world, hashlockCalls(by.address, world, work));
}

/** Submits, and settles once that is mined. The submission then holds the reward, so a copier of the answer is late. */
export function* revealInTurn(by: Actor, world: Market, work: Work): Flow<Settlement> {
  requireRightAnswer(work);
  const { submit } = hashlockCalls(by.address, world, work);
  const landed = yield { by, calls: { submit }, later: ["settle"] };
  const { tokenId, submissionId } = world.tenders.token.event("FulfillmentSubmitted", landed);
  return yield* settleSubmission(by, world, { tokenId, submissionId, proof: stringToHex(work.answer) });
}

function requireRightAnswer(work: Work): void {
  const { profile, answerHash } = work.task.acceptance;
  if (profile !== HASHLOCK_PROFILE) {
    throw new FogaError(`Tender ${work.tokenId} is not a hashlock, so no answer can settle it.`, {
      next: "Submit the work to its judge instead.",
    });
  }
  if (sha256Text(work.answer) !== answerHash) {
    throw new FogaError(`The answer is not the one that tender ${work.tokenId} commits to. Nothing was submitted.`);
  }
}

/** Hands work to a tender's judge. The result hash is the answer's SHA-256. */
export function* submitWork(by: Actor, world: Market, work: Work): Flow<{ submissionId: bigint; resultHash: Hex }> {
  if (work.task.acceptance.mode === "verifier") {
    throw new FogaError(`Tender ${work.tokenId} has no judge: its verifier pays only for a proof.`, {
      next: "Fulfil it with the answer instead.",
    });
  }
  const resultUri = resultUriOf(by.address, world, work);
  return yield* submitResult(by, world, { tokenId: work.tokenId, resultHash: sha256Text(work.answer), resultUri });
}

/** Submits a result of any origin, and leaves it pending. */
export function* submitResult(
  by: Actor,
  { tenders: { token } }: Market,
  { tokenId, resultHash, resultUri }: Submission,
): Flow<{ submissionId: bigint; resultHash: Hex }> {
  const submit = token.call("submitFulfillment", [tokenId, resultHash, resultUri]);
  return {
    submissionId: token.event("FulfillmentSubmitted", yield { by, calls: { submit } }).submissionId,
    resultHash,
  };
}

/** Gets a pending submission paid: by a proof for its verifier or, without one, because its judge's time is up. */
export function settleSubmission(
  by: Actor,
  world: Market,
  { tokenId, submissionId, proof }: { tokenId: bigint; submissionId: bigint; proof?: Hex },
): Flow<Settlement> {
  const { token } = world.tenders;
  return proof === undefined
    ? collect(by, world, { claim: token.call("claimUnjudged", [tokenId, submissionId]) })
    : collect(by, world, { settle: token.call("settleFulfillment", [tokenId, submissionId, proof]) });
}

/** Gives the amount. */
export function* withdrawCredit(by: Actor, { tenders: { token } }: Market, tokenId: bigint): Flow<bigint> {
  const withdraw = token.call("withdrawCredit", [tokenId, by.address]);
  return token.event("PayoutWithdrawn", yield { by, calls: { withdraw } }).amount;
}

/** The two calls of `revealAnswer`, whether or not the answer is right. */
export function hashlockCalls(fulfiller: Address, world: Market, work: Work) {
  const { token } = world.tenders;
  const { tokenId, answer } = work;
  const resultUri = resultUriOf(fulfiller, world, work);
  const submit = token.call("submitFulfillment", [tokenId, resultHashOf(answer, fulfiller), resultUri]);
  const submissionId = resultOf(submit, "uint", (landed) => token.event("FulfillmentSubmitted", landed).submissionId);
  return { submit, settle: token.call("settleFulfillment", [tokenId, submissionId, stringToHex(answer)]) };
}

export function resultUriOf(fulfiller: Address, { chainId }: Market, { answer, resultUri, ...run }: Work): string {
  return resultUri ?? inlineUri(runReceipt({ ...run, chainId, fulfiller, answerHash: sha256Text(answer) }));
}

/** Makes calls that end in an acceptance. */
function* collect(by: Actor, { tenders: { token } }: Market, calls: Calls): Flow<Settlement> {
  const landed = yield { by, calls };
  const { submissionId, reward } = token.event("FulfillmentAccepted", landed);
  const credit = token.events("PayoutCredited", landed).length > 0 ? reward : 0n;
  return { submissionId, reward, credit, blockNumber: landed.blockNumber };
}
