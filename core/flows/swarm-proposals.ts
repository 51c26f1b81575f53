import type { Address, Hex } from "viem";
import type { Actor } from "../chain/actor.ts";
import { type Call, deployment } from "../chain/call.ts";
import { decodeRevert, type RevertReason } from "../chain/revert.ts";
import { inlineUri } from "../formats/data-uri.ts";
import type { NameIn } from "../formats/enumeration.ts";
import type { DecisionsContracts } from "../standards/decisions/contracts.ts";
import { type DecisionAdapter, decisionAdapterAt, type SwarmsContracts } from "../standards/swarms/contracts.ts";
import { DecisionPoint } from "../standards/swarms/enums.ts";
import { termId } from "../standards/swarms/identifiers.ts";
import { packHashes, type SwarmPack } from "../standards/swarms/pack.ts";
import { deploy } from "./deploy.ts";
import type { Flow } from "./flow.ts";

const EFFECT_YES = termId("sai.enact");

/** The active members of `role` vote for `window` seconds, and the given share of them, rounded up, must approve. */
type VotingRule = {
  role: string;
  share: readonly [numerator: number, denominator: number];
  window: bigint;
  /** Seconds kept free, before a swarm's deadline, to execute the result. */
  margin: bigint;
};

/** Deploys an authority that any number of swarms can give their decision points to. `by` is a bare key. */
export function* deployDecisionAdapter(
  by: Actor,
  { swarms, decisions }: { swarms: SwarmsContracts; decisions: DecisionsContracts },
  { role, share, window, margin }: VotingRule,
): Flow<DecisionAdapter> {
  const args = [swarms.registry.address, decisions.registry.address, termId(role), ...share, window, margin];
  return decisionAdapterAt(
    swarms.registry.reader,
    yield* deploy(by, "decisionAdapter", deployment("SwarmDecisionAdapter", args)),
  );
}

type Proposal = {
  swarmId: Hex;
  point: NameIn<typeof DecisionPoint>;
  /** A call to the swarm registry. */
  call: Call;
  /** Every active member of the deciding role. */
  roster: readonly Address[];
};

/** The proposal to replace a swarm's charter with a pack from `amendPack`. The chain works out whether it is material. */
export function amendment({ registry }: SwarmsContracts, swarmId: Hex, pack: SwarmPack): Omit<Proposal, "roster"> {
  const { charterHash, objectiveHash, commitmentHash } = packHashes(pack);
  const call = registry.call("amend", [swarmId, charterHash, inlineUri(pack), objectiveHash, commitmentHash, false]);
  return { swarmId, point: "AMEND", call };
}

/**
 * Puts a proposal to the vote. Members then `vote`, anyone calls `settleRound`, and `executeProposal` carries it out.
 *
 * @example
 * const { issueId } = await runFlow(scope, propose(B, adapter, { ...amendment(swarms, swarmId, next), roster }));
 */
export function* propose(
  by: Actor,
  adapter: DecisionAdapter,
  { swarmId, point, call, roster }: Proposal,
): Flow<{ issueId: Hex }> {
  const open = adapter.call("open", [swarmId, DecisionPoint[point], call.data, roster]);
  return { issueId: adapter.event("ProposalOpened", yield { by, calls: { open } }).issueId };
}

type ProposalExecution = { approved: boolean } & ({ enacted: true } | { enacted: false; refusal: RevertReason });

/** Carries out a final vote. The transaction succeeds even if the swarm registry refuses, so check `enacted`. */
export function* executeProposal(by: Actor, adapter: DecisionAdapter, issueId: Hex): Flow<ProposalExecution> {
  const landed = yield { by, calls: { execute: adapter.call("execute", [issueId]) } };
  const [failure] = adapter.events("ProposalEnactmentFailed", landed);
  if (failure) return { approved: true, enacted: false, refusal: decodeRevert(failure.reason) };
  return { approved: adapter.event("ProposalEnacted", landed).effectId === EFFECT_YES, enacted: true };
}
