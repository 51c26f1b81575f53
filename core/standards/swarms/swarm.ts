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
import { termId } from "./identifiers.ts";
import { asSwarmPack, packHashes, type SwarmPack } from "./pack.ts";

/** It is never seated. */
const INITIATOR_ROLE = termId("sai.role.initiator");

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
    predecessor: (pack.prev === null) === (swarm.charterVersion === 1),
    spec: pack.specHash === swarm.specHash,
    objective: objectiveHash === objective.objectiveHash && stated.kind === objective.kind,
    milestones: stated.milestoneCount === 0 || stated.milestoneCount === objective.milestoneCount,
    commitment: commitmentHash === swarm.commitmentHash,
    "acceptance authority": holds(objective, { acceptanceAuthority: authority }),
    obligation: !obligation || holds(objective.obligation, stated.obligation),
    phases:
      pack.mode.phases.length === spec.phases.length &&
      pack.mode.phases.every((phase, index) =>
        holds(spec.phases[index], { ...phaseTermsOf(phase), inputWindow: phase.inputWindow }),
      ),
    roles:
      pack.roles.every(({ roleId, eligibility }) =>
        spec.roles.some((role) => holds(role, { roleId, eligibility: eligibility?.module })),
      ) &&
      // A seat that the pack leaves out could hold powers and votes that its readers know nothing of.
      spec.roles.every(({ roleId }) => roleId === INITIATOR_ROLE || pack.roles.some((role) => role.roleId === roleId)),
    "decision adapters": DECISION_POINTS.every((point, index) =>
      holds(spec.authorities[index], { target: pack.decisionPoints?.[point]?.adapter }),
    ),
  };
  const faults = Object.entries(agreements).flatMap(([what, agrees]) => (agrees ? [] : what));
  if (faults.length > 0) {
    throw new FogaError(`The charter of swarm ${swarmId} differs from the chain in its ${faults.join(", ")}.`, {
      next: "Do not accept it.",
    });
  }
  return pack;
}

/** Whether the chain's struct has those of these fields that are stated. Addresses may be written in either case. */
function holds(onChain: Record<string, unknown> | undefined, stated: Record<string, unknown>): boolean {
  return Object.entries(stated).every(
    ([name, value]) => value === undefined || `${onChain?.[name]}`.toLowerCase() === `${value}`.toLowerCase(),
  );
}
