import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { mkdtemp, open, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { saveJson } from "../core/files.ts";
import { bornCell } from "./cell.ts";
import { FOGA, MEGABYTE, peakIn } from "./command.ts";
import { type Answer, FLOODS, type Flood, ordinaryCalls } from "./floods.ts";
import { percentile95, type Row, ratioOf } from "./rows.ts";
import { serveChain } from "./serve-chain.ts";

const CAP_MB = 512;
const FLOOD_MS = 8000;
const QUICK_MS = 1000;

/** F: a node on default settings, under a memory cap, meets each flood while ordinary callers go on. It needs Linux. */
export async function measureFloods(progress: (message: string) => void): Promise<Row[]> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const { cell, endpoint } = await bornCell(scratch, { tenders: 10 });
  const rpc = await serveChain(endpoint);
  await saveJson(cell.configPath, { ...JSON.parse(await readFile(cell.configPath, "utf8")), rpc: rpc.url });
  await cell.close();

  const node = await serveCapped(scratch, cell.configPath);
  try {
    const rows: Row[] = [];
    for (const flood of FLOODS) {
      rows.push(...(await meet(flood, node.url, progress)));
      progress(`The node has held ${node.weigh()} MB at most`);
    }
    return [...rows, rowOf(`the most resident memory, under a cap of ${CAP_MB} MB`, "MB", node.weigh(), CAP_MB)];
  } finally {
    await node.stop();
    rpc.close();
    await rm(scratch, { recursive: true });
  }
}

async function meet(flood: Flood, url: string, progress: (message: string) => void): Promise<Row[]> {
  const { name, refusal, prepare, send } = flood;
  await prepare?.(url);
  const ending = AbortSignal.timeout(FLOOD_MS);
  const [flooding, ordinary] = await Promise.all([send(url, ending), ordinaryCalls(url, ending)]);
  progress(`${name}: ${tally(flooding)}. Ordinary callers: ${tally(ordinary)}`);

  const unserved = ordinary.filter(({ status }) => status !== 200);
  if (unserved.length > 0) throw new Error(`Amid ${name}, ordinary callers got ${tally(unserved)}.`);
  const served = rowOf(`an ordinary call amid ${name}`, "ms", slowOf(ordinary), QUICK_MS);
  if (refusal === undefined) return [served];

  const refused = flooding.filter(({ status }) => status === refusal);
  if (refused.length < flooding.length / 2) throw new Error(`Most of ${name} did not get ${refusal}.`);
  return [rowOf(`refusing ${name}`, "ms", slowOf(refused), QUICK_MS), served];
}

/** The node is told of no cap, and is killed if it passes it. */
async function serveCapped(dir: string, configPath: string) {
  const logPath = join(dir, "node.log");
  const log = await open(logPath, "w");
  const serve = [FOGA, "node", "serve", "--cell", configPath, "--listen", "127.0.0.1:0", "--json"];
  const child = spawn(process.execPath, serve, {
    cwd: dir,
    env: { ...process.env, FOGA_HOME: dir },
    stdio: ["ignore", "pipe", log.fd],
  });
  const exited = once(child, "exit");
  const { value: started } = await createInterface(child.stdout as NodeJS.ReadableStream)
    [Symbol.asyncIterator]()
    .next();
  if (started === undefined) throw new Error(`The node did not start:\n${await readFile(logPath, "utf8")}`);

  let peakMb = 0;
  function weigh() {
    const peak = peakIn(readFileSync(`/proc/${child.pid}/status`, "utf8"));
    if (peak > 0) peakMb = Math.ceil(peak / MEGABYTE);
    if (peakMb > CAP_MB) child.kill("SIGKILL");
    return peakMb;
  }
  const watch = setInterval(weigh, 50);
  child.once("exit", () => clearInterval(watch));

  return {
    url: String(JSON.parse(started).url),
    weigh,
    async stop() {
      child.kill();
      await exited;
      await log.close();
    },
  };
}

const slowOf = (answers: Answer[]) => percentile95(answers.map(({ ms }) => ms));

const tally = (answers: Answer[]) =>
  [...Map.groupBy(answers, ({ status }) => status)].map(([status, { length }]) => `${length} × ${status}`).join(", ");

function rowOf(work: string, unit: Row["unit"], figure: number, bound: number): Row {
  return {
    id: "F",
    work,
    unit,
    figure,
    baseline: bound,
    ratio: ratioOf(figure, bound),
    target: 1,
    met: figure <= bound,
  };
}
