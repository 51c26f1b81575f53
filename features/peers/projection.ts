import { isAddressEqual } from "viem";
import type { World } from "../../core/world/world.ts";
import type { Change, Projection } from "../../node/follower/projection.ts";
import { agents } from "./index/agents.ts";
import { skillListings, tenderListings } from "./index/listings.ts";
import { callPayments, tenderPayments } from "./index/payments.ts";
import { ratings } from "./index/ratings.ts";
import { standings } from "./index/standings.ts";

/** Applied in this order, since a rating is judged by the wallets and the payments before it. */
const PARTS: readonly Projection[] = [
  agents,
  standings,
  skillListings,
  tenderListings,
  tenderPayments,
  callPayments,
  ratings,
];

const contractsOf = (world: World) => [...new Set(PARTS.flatMap((part) => part.contracts(world)))];
const prefixOf = ({ name }: Projection) => `${name}/`;

/** The parts move as one, under one cursor. It reads the index of tenders, skills and money, so it comes after them. */
export const peerProjection: Projection = {
  name: "peers",
  group: "peers",
  contracts: contractsOf,

  async changesOf(logs, world, stateFor) {
    const changes: Change[] = [];
    for (const part of PARTS) {
      const contracts = part.contracts(world);
      const own = logs.filter((log) => contracts.some((address) => isAddressEqual(address, log.address)));
      for (const change of await part.changesOf(own, world, stateFor)) {
        changes.push({ ...change, subject: prefixOf(part) + change.subject });
      }
    }
    return changes;
  },

  async apply(db, changes, timestamp) {
    for (const part of PARTS) {
      const prefix = prefixOf(part);
      const own = changes.filter(({ subject }) => subject.startsWith(prefix));
      await part.apply(
        db,
        own.map((change) => ({ ...change, subject: change.subject.slice(prefix.length) })),
        timestamp,
      );
    }
  },

  async forget(db, subject) {
    const part = PARTS.find((each) => subject.startsWith(prefixOf(each)));
    await part?.forget(db, subject.slice(prefixOf(part).length));
  },
};
