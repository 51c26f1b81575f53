import { type Address, type Hex, pad, zeroAddress } from "viem";
import { Permit, permit } from "../../core/cell/permissions.ts";
import type { Actor } from "../../core/chain/actor.ts";
import type { Call } from "../../core/chain/call.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { deploySwarmAccount, formSwarm } from "../../core/flows/swarm.ts";
import { deployDecisionAdapter } from "../../core/flows/swarm-proposals.ts";
import { represented } from "../../core/standards/swarms/actor.ts";
import { swarmAccountAt } from "../../core/standards/swarms/contracts.ts";
import { draftSwarm, type SwarmDesign } from "../../core/standards/swarms/draft.ts";
import { DECISION_POINTS, DecisionPoint } from "../../core/standards/swarms/enums.ts";
import { WORKER } from "../../core/standards/swarms/identifiers.ts";
import type { Cell } from "../../node/cell.ts";
import { ledBy, swarmRows, swarmsIn, workOf } from "./queries.ts";
import type { IndexedSwarm } from "./tables.ts";

// An allow-list names addresses, and each swarm's account has a new one. So the owner opens a single delegate: the
// account of a swarm that never begins or ends, and that the cell represents. It holds nothing, and represents the
// swarms that the cell leads. Their calls thus still pass the cell's account, with its stop and its present operator.

const VOTING = { role: WORKER, share: [1, 1], window: 86_400n, margin: 3600n } as const;
export const VOTING_RULE = "Every active member approves.";

const FOR_EVER = 2n ** 62n;

export const HELD_BY_NOBODY = Object.fromEntries(DECISION_POINTS.map((point) => [point, "NONE" as const]));

const refOf = (cell: Address): Hex => pad(cell.toLowerCase() as Hex);

function designOf(cell: Address, adapter: Address): SwarmDesign {
  const goal = `Act for the swarms that ${cell} leads.`;
  return {
    charter: goal,
    origin: { kind: "foga.origin.delegate", ref: refOf(cell) },
    objective: { kind: "STANDING", goal, successCriteria: ["None."], acceptance: { kind: "other" } },
    roles: [{ name: WORKER, description: "Nobody.", min: 1, max: 1, selfJoin: false }],
    phases: [
      {
        ...{ name: "standing", description: "It never begins.", boundary: "CLOSED", admission: "RECRUIT" },
        payoff: "sai.payoff.shared",
        topology: "sai.topology.partitioned",
        coordination: "sai.coordination.collective",
      },
    ],
    authorities: {
      ...HELD_BY_NOBODY,
      ...{ CONCLUDE: "INITIATOR", SET_ACCOUNT: "INITIATOR", REPRESENT: { address: cell } },
      AMEND: { adapter, rule: VOTING_RULE },
    },
    ...{ activation: "ROSTER_MET", contributions: "DISABLED", minMembers: 1, maxMembers: 1 },
    ...{ recruitmentWindow: FOR_EVER, maxDuration: FOR_EVER, inactivityTimeout: 0n },
    ...{ ineligibleGrace: 0n, settlementWindow: 0n, amendmentExitWindow: 0n },
  };
}

/** Deploys the delegate, and the adapter by which the cell's swarms will vote. */
export function* appointDelegate(owner: Actor, { world, address }: Cell): Flow<Address> {
  const adapter = yield* deployDecisionAdapter(owner, world, VOTING);
  const swarmId = yield* formSwarm(owner, world.swarms, draftSwarm(designOf(address, adapter.address)));
  const delegate = yield* deploySwarmAccount(owner, world.swarms, { swarmId, recovery: owner.address });
  yield { by: owner, calls: { setAccount: world.swarms.registry.call("setAccount", [swarmId, delegate.address]) } };
  return delegate.address;
}

export const delegatePairs = ({ world }: Cell, delegate: Address) =>
  permit(swarmAccountAt(world.reader, delegate), ["execute"], Permit.open);

/** The delegate that the cell's owner appointed, if it has. */
export async function findDelegate(cell: Cell) {
  const { store, address, config, world, follower } = cell;
  await follower.catchUp();
  const rows = swarmRows(store).where("initiator", "=", config.identity.owner).where("origin_ref", "=", refOf(address));
  const [found] = await swarmsIn(rows.where("account", "is not", null));
  if (!found?.account) return undefined;

  const [{ target: adapter }, ...flags] = await Promise.all([
    world.swarms.registry.read("authorityOf", [found.swarmId, DecisionPoint.AMEND]),
    ...delegatePairs(cell, found.account).map((pair) =>
      cell.account.read("permissionOf", [pair.target, pair.selector]),
    ),
  ]);
  return { address: found.account, adapter, isOpen: flags.every((each) => each & Permit.open) };
}

/** Whether a swarm of the cell's has handed in work, whose reward only the delegate can share out. */
export async function owesShares({ store, address }: Cell): Promise<boolean> {
  return (await Promise.all((await ledBy(store, address)).map((swarm) => workOf(store, swarm)))).some(Boolean);
}

/** The delegate that represents a swarm, which the cell must lead. */
export async function delegateFor({ world, address }: Cell, { swarmId, initiator }: IndexedSwarm): Promise<Address> {
  const { target } = await world.swarms.registry.read("authorityOf", [swarmId, DecisionPoint.REPRESENT]);
  if (initiator === address && target !== zeroAddress) return target;
  throw new FogaError(`This cell does not lead swarm ${swarmId}. ${initiator} formed it.`);
}

/** A call as the last of these accounts makes it, each at the word of the one before. */
export const through = ({ world }: Cell, accounts: readonly Address[], call: Call): Call =>
  accounts.reduceRight((inner, account) => represented(swarmAccountAt(world.reader, account), inner), call);
