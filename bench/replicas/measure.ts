import { setMaxListeners } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore, type Store } from "../../core/store/store.ts";
import { FEATURES } from "../../features/index.ts";
import { migrationsOf } from "../../node/tables.ts";
import { isPostgresInstalled, startPostgresServer } from "../postgres.ts";
import { median, type Row, ratioOf } from "../rows.ts";
import { createClients, OWN_TENDER_SECONDS } from "./clients.ts";
import { type Fleet, launchFleet } from "./fleet.ts";
import { type Stage, setStage, type Tenant } from "./stage.ts";
import { auditOf, type Told } from "./verdict.ts";

const CELLS = 50;
const REPLICAS = 3;
const BLOCK_MS = 2000;
const KILL_EVERY_MS = 10_000;
const WORK_MS = 60_000;
/** Between two kills, so that all three replicas are at work. */
const DATABASE_CRASH_MS = 37_000;
const PATIENCE_MS = 900_000;
const STANDSTILL_MS = 90_000;
const VERDICT_EVERY_MS = 5000;

type Progress = (message: string) => void;

/** L4: cells earn, spend and reclaim while their replicas are killed in turn and their database crashes once. */
export async function measureReplicas(progress: Progress, cells = CELLS): Promise<Row[]> {
  if (!isPostgresInstalled) {
    progress("Skipped: PostgreSQL is not installed.");
    return [];
  }
  const endings: (() => unknown)[] = [];
  // Only an exit ends the database's server and the replicas.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  try {
    return [await run(progress, cells, (ending) => endings.unshift(ending))];
  } finally {
    for (const end of endings) await end();
  }
}

async function run(progress: Progress, cells: number, defer: (ending: () => unknown) => void): Promise<Row> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const logPath = join(scratch, "replicas.log");

  const database = await startPostgresServer({ isDurable: true });
  defer(database.close);
  const stage = await setStage(scratch, database.url, cells);
  defer(stage.close);
  progress(`${cells} cells are born. The replicas' log is ${logPath}`);

  const fleet = launchFleet(stage.folder, REPLICAS, logPath);
  defer(fleet.close);
  const ending = new AbortController();
  defer(() => ending.abort());
  const signal = AbortSignal.any([ending.signal, AbortSignal.timeout(PATIENCE_MS)]);
  setMaxListeners(0, signal);
  await untilServing(REPLICAS, fleet, signal);

  await stage.chain.request("evm_setAutomine", false);
  await stage.chain.request("evm_setIntervalMining", BLOCK_MS);
  defer(() => stage.chain.request("evm_setIntervalMining", 0));
  const killing = killInTurn(fleet, signal);
  const crash = sleep(DATABASE_CRASH_MS, undefined, { signal }).then(() => {
    fleet.stopTiming();
    return database.restart("immediate");
  });
  const [told] = await Promise.all([work(stage, fleet, signal), crash]).catch((error) => {
    throw signal.aborted
      ? new Error(`Some callers had no answer after ${PATIENCE_MS / 1000} s. See ${logPath}.`)
      : error;
  });
  const { faults, soundCells, transactions } = await settledVerdict(stage, told, database.url, signal);
  ending.abort();

  faults.push(...fleet.crashes);
  const pauses = await killing;
  const secondsApart = Math.round(pauses.reduce((all, pause) => all + pause, 0) / pauses.length / 1000);
  progress(`${transactions} transactions, ${pauses.length} kills and one crash of the database`);
  for (const [what, seconds] of Object.entries(fleet.takeovers)) {
    progress(
      `After a kill, ${what} went on in ${median(seconds)} s, and ${Math.max(0, ...seconds)} s at worst (${seconds.length} times)`,
    );
  }
  for (const fault of faults) progress(fault);
  await fleet.close();
  if (faults.length === 0) await rm(scratch, { recursive: true });

  const figures = { figure: soundCells, baseline: cells, ratio: ratioOf(soundCells, cells), target: 1 };
  return {
    id: "L4",
    work: `cells without a fault, with a replica killed every ${secondsApart} s`,
    unit: "cells",
    ...figures,
    met: faults.length === 0 && secondsApart <= KILL_EVERY_MS / 1000,
  };
}

async function untilServing(count: number, fleet: Fleet, signal: AbortSignal): Promise<void> {
  while (fleet.urls().length < count) await sleep(100, undefined, { signal });
}

/**
 * Gives the milliseconds before each kill. None takes the last replica that serves, because on a machine too busy to
 * start one in time nothing would ever be served, and the run would show nothing.
 */
async function killInTurn(fleet: Fleet, signal: AbortSignal): Promise<number[]> {
  const pauses: number[] = [];
  try {
    for (;;) {
      const since = Date.now();
      await sleep(KILL_EVERY_MS, undefined, { signal });
      await untilServing(2, fleet, signal);
      fleet.kill(pauses.length % REPLICAS);
      pauses.push(Date.now() - since);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return pauses;
}

/** Each kind of work is spread over the run, so that every kill meets some. */
async function work({ chain, tenants, jar }: Stage, fleet: Fleet, signal: AbortSignal): Promise<Told> {
  const clients = createClients(fleet, signal);
  const spread = <Item, Result>(items: Item[], spanMs: number, act: (item: Item) => Promise<Result>) =>
    items.map((item, index) => sleep((spanMs * index) / items.length, item, { signal }).then(act));

  const posting = spread(tenants, WORK_MS / 2, clients.postOwnTender);
  const refunding = Promise.all(posting).then(() => chain.request("evm_increaseTime", OWN_TENDER_SECONDS + 1));
  const tenders = tenants.flatMap((tenant) => tenant.tenders.map((tokenId) => ({ tenant, tokenId })));
  const assigning = spread(tenders.reverse(), WORK_MS, ({ tenant, tokenId }) => clients.assign(tenant, tokenId));
  const paying = spread([...tenants.entries()], WORK_MS, async ([index, tenant]): Promise<[Tenant, bigint[]]> => {
    await posting[index];
    return [tenant, await clients.overspend(tenant, jar)];
  });

  const [told] = await Promise.all([Promise.all(paying), refunding, ...assigning]);
  return new Map(told);
}

/** The verdict once nothing is left to do, or nothing has been mined for long. Slow work is not stuck work. */
async function settledVerdict(stage: Stage, told: Told, url: string, signal: AbortSignal) {
  const store = await openStore(url, migrationsOf(FEATURES));
  const faultsOnChain = auditOf(stage, told);
  let last = { transactions: 0, at: Date.now() };
  try {
    for (; ; await sleep(VERDICT_EVERY_MS)) {
      const verdict = await faultsOnChain();
      if (verdict.transactions > last.transactions) last = { transactions: verdict.transactions, at: Date.now() };
      const isOver = signal.aborted || Date.now() - last.at > STANDSTILL_MS;
      if (verdict.faults.length === 0 || isOver) verdict.faults.push(...(await leftOpen(stage, store)));
      if (verdict.faults.length === 0 || isOver) return verdict;
    }
  } finally {
    await store.close();
  }
}

/** A write that was signed and lost shows only in the store. */
async function leftOpen({ tenants }: Stage, store: Store): Promise<string[]> {
  const open: string[] = [];
  for (const { name, account } of tenants) {
    const { jobs, operations } = store.cell(account);
    for (const { id } of await jobs.open()) open.push(`${name}: the job ${id} is open`);
    for (const { keys, status } of await operations.open())
      open.push(`${name}: the write ${keys[0]} is still ${status}`);
  }
  return open;
}
