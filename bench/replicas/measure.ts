import { setMaxListeners } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setInterval, setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../../core/store/store.ts";
import { FEATURES } from "../../features/index.ts";
import { migrationsOf } from "../../node/home.ts";
import { isPostgresInstalled, startPostgresServer } from "../postgres.ts";
import { median, type Row, ratioOf } from "../rows.ts";
import { createClients, OWN_TENDER_SECONDS } from "./clients.ts";
import { type Fleet, launchFleet } from "./fleet.ts";
import { type Stage, setStage, type Tenant } from "./stage.ts";
import { faultsOnChain, type Told } from "./verdict.ts";

const CELLS = 50;
const REPLICAS = 3;
const BLOCK_MS = 2000;
const KILL_EVERY_MS = 10_000;
const WORK_MS = 60_000;
/** Between two kills, so that all three replicas are at work. */
const DATABASE_CRASH_MS = 37_000;
const PATIENCE_MS = 300_000;
const SETTLING_MS = 90_000;

type Progress = (message: string) => void;

/** L4: cells earn, spend and reclaim while their replicas are killed in turn and their database crashes once. */
export async function measureReplicas(progress: Progress, cells = CELLS): Promise<Row[]> {
  if (!isPostgresInstalled) {
    progress("Skipped: PostgreSQL is not installed.");
    return [];
  }
  const endings: (() => unknown)[] = [];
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
  while (fleet.urls().length < REPLICAS) await sleep(100, undefined, { signal });

  await stage.chain.request("evm_setAutomine", false);
  await stage.chain.request("evm_setIntervalMining", BLOCK_MS);
  defer(() => stage.chain.request("evm_setIntervalMining", 0));
  const killing = killInTurn(fleet, signal);
  const crash = sleep(DATABASE_CRASH_MS, undefined, { signal }).then(() => {
    fleet.stopTiming();
    return database.restart("immediate");
  });
  const [told] = await Promise.all([work(stage, fleet, signal), crash]);
  const { faults, soundCells, transactions } = await settledVerdict(stage, told, database.url);
  ending.abort();

  faults.push(...fleet.crashes);
  progress(`${transactions} transactions, ${await killing} kills and one crash of the database`);
  for (const [what, seconds] of Object.entries(fleet.takeovers)) {
    progress(
      `After a kill, ${what} went on in ${median(seconds)} s, and ${Math.max(0, ...seconds)} s at worst (${seconds.length} times)`,
    );
  }
  for (const fault of faults) progress(fault);
  if (faults.length === 0 && !process.env.KEEP) await rm(scratch, { recursive: true });

  const figures = { figure: soundCells, baseline: cells, ratio: ratioOf(soundCells, cells), target: 1 };
  return {
    id: "L4",
    work: "cells without a fault, on replicas that die",
    unit: "cells",
    ...figures,
    met: faults.length === 0,
  };
}

async function killInTurn(fleet: Fleet, signal: AbortSignal): Promise<number> {
  let kills = 0;
  try {
    for await (const _ of setInterval(KILL_EVERY_MS, undefined, { signal })) fleet.kill(kills++ % REPLICAS);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return kills;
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

/** The verdict once nothing is left to do, or the time for that is over. A write that was signed and lost shows only in the store. */
async function settledVerdict(stage: Stage, told: Told, url: string) {
  const store = await openStore(url, migrationsOf(FEATURES));
  try {
    for (const deadline = Date.now() + SETTLING_MS; ; await sleep(BLOCK_MS)) {
      const open: string[] = [];
      for (const { name, account } of stage.tenants) {
        const { jobs, operations } = store.cell(account);
        for (const { id } of await jobs.open()) open.push(`${name}: the job ${id} is open`);
        for (const { nonce } of await operations.open()) open.push(`${name}: the nonce ${nonce} is stuck`);
      }
      const verdict = await faultsOnChain(stage, told);
      verdict.faults.push(...open);
      if (verdict.faults.length === 0 || Date.now() > deadline) return verdict;
    }
  } finally {
    await store.close();
  }
}
