import { type Address, type Hex, zeroAddress, zeroHash } from "viem";
import { z } from "zod";
import type { Call, Calls } from "../../core/chain/call.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { joinSwarm } from "../../core/flows/swarm.ts";
import { Boundary, SwarmOutcome } from "../../core/standards/swarms/enums.ts";
import { termId, WORKER } from "../../core/standards/swarms/identifiers.ts";
import { packHashes, type SwarmPack } from "../../core/standards/swarms/pack.ts";
import { readCharter, readSeat } from "../../core/standards/swarms/swarm.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { hash } from "../../node/fields.ts";
import type { Effects } from "../../node/gate.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { identityOf } from "../birth/identity.ts";
import { tenderOfCommitment } from "../tenders/common.ts";
import { delegateFor, through } from "./delegate.ts";
import { requireSwarm, swarmId, workOf } from "./queries.ts";
import type { IndexedSwarm } from "./tables.ts";

export const swarmJoin = write({
  name: "swarm_join",
  title: "Join a swarm",
  description:
    "Accepts a swarm's charter and takes a seat, or applies for one where the cell is neither invited nor free to " +
    "join. Read swarm_inspect first: the swarm's lead holds the reward until it is shared, so join only one you trust.",
  ercs: [8447],
  visibility: "caller",
  input: z.strictObject({
    swarmId,
    charterHash: hash.describe("As swarm_inspect gave it, so that the cell accepts only what was read."),
    role: z.string().max(128).default(WORKER).describe("One of the swarm's roles."),
  }),
  output: z.object({ status: z.enum(["ACTIVE", "APPLIED"]), ...sent }),
  jobIdOf: recurring("swarm_join"),

  async plan({ swarmId: id, charterHash, role }, { cell }) {
    const { swarms } = cell.world;
    const pack = await readCharter(swarms, id);
    if (packHashes(pack).charterHash !== charterHash) {
      throw new FogaError(`The charter of swarm ${id} does not have this hash.`, { next: "Read swarm_inspect again." });
    }

    const [seat, { roles, phases }, { phase }] = await Promise.all([
      readSeat(swarms, id, cell.address),
      swarms.registry.read("specOf", [id]),
      swarms.registry.read("getSwarm", [id]),
    ]);
    if (seat.status === "ACTIVE" || seat.status === "SUSPENDED") throw new FogaError("The cell is already a member.");
    const spec = roles.find(({ roleId }) => roleId === termId(role));
    const isGated = !spec?.selfJoin || phases[phase]?.boundary !== Boundary.OPEN;
    const hasModule = spec !== undefined && spec.eligibility !== zeroAddress;
    const agentId = hasModule ? (await identityOf(cell.store)).agentId : undefined;

    const isInvited = seat.status === "CANDIDATE" && seat.admitted;
    const status = isGated && !isInvited ? ("APPLIED" as const) : ("ACTIVE" as const);
    const terms = { swarmId: id, pack: JSON.stringify(pack), role, agentId, isGated, status };
    return { terms, effects: { kind: "commitment", subject: `swarm:${id}` } };
  },

  flow: ({ pack, ...seat }, { by, cell }) =>
    joinSwarm(by, cell.world.swarms, { ...seat, pack: JSON.parse(pack) as SwarmPack }),

  conclude: async ({ status }, done) => ({ status, ...sentBy(done) }),
  preview: ({ status }, { jobId }) => ({ status, ...unsent(jobId) }),
});

type Leaving = { swarmId: Hex; ending?: { delegate: Address; state: IndexedSwarm["state"] } };

export const swarmLeave = write({
  name: "swarm_leave",
  title: "Leave a swarm",
  description:
    "Gives up the cell's seat, application or invitation. Its share of work that is already handed in stays due. " +
    "For the swarm's lead it ends the swarm, unless work is pending or a reward is still to be shared.",
  ercs: [8447],
  visibility: "caller",
  isWayOut: true,
  input: z.strictObject({ swarmId }),
  output: z.object({ isDissolved: z.boolean(), ...sent }),
  jobIdOf: recurring("swarm_leave"),

  async plan({ swarmId: id }, { cell }): Promise<{ terms: Leaving; effects: Effects }> {
    const swarm = await requireSwarm(cell, id);
    if (swarm.state === "DISSOLVED") throw new FogaError(`Swarm ${id} has ended.`);
    if (swarm.initiator === cell.address) {
      await requireNothingHeld(cell, swarm);
      const ending = { delegate: await delegateFor(cell, swarm), state: swarm.state };
      return { terms: { swarmId: id, ending }, effects: {} };
    }

    const { status } = await readSeat(cell.world.swarms, id, cell.address);
    if (status === "NONE" || status === "EXITED") throw new FogaError(`The cell has no seat in swarm ${id}.`);
    // Anyone can invite the cell, so only leaving a seat that it took is beyond the budget.
    return { terms: { swarmId: id }, effects: { kind: "derisk", isDue: status !== "CANDIDATE" } };
  },

  *flow({ swarmId: id, ending }: Leaving, { by, cell }): Flow<void> {
    const { registry } = cell.world.swarms;
    const abandon = registry.call("conclude", [id, SwarmOutcome.ABANDONED, zeroHash]);
    const calls = ending
      ? endingCalls(cell, { swarmId: id, ...ending }, abandon)
      : { leave: registry.call("leave", [id]) };
    yield { by, calls };
  },

  conclude: async ({ ending }, done) => ({ isDissolved: ending !== undefined, ...sentBy(done) }),
  preview: ({ ending }, { jobId }) => ({ isDissolved: ending !== undefined, ...unsent(jobId) }),
});

/** Once a swarm is dissolved, only its lead's owner can reach its account. */
async function requireNothingHeld({ store }: Cell, swarm: IndexedSwarm): Promise<void> {
  const status = (await workOf(store, swarm))?.submission.status;
  const isOnItsWay = (await store.jobs.reserves()).some((job) => tenderOfCommitment(job.commitment) === swarm.tokenId);
  if (status === "Pending" || isOnItsWay)
    throw new FogaError("The swarm's work awaits its judge, so its lead cannot end it now.");
  if (status)
    throw new FogaError("The swarm's reward is not shared yet.", { next: "swarm_share does that, and ends it." });
}

/** The calls that take a swarm from its present state to its end. `conclude` is used if it is still at work. */
export function endingCalls(
  cell: Cell,
  swarm: { swarmId: Hex } & NonNullable<Leaving["ending"]>,
  conclude: Call,
): Calls {
  const { registry } = cell.world.swarms;
  const byLead = (call: Call) => through(cell, [swarm.delegate], call);
  if (swarm.state === "FORMING") return { abort: byLead(registry.call("abort", [swarm.swarmId])) };

  const dissolve = byLead(registry.call("dissolve", [swarm.swarmId]));
  return swarm.state === "CONCLUDING" ? { dissolve } : { conclude: byLead(conclude), dissolve };
}
