import type { CellPlan } from "../cell/creation.ts";
import type { Actor } from "../chain/actor.ts";
import { resultOf } from "../chain/call.ts";
import { anchorMetadata } from "../standards/liveness/document.ts";
import { inEachRegistry } from "../standards/liveness/registries.ts";
import type { World } from "../world/world.ts";
import { type CellFacts, cellDocuments, INTRODUCTION, type Introduced, introduceCell } from "./documents.ts";
import type { Flow } from "./flow.ts";

type Birth = Pick<CellFacts, "profile" | "standing"> & {
  plan: CellPlan;
  /** Ether that the owner pays in. */
  capital?: bigint;
};

/**
 * Brings a cell to life in two transactions. In the first, the owner's key creates the account, which adopts its
 * safety binding, registers an agent and binds itself to it. In the second, the cell publishes the documents that name
 * that agent's id. An issuer can attest the planned address beforehand, so that the first documents cite the standing.
 *
 * @example
 * const plan = planCell(world, settings);
 * const cell = cellActor(operator, world.cell.account(plan.address));
 * const { agentId } = await runFlow("init", birth({ owner, cell }, world, { plan, profile }));
 */
export function* birth(
  { owner, cell }: { owner: Actor; cell: Actor },
  world: World,
  { plan, capital, ...facts }: Birth,
): Flow<Introduced & { agentId: bigint }> {
  const agents = world.identity.registry;
  // A profile that no document can carry must fail now, before anything has been paid for.
  cellDocuments(world, plan.address, { ...facts, agentId: 0n, observedAt: 0n });

  const register = agents.call("register", ["", [anchorMetadata(plan.address)]]);
  const newAgent = resultOf(register, "uint", (landed) => agents.event("Registered", landed).agentId);
  const binds = inEachRegistry(world, "bind", (registry) => registry.call("bind", [agents.address, newAgent]));
  const create = plan.create({ calls: { register, ...binds }, capital });
  const created = yield { by: owner, calls: { create }, later: INTRODUCTION };

  const agentId = newAgent.readFrom(created);
  const observedAt = world.liveness.registry.event("Heartbeat", created).at;
  const heartbeats = inEachRegistry(world, "heartbeat", (registry) => registry.call("heartbeat"));
  return { agentId, ...(yield* introduceCell(cell, world, { ...facts, agentId, observedAt }, heartbeats)) };
}
