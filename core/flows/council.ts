import type { Address, Hex } from "viem";
import type { Actor } from "../chain/actor.ts";
import { deployment } from "../chain/call.ts";
import { decodeRevert, type RevertReason } from "../chain/revert.ts";
import type { NameIn } from "../formats/enumeration.ts";
import { keccakText } from "../formats/json.ts";
import { type DecisionsContracts, type TenderAdapter, tenderAdapterAt } from "../standards/decisions/contracts.ts";
import { NodeStatus, Reason } from "../standards/decisions/enums.ts";
import { type Outcome, outcomeOf } from "../standards/decisions/issues.ts";
import type { PolicySpec } from "../standards/decisions/policy.ts";
import { deploy } from "./deploy.ts";
import type { Flow } from "./flow.ts";

const EFFECT_ACCEPT = keccakText("task-tender.acceptFulfillment");

export function* registerPolicy(
  by: Actor,
  { policies }: DecisionsContracts,
  spec: PolicySpec,
  later?: readonly string[],
): Flow<Hex> {
  const landed = yield { by, calls: { register: policies.call("registerPolicy", [spec]) }, later };
  return policies.event("PolicyRegistered", landed).policyId;
}

/**
 * Deploys the acceptance authority through which a policy judges one task contract's tenders. `by` is a bare key.
 * `margin` is the seconds kept free for executing a result before the tender's deadline.
 */
export function* deployTenderAdapter(
  by: Actor,
  { registry }: DecisionsContracts,
  { task, policyId, margin }: { task: Address; policyId: Hex; margin: bigint },
): Flow<TenderAdapter> {
  const adapter = deployment("ACDFTaskTenderAdapter", [registry.address, task, policyId, margin]);
  return tenderAdapterAt(registry.reader, yield* deploy(by, "deploy", adapter));
}

/** Puts a pending submission before the council. The whole procedure must still fit in the judgment window. */
export function* openCase(
  by: Actor,
  adapter: TenderAdapter,
  { tokenId, submissionId }: { tokenId: bigint; submissionId: bigint },
): Flow<{ issueId: Hex }> {
  const landed = yield { by, calls: { open: adapter.call("open", [tokenId, submissionId]) } };
  return { issueId: adapter.event("CaseOpened", landed).issueId };
}

export function* vote(
  by: Actor,
  { registry }: DecisionsContracts,
  { issueId, approve, round = 1, body = 0 }: { issueId: Hex; approve: boolean; round?: number; body?: number },
): Flow<void> {
  yield { by, calls: { ballot: registry.call("castBallot", [issueId, round, body, approve]) } };
}

type Settlement = {
  status: NameIn<typeof NodeStatus>;
  reason: NameIn<typeof Reason>;
  /** If not, the issue can be finalized after `appealOpenUntil`. */
  final: boolean;
  appealOpenUntil: bigint;
};

export function* settleRound(by: Actor, { registry }: DecisionsContracts, issueId: Hex): Flow<Settlement> {
  const landed = yield { by, calls: { settleRound: registry.call("settleRound", [issueId]) } };
  const { status, reason, appealOpenUntil } = registry.event("RoundSettled", landed);
  return {
    status: NodeStatus.nameOf(status),
    reason: Reason.nameOf(reason),
    final: registry.events("Finalized", landed).length > 0,
    appealOpenUntil,
  };
}

export function* appeal(by: Actor, { registry }: DecisionsContracts, issueId: Hex): Flow<void> {
  yield { by, calls: { appeal: registry.call("appeal", [issueId]) } };
}

export function* finalizeIssue(
  by: Actor,
  { registry }: DecisionsContracts,
  issueId: Hex,
): Flow<{ outcome: Outcome | null; reason: NameIn<typeof Reason>; sourceRound: number }> {
  const landed = yield { by, calls: { finalize: registry.call("finalize", [issueId]) } };
  const finalized = registry.event("Finalized", landed);
  return { outcome: outcomeOf(finalized), reason: Reason.nameOf(finalized.reason), sourceRound: finalized.sourceRound };
}

/** `accepted` is what the council decided. Whether the fulfiller was paid is for the tender to say. */
type Execution = { accepted: boolean } & ({ enacted: true } | { enacted: false; refusal: RevertReason });

/** Carries a final decision to the tender. The transaction succeeds even if the tender refuses, so check `enacted`. */
export function* executeCase(by: Actor, adapter: TenderAdapter, issueId: Hex): Flow<Execution> {
  const landed = yield { by, calls: { execute: adapter.call("execute", [issueId]) } };
  const [failure] = adapter.events("CaseEnactmentFailed", landed);
  const accepted = (failure ?? adapter.event("CaseEnacted", landed)).effectId === EFFECT_ACCEPT;
  return failure ? { accepted, enacted: false, refusal: decodeRevert(failure.reason) } : { accepted, enacted: true };
}
