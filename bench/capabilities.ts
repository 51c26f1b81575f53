import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "../core/formats/json.ts";
import { serveEntrances } from "../features/entrances.ts";
import { FEATURES } from "../features/index.ts";
import { createCatalog } from "../node/catalog/catalog.ts";
import type { Cell } from "../node/cell.ts";
import { callerOf } from "../tasks/capabilities/caller.ts";
import { AUDIT_CASES } from "./audit-cases.ts";
import { bornCell, endow, ROOMY } from "./cell.ts";
import { HIRING_CASES } from "./hiring-cases.ts";
import { MONEY_CASES } from "./money-cases.ts";
import { median, millisecondsOf, type Row, ratioOf } from "./rows.ts";
import { SERVICE_CASES } from "./service-cases.ts";
import { SKILL_CASES } from "./skill-cases.ts";
import { SWARM_CASES } from "./swarm-cases.ts";
import { X402_CASES } from "./x402-cases.ts";

/** A served cell that no budget holds back. All cases share it. */
export type Rig = {
  cell: Cell;
  /** An empty folder. */
  scratch: string;
  /** Calls a capability as the command line does. A refusal ends the benchmark. */
  invoke(name: string, input: object): Promise<Record<string, unknown>>;
  /** Another number at each call, for names and inputs that must not repeat. */
  serial(): number;
};

export type Case = {
  /** L2 for the jobs that are held to it by name. */
  id?: "L2";
  work: string;
  /** The usual size, and what it counts. The large one is ten times that. */
  size: [usual: number, unit: string];
  /** Sets up one round at a size, and gives the part that is timed. */
  prepare(rig: Rig, size: number): Promise<() => Promise<unknown>>;
};

/** A feature adds its cases here. */
const CASES: readonly Case[] = [
  ...SKILL_CASES,
  ...AUDIT_CASES,
  ...HIRING_CASES,
  ...MONEY_CASES,
  ...SWARM_CASES,
  ...SERVICE_CASES,
  ...X402_CASES,
];

const GROWTH = 10;
const TARGET = 12;
const ROUNDS = 5;

/** Each capability at its usual size and at ten times that, which may take twelve times as long. Medians count. */
export async function measureCapabilities(progress: (message: string) => void): Promise<Row[]> {
  const dir = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const born = await bornCell(dir, {
    tenders: 0,
    overrides: { runtime: { http: { rateLimitPerMinute: 100_000 } }, policy: { budget: ROOMY } },
  });
  const { cell } = born;
  await endow(born);
  const catalog = createCatalog(cell, FEATURES);
  const server = await serveEntrances(catalog, { listen: "127.0.0.1:0" });

  let count = 0;
  async function invoke(name: string, input: object) {
    const answer = await catalog.invoke(name, input, callerOf({}));
    if (!("output" in answer)) throw new Error(`${name} was refused: ${stringify(answer)}`);
    return Object(answer.output);
  }

  async function timeOf({ prepare }: Case, size: number): Promise<number> {
    const scratch = await mkdtemp(join(dir, "round-"));
    return millisecondsOf(await prepare({ cell, scratch, invoke, serial: () => ++count }, size));
  }

  async function rowOf(each: Case): Promise<Row> {
    const [size, unit] = each.size;
    const [usual, large]: [number[], number[]] = [[], []];
    // The first round loads code and starts workers, and does not count.
    await timeOf(each, size);
    for (let round = 0; round < ROUNDS; round++) {
      usual.push(await timeOf(each, size));
      large.push(await timeOf(each, size * GROWTH));
    }

    const [figure, baseline] = [median(large), median(usual)];
    const work = `${each.work}: ${size * GROWTH} ${unit} against ${size}`;
    progress(`${work}: ${figure} ms and ${baseline} ms`);
    const ratio = ratioOf(figure, baseline);
    return { id: each.id ?? "C", work, unit: "ms", figure, baseline, ratio, target: TARGET, met: ratio <= TARGET };
  }

  try {
    const rows: Row[] = [];
    for (const each of CASES) rows.push(await rowOf(each));
    return rows;
  } finally {
    await server.close();
    await cell.close();
    await rm(dir, { recursive: true });
  }
}
