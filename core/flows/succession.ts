import type { Address, Hex } from "viem";
import type { Actor } from "../chain/actor.ts";
import type { Calls } from "../chain/call.ts";
import type { Descriptor } from "../standards/discovery/descriptors.ts";
import { commitDescriptor } from "../standards/discovery/records.ts";
import type { AgentProfile } from "../standards/identity/registration.ts";
import { anchorMetadata } from "../standards/liveness/document.ts";
import { inEachRegistry } from "../standards/liveness/registries.ts";
import type { World } from "../world/world.ts";
import { type Introduced, introduceCell } from "./documents.ts";
import type { Flow } from "./flow.ts";

/**
 * What passes from a cell to its successor: the agent, and skills of which the cell is both holder and update
 * authority. Standing, swarm seats, units and safety bindings belong to the old address, and stay with it.
 *
 * A succession is the four flows below, in order. Each leaves a state that is safe to stop in.
 */
type Estate = {
  agentId: bigint;
  skills: readonly { tokenId: bigint; recordId: Hex; descriptor: Descriptor }[];
};

/**
 * The old cell gives the estate away, which leaves it STALE. Only its owner may move assets, so `by` is the owner's.
 * A token goes to an address without code unasked, so the successor's account must be seen to exist first.
 */
export function* handOver(by: Actor, world: World, { agentId, skills }: Estate, successor: Address): Flow<void> {
  const agents = world.identity.registry;
  const { metadataKey, metadataValue } = anchorMetadata(successor);

  const calls: Calls = {
    "agent.anchor": agents.call("setMetadata", [agentId, metadataKey, metadataValue]),
    "agent.transfer": agents.call("safeTransferFrom", [by.address, successor, agentId]),
  };
  for (const { tokenId } of skills) Object.assign(calls, giveSkill(by, world, { tokenId }, successor));
  yield { by, calls };
}

/** A cell may hold a skill that another updates, or update one that another holds. Unless told, it does both. */
export type SkillRights = { tokenId: bigint; isHolder?: boolean; isAuthority?: boolean };

/** The calls that give away what a cell has of one skill. */
export function giveSkill(by: Actor, { skills: { token } }: World, rights: SkillRights, successor: Address): Calls {
  const { tokenId, isHolder = true, isAuthority = true } = rights;
  const calls: Calls = {};
  if (isAuthority) calls[`skill.${tokenId}.authority`] = token.call("setUpdateAuthority", [tokenId, successor]);
  if (isHolder) calls[`skill.${tokenId}.transfer`] = token.call("safeTransferFrom", [by.address, successor, tokenId]);
  return calls;
}

/** The successor binds the agent that it now holds, which displaces the old anchor. */
export function* takeOver(by: Actor, world: World, { agentId }: Estate): Flow<{ boundAt: bigint }> {
  const agents = world.identity.registry.address;
  const calls = inEachRegistry(world, "bind", (registry) => registry.call("bind", [agents, agentId]));
  return { boundAt: world.liveness.registry.event("Heartbeat", yield { by, calls }).at };
}

/** The old cell ends, for good, and names its successor. This too is for its owner alone. */
export function* retire(by: Actor, world: World, successor: Address): Flow<void> {
  yield { by, calls: inEachRegistry(world, "retire", (registry) => registry.call("retire", [successor])) };
}

/** The successor publishes documents of its own, and adopts each skill's record by committing its descriptor again. */
export function settleIn(
  by: Actor,
  world: World,
  { agentId, skills }: Estate,
  { profile, boundAt }: { profile: AgentProfile; boundAt: bigint },
): Flow<Introduced> {
  const adoptions = skills.map(({ tokenId, recordId, descriptor }) => [
    `skill.${tokenId}.adopt`,
    commitDescriptor(world.discovery, recordId, descriptor),
  ]);
  return introduceCell(by, world, { agentId, profile, observedAt: boundAt }, Object.fromEntries(adoptions));
}
