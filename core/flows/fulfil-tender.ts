import { type Address, type Hex, stringToHex } from "viem";
import type { Actor } from "../chain/actor.ts";
import { resultOf } from "../chain/call.ts";
import { FogaError } from "../errors.ts";
import { inlineUri } from "../formats/data-uri.ts";
import { sha256Text } from "../formats/json.ts";
import type { TendersContracts } from "../standards/tenders/contracts.ts";
import { HASHLOCK_PROFILE, resultHashOf } from "../standards/tenders/hashlock.ts";
import { runReceipt, type TaskDocument } from "../standards/tenders/task-document.ts";
import type { Flow } from "./flow.ts";

type Market = { chainId: number; tenders: TendersContracts };

/** A finished run of a tender's task. `worker` says what ran it, such as the skill's entry profile. */
export type Work = { tokenId: bigint; task: TaskDocument; answer: string; worker: string };

export type Settlement = { submissionId: bigint; reward: bigint; blockNumber: bigint };

/**
 * Earns a hashlock tender's reward: submits, and settles by revealing the answer. Through a cell the two are one
 * transaction, so a submission is never left pending. A reward that could not be pushed is withdrawn afterwards.
 *
 * @example
 * const { submissionId } = await runFlow("T3.A", fulfilTender(A, world, { tokenId, task, answer, worker }));
 */
export function* fulfilTender(by: Actor, world: Market, work: Work): Flow<Settlement> {
  const { token } = world.tenders;
  const { profile, answerHash } = work.task.acceptance;
  if (profile !== HASHLOCK_PROFILE) {
    throw new FogaError(`Tender ${work.tokenId} is not a hashlock, so no answer can settle it.`, {
      next: "Submit the work to its judge instead.",
    });
  }
  if (sha256Text(work.answer) !== answerHash) {
    throw new FogaError(`The answer is not the one that tender ${work.tokenId} commits to. Nothing was submitted.`);
  }

  const landed = yield { by, calls: hashlockCalls(by.address, world, work) };
  const { submissionId, reward } = token.event("FulfillmentAccepted", landed);

  if (token.events("PayoutCredited", landed).length > 0) {
    yield { by, calls: { withdraw: token.call("withdrawCredit", [work.tokenId, by.address]) } };
  }
  return { submissionId, reward, blockNumber: landed.blockNumber };
}

/** Hands work to a tender's judge. The result hash is the answer's SHA-256, and the result URI the run's receipt. */
export function* submitWork(by: Actor, world: Market, work: Work): Flow<{ submissionId: bigint; resultHash: Hex }> {
  if (work.task.acceptance.mode === "verifier") {
    throw new FogaError(`Tender ${work.tokenId} has no judge: its verifier pays only for a proof.`, {
      next: "Fulfil it with the answer instead.",
    });
  }
  const submit = submitCall(by.address, world, work, sha256Text(work.answer));
  const { submissionId, resultHash } = world.tenders.token.event(
    "FulfillmentSubmitted",
    yield { by, calls: { submit } },
  );
  return { submissionId, resultHash };
}

/** The two calls of `fulfilTender`, whether or not the answer is right. */
export function hashlockCalls(fulfiller: Address, world: Market, work: Work) {
  const { token } = world.tenders;
  const submit = submitCall(fulfiller, world, work, resultHashOf(work.answer, fulfiller));
  const submissionId = resultOf(submit, "uint", (landed) => token.event("FulfillmentSubmitted", landed).submissionId);
  return { submit, settle: token.call("settleFulfillment", [work.tokenId, submissionId, stringToHex(work.answer)]) };
}

function submitCall(fulfiller: Address, { chainId, tenders }: Market, { answer, ...run }: Work, resultHash: Hex) {
  const receipt = runReceipt({ ...run, chainId, fulfiller, answerHash: sha256Text(answer) });
  return tenders.token.call("submitFulfillment", [run.tokenId, resultHash, inlineUri(receipt)]);
}
