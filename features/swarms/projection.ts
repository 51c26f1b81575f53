import { type Address, type Hex, type Log, parseEventLogs } from "viem";
import { inlineJson } from "../../core/formats/data-uri.ts";
import { SwarmOutcome } from "../../core/standards/swarms/enums.ts";
import { asSwarmPack, packHashes } from "../../core/standards/swarms/pack.ts";
import { encode } from "../../core/store/encoding.ts";
import type { Database } from "../../core/store/schema.ts";
import type { World } from "../../core/world/world.ts";
import type { Change, Projection } from "../../node/follower/projection.ts";
import { findSwarm } from "./queries.ts";
import { MAX_TERMS, sharesIn } from "./shares.ts";
import { type Charter, type IndexedSwarm, type Seat, swarmsOf } from "./tables.ts";

type SwarmChange = { formed: IndexedSwarm } | { set: Partial<IndexedSwarm> } | { seat: Omit<Seat, "has_joined"> };

const STATES = {
  SwarmActivated: "ACTIVE",
  SwarmResumed: "ACTIVE",
  SwarmSuspended: "SUSPENDED",
  SwarmDissolved: "DISSOLVED",
} as const;

const STATUSES = {
  MemberApplied: "APPLIED",
  MemberAdmitted: "INVITED",
  MemberActivated: "ACTIVE",
  MemberReinstated: "ACTIVE",
  MemberSuspended: "SUSPENDED",
  MemberExited: "EXITED",
} as const;

const eventsIn = (logs: Log[], { swarms }: World) => parseEventLogs({ abi: swarms.registry.abi, logs });

export const swarmProjection: Projection<SwarmChange> = {
  name: "swarms",
  contracts: ({ addresses, swarms }) => (addresses["8447/SwarmRegistry"] ? [swarms.registry.address] : []),

  async changesOf(logs, world, stateFor) {
    const changes: Change<SwarmChange>[] = [];
    for (const event of eventsIn(logs, world)) {
      const { args, blockNumber: block } = event;
      const detail = await meaningOf(event, world, stateFor(block));
      if (detail && "swarmId" in args) changes.push({ subject: args.swarmId, block, detail });
    }
    return changes;
  },

  async apply(db, changes) {
    for (const { subject, block, detail } of changes) {
      if ("seat" in detail) await saveSeat(db, subject as Hex, detail.seat);
      else if ("formed" in detail) await saveSwarm(db, detail.formed);
      else await amend(db, subject as Hex, { ...detail.set, changedBlock: block });
    }
  },

  async forget(db, swarmId) {
    for (const table of ["swarms", "swarm_seats"] as const) {
      await swarmsOf(db)
        .deleteFrom(table)
        .where("swarm_id", "=", swarmId as Hex)
        .execute();
    }
  },
};

async function meaningOf(
  { eventName, args, blockNumber: block }: ReturnType<typeof eventsIn>[number],
  world: World,
  stateBlock: bigint,
): Promise<SwarmChange | undefined> {
  switch (eventName) {
    case "SwarmFormed": {
      const { swarmId, initiator, originRef } = args;
      const { obligation } = await world.swarms.registry.at(stateBlock).read("objectiveOf", [swarmId]);
      const tenders: Address | undefined = world.addresses["8414/TaskToken"];
      const isTender = obligation.target === tenders && obligation.chainId === BigInt(world.chainId);
      const charter = await charterAt(args.charterURI, args.charterHash, 0n);
      return {
        formed: {
          ...{ swarmId, initiator, originRef, formedBlock: block, changedBlock: block, charter, earlierCharters: [] },
          ...{ state: "FORMING", outcome: "NONE", account: null, tokenId: isTender ? obligation.id : null },
        },
      };
    }
    case "CharterAmended": {
      const { timestamp } = await world.reader.at(block).block();
      return { set: { charter: await charterAt(args.charterURI, args.charterHash, timestamp) } };
    }
    case "AccountSet":
      return { set: { account: args.account } };
    case "SwarmConcluded":
      return { set: { state: "CONCLUDING", outcome: SwarmOutcome.nameOf(args.outcome) } };
    case "SwarmActivated":
    case "SwarmResumed":
    case "SwarmSuspended":
    case "SwarmDissolved":
      return { set: { state: STATES[eventName] } };
    case "MemberApplied":
    case "MemberAdmitted":
    case "MemberActivated":
    case "MemberReinstated":
    case "MemberSuspended":
    case "MemberExited":
      return { seat: { account: args.account, status: STATUSES[eventName] } };
    default:
      return undefined;
  }
}

/** What a stranger's pack says, if it is inline, well formed and the one that has this hash. */
export async function charterAt(uri: string, hash: Hex, since: bigint): Promise<Charter> {
  const unread = { hash, since, goal: null, terms: null, shares: null };
  try {
    const pack = asSwarmPack(await inlineJson(uri));
    if (packHashes(pack).charterHash !== hash) return unread;

    const { terms } = pack.commitment ?? {};
    const goal = pack.objective.goal.slice(0, MAX_TERMS);
    return { hash, since, goal, terms: typeof terms === "string" ? terms : null, shares: sharesIn(pack) };
  } catch {
    // Nothing above asks the chain, so whatever failed is the pack's fault, and must not stop the index.
    return unread;
  }
}

async function amend(db: Database, swarmId: Hex, fields: Partial<IndexedSwarm>): Promise<void> {
  const known = await findSwarm({ db }, swarmId);
  if (known === undefined) return;
  const earlierCharters = fields.charter ? [...known.earlierCharters, known.charter] : known.earlierCharters;
  await saveSwarm(db, { ...known, ...fields, earlierCharters });
}

async function saveSwarm(db: Database, swarm: IndexedSwarm): Promise<void> {
  const { swarmId, initiator, originRef, tokenId, account, state } = swarm;
  const row = {
    ...{ swarm_id: swarmId, initiator, origin_ref: originRef, account, state, detail: encode(swarm) },
    token_id: tokenId === null ? null : String(tokenId),
    formed_block: Number(swarm.formedBlock),
    changed_block: Number(swarm.changedBlock),
  };
  await swarmsOf(db)
    .insertInto("swarms")
    .values(row)
    .onConflict((conflict) => conflict.column("swarm_id").doUpdateSet(row))
    .execute();
}

async function saveSeat(db: Database, swarm_id: Hex, { account, status }: Omit<Seat, "has_joined">): Promise<void> {
  const change = status === "ACTIVE" ? { status, has_joined: 1 } : { status };
  await swarmsOf(db)
    .insertInto("swarm_seats")
    .values({ swarm_id, account, has_joined: 0, ...change })
    .onConflict((conflict) => conflict.columns(["swarm_id", "account"]).doUpdateSet(change))
    .execute();
}
