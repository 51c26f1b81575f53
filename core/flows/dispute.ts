import type { Hex } from "viem";
import type { Actor } from "../chain/actor.ts";
import { type Calls, type Landed, resultOf } from "../chain/call.ts";
import type { NameIn } from "../formats/enumeration.ts";
import type { Claim } from "../standards/disputes/claims.ts";
import type { DisputesContracts } from "../standards/disputes/contracts.ts";
import { SubstantiveResult } from "../standards/disputes/enums.ts";
import { EFFECT_REFUND } from "../standards/disputes/identifiers.ts";
import type { Flow } from "./flow.ts";

type Result = NameIn<typeof SubstantiveResult>;

/** A question that is before the council, as an ERC-8436 issue. */
export type Judgment = { caseId: Hex; subQuestion: number; issueId: Hex };

/**
 * Files a claim and, in the same stage, has its formal questions computed and its decisive one put to the council.
 * The council's whole procedure must fit before the decision deadline, so a judgment opened later may never open.
 * The claim is one of `refundClaim`'s: its decisive question is the only judged one, and none has premises.
 */
export function* fileDispute(
  claimant: Actor,
  { registry }: DisputesContracts,
  { bindingId, input, inputs }: Claim,
): Flow<Judgment & { decisionDeadline: bigint }> {
  const file = registry.call("file", [bindingId, input]);
  const filed = resultOf(file, "bytes32", (landed) => registry.event("CaseFiled", landed).caseId);

  const calls: Calls = { file };
  for (const [index, computedFrom] of inputs.entries()) {
    if (computedFrom) calls[`resolveFormal.${index}`] = registry.call("resolveFormal", [filed, index, computedFrom]);
  }
  calls.openJudgment = registry.call("openJudgment", [filed, input.decisive]);

  const landed = yield { by: claimant, calls };
  const { caseId, subQuestion, handle } = registry.event("JudgmentOpened", landed);
  return {
    caseId,
    subQuestion,
    issueId: handle,
    decisionDeadline: registry.event("CaseAdmitted", landed).decisionDeadline,
  };
}

/**
 * Brings the council's final result into the case and decides the round. Anyone may, until the decision deadline.
 * If the case is not yet `final`, it can be finalized after `reviewOpenUntil`.
 */
export function* decideDispute(
  by: Actor,
  { bridge, registry }: DisputesContracts,
  { caseId, subQuestion }: Judgment,
): Flow<{ result: Result; final: boolean; reviewOpenUntil: bigint }> {
  const calls = {
    import: bridge.call("importResult", [caseId, subQuestion]),
    decide: registry.call("decide", [caseId]),
  };
  const landed = yield { by, calls };
  const { result, reviewOpenUntil } = registry.event("RoundDecided", landed);
  return {
    result: SubstantiveResult.nameOf(result),
    final: registry.events("CaseFinalized", landed).length > 0,
    reviewOpenUntil,
  };
}

export function* finalizeDispute(by: Actor, { registry }: DisputesContracts, caseId: Hex): Flow<{ result: Result }> {
  const landed = yield { by, calls: { finalize: registry.call("finalize", [caseId]) } };
  return { result: SubstantiveResult.nameOf(registry.event("CaseFinalized", landed).result) };
}

/**
 * Has the escrow credit a sustained claim's charge back to its client. The transaction succeeds even if the escrow no
 * longer holds it; `refunded`, in wei, is then null.
 */
export function* enactRefund(
  by: Actor,
  { escrow }: DisputesContracts,
  caseId: Hex,
): Flow<{ refunded: bigint | null; landed: Landed }> {
  const landed = yield { by, calls: { enact: escrow.call("enact", [caseId, EFFECT_REFUND]) } };
  return { refunded: escrow.events("Refunded", landed)[0]?.amount ?? null, landed };
}
