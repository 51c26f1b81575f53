import type { Address, Hex } from "viem";
import { FogaError } from "../../errors.ts";
import { inlineJson } from "../../formats/data-uri.ts";
import type { SwarmsContracts } from "./contracts.ts";
import { objectiveOf, phaseTermsOf } from "./draft.ts";
import {
  DECISION_POINTS,
  ExitReason,
  MemberStatus,
  SuspensionCause,
  SwarmOutcome,
  SwarmReason,
  SwarmState,
} from "./enums.ts";
import { asSwarmPack, packHashes, type SwarmPack } from "./pack.ts";

type Registry = Pick<SwarmsContracts, "registry">;

/** A swarm with its enums by name. An unknown one has the state "NONE". Its outcome says nothing of payment. */
export async function readSwarm({ registry }: Registry, swarmId: Hex) {
  const swarm = await registry.read("getSwarm", [swarmId]);
  return {
    ...swarm,
    state: SwarmState.nameOf(swarm.state),
    outcome: SwarmOutcome.nameOf(swarm.outcome),
    reason: SwarmReason.nameOf(swarm.reason),
  };
}

/** An account's seat with its enums by name. One who never had a seat has the status "NONE". */
export async function readSeat({ registry }: Registry, swarmId: Hex, account: Address) {
  const seat = await registry.read("getMember", [swarmId, account]);
  return {
    ...seat,
    status: MemberStatus.nameOf(seat.status),
    suspension: SuspensionCause.nameOf(seat.suspension),
    exitReason: ExitReason.nameOf(seat.exitReason),
  };
}

/**
 * The pack that a swarm's members accept now, once it is shown to agree with the chain. The registry takes hashes on
 * trust, so an amender could otherwise change what members are bound to and have it pass as a minor edit.
 *
 * @param fetched The pack's JSON, if it is not inline. Nothing is fetched here: a stranger chose the URI.
 */
export async function readCharter(swarms: Registry, swarmId: Hex, fetched?: unknown): Promise<SwarmPack> {
  const registry = swarms.registry.at((await swarms.registry.reader.block()).number);
  const [swarm, objective, spec] = await Promise.all([
    readSwarm({ registry }, swarmId),
    registry.read("objectiveOf", [swarmId]),
    registry.read("specOf", [swarmId]),
  ]);
  if (swarm.state === "NONE") throw new FogaError(`The registry has no swarm ${swarmId}.`);

  const pack = asSwarmPack(fetched ?? (await inlineJson(swarm.charterURI)));
  const { charterHash, objectiveHash, commitmentHash } = packHashes(pack);
  const stated = objectiveOf(pack);
  const { authority, obligation } = pack.objective.acceptance;

  const agreements = {
    hash: charterHash === swarm.charterHash,
    version: pack.version === swarm.charterVersion,
    spec: pack.specHash === swarm.specHash,
    objective: objectiveHash === objective.objectiveHash && stated.kind === objective.kind,
    commitment: commitmentHash === swarm.commitmentHash,
    "acceptance authority": !authority || holds(objective, { acceptanceAuthority: authority }),
    obligation: !obligation || holds(objective.obligation, stated.obligation),
    phases:
      pack.mode.phases.length === spec.phases.length &&
      pack.mode.phases.every((phase, index) => holds(spec.phases[index], phaseTermsOf(phase))),
    roles: pack.roles.every(({ roleId, eligibility }) =>
      spec.roles.some((role) => holds(role, { roleId, eligibility: eligibility?.module ?? role.eligibility })),
    ),
    "decision adapters": DECISION_POINTS.every((point, index) => {
      const target = pack.decisionPoints?.[point]?.adapter;
      return !target || holds(spec.authorities[index], { target });
    }),
  };
  const faults = Object.entries(agreements).flatMap(([what, agrees]) => (agrees ? [] : what));
  if (faults.length > 0) {
    throw new FogaError(`The charter of swarm ${swarmId} differs from the chain in its ${faults.join(", ")}.`, {
      next: "Do not accept it.",
    });
  }
  return pack;
}

/** Whether the chain's struct has these fields. Addresses may be written in either case. */
function holds(onChain: Record<string, unknown> | undefined, stated: Record<string, unknown>): boolean {
  return Object.entries(stated).every(
    ([name, value]) => `${onChain?.[name]}`.toLowerCase() === `${value}`.toLowerCase(),
  );
}
