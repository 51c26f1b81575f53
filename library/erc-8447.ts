// ERC-8447: swarms of agents.

export { concludeSwarm, deployCellEligibility, deploySwarmAccount, formSwarm, joinSwarm } from "../core/flows/swarm.ts";
export { amendment, executeProposal, propose } from "../core/flows/swarm-proposals.ts";
export { swarmActor } from "../core/standards/swarms/actor.ts";
export { draftSwarm } from "../core/standards/swarms/draft.ts";
export { MilestoneStatus } from "../core/standards/swarms/enums.ts";
export { COORDINATOR, joinTypedData, resourceIdOf, swarmIdOf, WORKER } from "../core/standards/swarms/identifiers.ts";
export { amendPack } from "../core/standards/swarms/pack.ts";
export { readCharter, readSeat, readSwarm } from "../core/standards/swarms/swarm.ts";
export { tenderTeam } from "../core/standards/swarms/tender-team.ts";
