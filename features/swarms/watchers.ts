import { sum } from "../../core/amounts.ts";
import { DAY } from "../../core/time.ts";
import type { Cell } from "../../node/cell.ts";
import { type Duty, dutyWatcher } from "../../node/watchers/duties.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import { creditsOf } from "../market/queries.ts";
import { deadlineOf } from "../market/tender.ts";
import { bookPayouts, payoutsOf } from "./payouts.ts";
import { joinedRows, swarmsIn, workOf } from "./queries.ts";
import { shareOf } from "./shares.ts";
import type { Charter, IndexedSwarm } from "./tables.ts";

const MILLION = 1_000_000n;

const liveRows = (...whose: Parameters<typeof joinedRows>) => joinedRows(...whose).where("state", "!=", "DISSOLVED");

/** As a lead, claims and shares each reward. As a member, warns of one that its lead leaves unshared. */
export const sharingWatcher = dutyWatcher("swarm rewards", dutiesOf, ({ db, cell }) => [liveRows({ db }, cell)]);

async function dutiesOf(cell: Cell, now: bigint): Promise<Duty[]> {
  const swarms = await swarmsIn(liveRows(cell.store, cell.address));
  return (await Promise.all(swarms.map((swarm) => dutyIn(cell, swarm, now)))).filter((duty) => duty !== undefined);
}

async function dutyIn({ store, address }: Cell, swarm: IndexedSwarm, now: bigint): Promise<Duty | undefined> {
  const work = await workOf(store, swarm);
  if (work === undefined) return undefined;
  const { swarmId, initiator: lead } = swarm;
  const judged = deadlineOf(work.submission, work.tender);

  if (lead !== address) {
    const says = "A swarm's lead has not shared its reward";
    const overdue = {
      event: "share-overdue",
      says,
      from: judged,
      until: judged + 30n * DAY,
      detail: { swarmId, lead },
    };
    return now > judged + DAY ? { key: swarmId, ...overdue } : undefined;
  }

  const step = (name: string, capability: string) => ({ key: `${name}:${swarmId}`, capability, input: { swarmId } });
  if (work.submission.status === "Pending") return now > judged ? step("swarm-claim", "swarm_claim") : undefined;
  const isCredited = (await creditsOf(store, work.account)).some(({ tokenId }) => tokenId === swarm.tokenId);
  return isCredited ? step("swarm-credit", "swarm_claim") : step("swarm-share", "swarm_share");
}

/**
 * Tells of each change to the cell's share and, when a swarm ends, compares what the cell got with that share. A lead's
 * operator key, used outside its node, can take all.
 */
export const auditWatcher: Watcher = {
  name: "swarm shares",
  concerns: ({ db, cell, since }) => [joinedRows({ db }, cell).where("changed_block", ">", since)],

  start({ cell }) {
    const { store, address } = cell;
    const once = (name: string, work: () => Promise<void>) => store.facts.remember(name, () => work().then(() => true));
    let seen = -1n;

    return async ({ head, isAfresh }) => {
      const changed = joinedRows(store, address).where("changed_block", ">", isAfresh ? -1 : Number(seen));
      for (const swarm of await swarmsIn(changed)) {
        const { swarmId, charter, earlierCharters, state } = swarm;
        if (earlierCharters.length > 0) await once(`swarm-amended:${swarmId}:${charter.hash}`, () => tell(cell, swarm));
        if (state === "DISSOLVED") await once(`swarm-audited:${swarmId}`, () => audit(cell, swarm, head.number));
      }
      seen = head.number;
    };
  },
};

async function tell({ store, log, address }: Cell, { swarmId, charter, earlierCharters }: IndexedSwarm): Promise<void> {
  const partIn = (version?: Charter) => Number(shareOf(address, MILLION, version?.shares ?? []));
  const detail = {
    swarmId,
    charterHash: charter.hash,
    millionthsBefore: partIn(earlierCharters.at(-1)),
    millionths: partIn(charter),
  };
  await store.journal.append("swarm-amended", detail);
  log.warn(detail, "A swarm's charter has changed");
}

async function audit(cell: Cell, swarm: IndexedSwarm, head: bigint): Promise<void> {
  const work = await workOf(cell.store, swarm);
  if (!work?.shares) return;
  await bookPayouts(cell, swarm, head);

  const { asset, rewardPerCompletion: reward } = work.tender.terms;
  const own = (await payoutsOf(cell, swarm)).filter((paid) => paid.account === cell.address && paid.asset === asset);
  const [got, due] = [sum(own.map(({ amount }) => amount)), shareOf(cell.address, reward, work.shares)];
  const detail = { swarmId: swarm.swarmId, lead: swarm.initiator, asset, got: String(got), due: String(due) };
  await cell.store.journal.append(got < due ? "share-short" : "share-received", detail);
  if (got < due) cell.log.warn(detail, "A swarm has ended without paying the cell's whole share");
}
