import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { parseEther } from "viem";
import { bareActor } from "../core/chain/actor.ts";
import type { Endpoint } from "../core/chain/endpoints.ts";
import { runFlow } from "../core/flows/flow.ts";
import { postTender } from "../core/flows/post-tender.ts";
import { sha256Text } from "../core/formats/json.ts";
import { executeHeld } from "../features/skills/execute.ts";
import type { Catalog } from "../node/catalog/catalog.ts";
import type { Cell } from "../node/cell.ts";
import { callerOf } from "../tasks/capabilities/caller.ts";
import { startHost } from "../tasks/node/cells.ts";
import { bornCell, ROOMY } from "./cell.ts";
import { FOGA } from "./command.ts";
import { bearHosted } from "./hosted-cells.ts";
import { createMeter, type Meter } from "./meter.ts";
import { type Row, ratioOf } from "./rows.ts";
import { serveChain } from "./serve-chain.ts";

const MANY = 50;
const BLOCKS = 6;
const TENDERS = 8;
const FIRST_TURNS_MS = 6000;
const SKILL = "finch-extract-verify";

type Stranger = Awaited<ReturnType<typeof bornCell>>;

/** K: what a host's cells cost, with one and with many. Each baseline is the host of one, and the targets guard against a rise. */
export async function measureHosting(progress: (message: string) => void): Promise<Row[]> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const stranger = await bornCell(scratch, { tenders: 0 });
  const folder = join(scratch, "cells");
  const site = {
    folder,
    endpoint: stranger.endpoint,
    world: stranger.cell.config.world,
    store: join(scratch, "host.sqlite"),
    overrides: { policy: { budget: ROOMY } },
  };

  try {
    await bearHosted("cell-0", site);
    const one = await costsOf(folder, stranger);
    progress(`1 cell: ${JSON.stringify(one)}`);
    for (let serial = 1; serial < MANY; serial++) await bearHosted(`cell-${serial}`, site);
    const many = await costsOf(folder, stranger);
    progress(`${MANY} cells: ${JSON.stringify(many)}`);

    function row(cost: keyof typeof one, work: string, unit: Row["unit"], target: number): Row {
      const [figure, baseline] = [many[cost], one[cost]];
      const ratio = ratioOf(figure, baseline);
      return { id: "K", work: `${MANY} cells: ${work}`, unit, figure, baseline, ratio, target, met: ratio <= target };
    }
    return [
      row("blockRequests", "RPC requests when idle", "/block", 1),
      row("blockStatements", "SQL statements when idle", "/block", 1.5),
      row("tenderRequests", "RPC requests", "/tender", 1.2),
      row("tenderStatements", "SQL statements", "/tender", 2.5),
      // Each other cell notes the tender in its journal.
      row("tenderBytes", "bytes of database", "/tender", 2.5),
      row("residentMb", "resident memory when idle", "MB", 2),
    ];
  } finally {
    await stranger.cell.close();
    await rm(scratch, { recursive: true });
  }
}

async function costsOf(folder: string, stranger: Stranger) {
  const meter = createMeter(stranger.endpoint);
  const host = await startHost({ folder, endpoints: [meter.endpoint], listen: "127.0.0.1:0" });
  try {
    const worker = [...host.catalogs.values()].at(-1) as Catalog;
    const { cell } = worker;
    await meter.settle(cell);
    const start = meter.take(1);

    const heartbeat = cell.world.liveness.registry.call("heartbeat");
    const [from] = await stranger.chain.request<string[]>("eth_accounts");
    const cpu = process.cpuUsage();
    for (let block = 0; block < BLOCKS; block++) {
      // As in S5, every other block has a stranger's log.
      if (block % 2 === 0) await stranger.chain.request("evm_mine");
      else await stranger.chain.request("eth_sendTransaction", { from, to: heartbeat.to, data: heartbeat.data });
      await meter.settle(cell);
    }
    const { user, system } = process.cpuUsage(cpu);
    const idle = meter.take(BLOCKS);
    const tender = await tenderCosts(worker, stranger, meter);

    return {
      startRequests: start.requests,
      blockRequests: idle.requests,
      blockStatements: idle.statements,
      blockCpuMs: Math.round((user + system) / 1000 / BLOCKS),
      tenderRequests: tender.requests,
      tenderStatements: tender.statements,
      tenderBytes: tender.bytes,
      residentMb: await residentMb(folder, stranger.endpoint),
    };
  } finally {
    await host.stop();
    meter.stop();
  }
}

/** A stranger posts each tender, and one cell runs its skill and is paid. The blocks that this takes count too. */
async function tenderCosts(worker: Catalog, { cell: buyer, keys }: Stranger, meter: Meter) {
  const { cell } = worker;
  async function invoke(name: string, input: object) {
    const answer = await worker.invoke(name, input, callerOf({}));
    if (!("output" in answer)) throw new Error(`${name} was refused: ${JSON.stringify(answer)}`);
    return Object(answer.output);
  }

  await invoke("skill_mint", { skill: SKILL });
  await meter.settle(cell);
  const before = await bytesOf(cell);
  meter.take(1);

  const by = bareActor(buyer.sender.signer(keys.owner));
  const settleBy = (await buyer.chain.now()) + 86_400n;
  for (let serial = 0; serial < TENDERS; serial++) {
    const input = { document: `data:text/plain;base64,${btoa(`Total assets: ${settleBy}${serial}\n`)}` };
    const { packageHash, answer } = await meter.aside(() => executeHeld(cell, SKILL, input));
    const task = { skill: SKILL, packageHash, input };
    const offer = { task, acceptance: { answerHash: sha256Text(answer) }, reward: parseEther("0.001"), settleBy };
    const { tokenId } = await meter.aside(() => runFlow(`${settleBy}.${serial}`, postTender(by, buyer.world, offer)));
    await meter.settle(cell);
    const { resultHash } = await invoke("skill_run", { skill: SKILL, input });
    await invoke("tender_submit", { tokenId: String(tokenId), resultHash });
    await meter.settle(cell);
  }
  return { ...meter.take(TENDERS), bytes: Math.round(((await bytesOf(cell)) - before) / TENDERS) };
}

/** What rows and indexes fill, without the room that pages have left. */
async function bytesOf({ store }: Cell): Promise<number> {
  const { rows } = await sql<{ bytes: number }>`select sum(pgsize - unused) as bytes from dbstat`.execute(store.db);
  return Number(rows[0]?.bytes);
}

/** Of a real host, whose process holds no chain, once each watcher has had its first turn. */
async function residentMb(folder: string, endpoint: Endpoint): Promise<number> {
  const rpc = await serveChain(endpoint);
  const serve = [FOGA, "node", "serve", "--cells", folder, "--rpc", rpc.url, "--listen", "127.0.0.1:0", "--json"];
  const env = { PATH: process.env.PATH, FOGA_HOME: folder, FOGA_HOST_TOKEN: randomUUID() };
  const child = spawn(process.execPath, serve, { cwd: folder, env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  try {
    const [started] = await Promise.race([once(child.stdout, "data"), exited]);
    if (child.exitCode !== null) throw new Error("The host did not start.");
    await sleep(FIRST_TURNS_MS);
    const headers = { authorization: `Bearer ${env.FOGA_HOST_TOKEN}` };
    const metrics = await (await fetch(`${JSON.parse(started).url}/metrics`, { headers })).text();
    return Math.round(Number(/^process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 2 ** 20);
  } finally {
    child.kill();
    await exited;
    rpc.close();
  }
}
