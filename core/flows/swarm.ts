import { type Address, type Hex, maxUint256, zeroHash } from "viem";
import type { Actor } from "../chain/actor.ts";
import { type Calls, deployment, type Result, resultOf } from "../chain/call.ts";
import { FogaError } from "../errors.ts";
import { inlineUri } from "../formats/data-uri.ts";
import type { NameIn } from "../formats/enumeration.ts";
import type { StandingContracts } from "../standards/standing/contracts.ts";
import {
  type Eligibility,
  eligibilityAt,
  type SwarmAccount,
  type SwarmsContracts,
  swarmAccountAt,
} from "../standards/swarms/contracts.ts";
import { objectiveOf, originOf, type SwarmDraft } from "../standards/swarms/draft.ts";
import { SwarmOutcome } from "../standards/swarms/enums.ts";
import { termId } from "../standards/swarms/identifiers.ts";
import { packHashes, type SwarmPack } from "../standards/swarms/pack.ts";
import { deploy } from "./deploy.ts";
import type { Flow } from "./flow.ts";

/** A registry other than ours lets a challenge that is short of gas succeed and do nothing, which fools an estimate. */
const CHALLENGE_GAS = 2_500_000n;

/** A place in a swarm. With `agentId` the account first declares that ERC-8004 agent to the world's module. */
type Seat = {
  role: string;
  agentId?: bigint;
  /** The account applies, which seats it at once if it was admitted before. */
  isGated?: boolean;
};

/** Deploys a module that asks for an ERC-8004 agent, an ACTIVE anchor and this standing, all three. `by` is a bare key. */
export function* deployCellEligibility(
  by: Actor,
  { swarms, standing }: { swarms: SwarmsContracts; standing: StandingContracts },
  { schemeId, minLevel, issuers }: { schemeId: Hex; minLevel: number; issuers: readonly Address[] },
): Flow<Eligibility> {
  const rated = deployment("AssertionLevelEligibility", [standing.registry.address, schemeId, minLevel, issuers]);
  const modules = [
    swarms.agentEligibility.address,
    swarms.livenessEligibility.address,
    yield* deploy(by, "assertionLevel", rated, ["composite"]),
  ];
  const composite = yield* deploy(by, "composite", deployment("CompositeEligibility", [modules, true]));
  return eligibilityAt(swarms.registry.reader, composite);
}

/**
 * Forms a swarm with its pack inline, and gives its id. Forming gives no seat, so an initiator who wants one says so.
 *
 * @example
 * const swarmId = await runFlow("T4.B", formSwarm(B, world.swarms, draftSwarm(design), { role: COORDINATOR }));
 */
export function* formSwarm(
  by: Actor,
  swarms: SwarmsContracts,
  { spec, pack }: SwarmDraft,
  seat?: Seat,
  later?: readonly string[],
): Flow<Hex> {
  const { registry } = swarms;
  const { charterHash, commitmentHash } = packHashes(pack);
  const form = registry.call("form", [
    spec,
    charterHash,
    commitmentHash,
    inlineUri(pack),
    zeroHash,
    originOf(pack),
    objectiveOf(pack),
  ]);
  const swarmId = resultOf(form, "bytes32", (landed) => registry.event("SwarmFormed", landed).swarmId);

  return swarmId.readFrom(yield { by, calls: { form, ...(seat && joinCalls(swarms, swarmId, pack, seat)) }, later });
}

/** Accepts this very pack, as `readCharter` gave it, and takes a seat. */
export function* joinSwarm(
  by: Actor,
  swarms: SwarmsContracts,
  { swarmId, pack, ...seat }: { swarmId: Hex; pack: SwarmPack } & Seat,
): Flow<void> {
  yield { by, calls: joinCalls(swarms, swarmId, pack, seat) };
}

function joinCalls(
  { registry, agentEligibility }: SwarmsContracts,
  swarmId: Hex | Result<Hex>,
  pack: SwarmPack,
  { role, agentId, isGated }: Seat,
): Calls {
  const roles = pack.roles.map(({ name }) => name);
  if (!roles.includes(role)) throw new FogaError(`The swarm has no role ${role}; it has ${JSON.stringify(roles)}.`);

  const join = registry.call(isGated ? "applyToJoin" : "join", [swarmId, termId(role), packHashes(pack).charterHash]);
  return agentId === undefined ? { join } : { declareAgent: agentEligibility.call("declareAgent", [agentId]), join };
}

/** Deploys an account for a swarm. It is not the swarm's until `setAccount` binds it. `by` is a bare key. */
export function* deploySwarmAccount(
  by: Actor,
  { registry }: SwarmsContracts,
  { swarmId, recovery }: { swarmId: Hex; recovery: Address },
): Flow<SwarmAccount> {
  const address = yield* deploy(by, "swarmAccount", deployment("SwarmAccount", [registry.address, swarmId, recovery]));
  return swarmAccountAt(registry.reader, address);
}

/** Has a member's eligibility asked again, which suspends or reinstates it to match. Gives the module's answer. */
export function* challengeMember(
  by: Actor,
  { registry }: SwarmsContracts,
  { swarmId, member }: { swarmId: Hex; member: Address },
): Flow<{ eligible: boolean }> {
  const challenge = registry.call("challenge", [swarmId, member], { gas: CHALLENGE_GAS });
  const [challenged] = registry.events("Challenged", yield { by, calls: { challenge } });
  if (challenged === undefined) {
    throw new FogaError(`The eligibility module gave no answer about ${member}, so the challenge changed nothing.`, {
      next: "Check the module and the registries that it reads, then challenge again.",
    });
  }
  return { eligible: challenged.eligible };
}

/**
 * Concludes a swarm from its tender's record. Name the swarm's accepted submission, if there is one: an adapter other
 * than ours does not look for it, and would record a failure once the tender has ended.
 */
export function* concludeSwarm(
  by: Actor,
  { tenderAdapter }: SwarmsContracts,
  { swarmId, submissionId }: { swarmId: Hex; submissionId: bigint | null },
): Flow<{ outcome: NameIn<typeof SwarmOutcome>; resultHash: Hex }> {
  const settle = tenderAdapter.call("settle", [swarmId, submissionId ?? maxUint256]);
  const { outcome, resultHash } = tenderAdapter.event("Settled", yield { by, calls: { settle } });
  return { outcome: SwarmOutcome.nameOf(outcome), resultHash };
}
