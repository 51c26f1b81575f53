import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveEntrances } from "../features/entrances.ts";
import { FEATURES } from "../features/index.ts";
import { createCatalog } from "../node/catalog/catalog.ts";
import type { Cell } from "../node/cell.ts";
import { AUDIT_CASES } from "./audit-cases.ts";
import { bornCell, endow, ROOMY, shareChain } from "./cell.ts";
import { memoryRow, peakOf } from "./command.ts";
import { directly, ENTRANCES, type Entrance, type Invoke, openEntrances } from "./entrances.ts";
import { HIRING_CASES } from "./hiring-cases.ts";
import { MONEY_CASES } from "./money-cases.ts";
import { median, millisecondsOf, type Row, ratioOf } from "./rows.ts";
import { SERVICE_CASES } from "./service-cases.ts";
import { SKILL_CASES } from "./skill-cases.ts";
import { SWARM_CASES } from "./swarm-cases.ts";
import { WORK_CASES } from "./work-cases.ts";
import { X402_CASES } from "./x402-cases.ts";

/** A served cell that no budget holds back. All cases share it. */
export type Rig = {
  cell: Cell;
  /** An empty folder. */
  scratch: string;
  /** In the part that is timed, it goes through the entrance whose turn it is. */
  invoke: Invoke;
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
  /** For a job that streams: the command that does it, whose memory must stay flat. */
  command?(rig: Rig, size: number): Promise<string[]>;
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
  ...WORK_CASES,
];

const GROWTH = 10;
const TARGET = 12;
/** A command is slow, and most of its time is the same start. */
const ROUNDS: Record<Entrance, number> = { HTTP: 3, MCP: 3, CLI: 1 };

/** Through each entrance, the usual size and ten times that, which may take twelve times as long. Medians count. */
export async function measureCapabilities(progress: (message: string) => void): Promise<Row[]> {
  const dir = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const born = await bornCell(dir, {
    tenders: 0,
    overrides: { runtime: { http: { rateLimitPerMinute: 100_000 } }, policy: { budget: ROOMY } },
  });
  const { cell } = born;
  await endow(born);
  const rpc = await shareChain(born);
  const catalog = createCatalog(cell, FEATURES);
  const server = await serveEntrances(catalog, { listen: "127.0.0.1:0" });
  const { through, close } = await openEntrances(born, server.url);

  let count = 0;
  const timed: string[] = [];
  const rigWith = async (invoke: Invoke): Promise<Rig> => {
    return { cell, scratch: await mkdtemp(join(dir, "round-")), invoke, serial: () => ++count };
  };

  async function timeOf({ prepare }: Case, size: number, entrance: Entrance): Promise<number> {
    let invoke = directly(catalog);
    const work = await prepare(await rigWith((name, input) => invoke(name, input)), size);
    invoke = (name, input) => {
      timed.push(name);
      return through[entrance](name, input);
    };
    return millisecondsOf(work);
  }

  async function* rowsOf(each: Case): AsyncGenerator<Row> {
    const { id = "C", command } = each;
    const [size, unit] = each.size;
    const sizes = `${size * GROWTH} ${unit} against ${size}`;
    // The first round loads code and starts workers, and does not count.
    const calledBefore = timed.length;
    await timeOf(each, size, "HTTP");
    const usesEntrance = timed.length > calledBefore;

    for (const entrance of usesEntrance ? ENTRANCES : ENTRANCES.slice(0, 1)) {
      const [usual, large]: [number[], number[]] = [[], []];
      for (let round = 0; round < ROUNDS[entrance]; round++) {
        usual.push(await timeOf(each, size, entrance));
        large.push(await timeOf(each, size * GROWTH, entrance));
      }

      const [figure, baseline] = [median(large), median(usual)];
      const work = `${each.work}${usesEntrance ? ` over ${entrance}` : ""}: ${sizes}`;
      progress(`${work}: ${figure} ms and ${baseline} ms`);
      const ratio = ratioOf(figure, baseline);
      yield { id, work, unit: "ms", figure, baseline, ratio, target: TARGET, met: ratio <= TARGET };
    }

    if (command === undefined) return;
    const peakAt = async (at: number) => peakOf(born, await command(await rigWith(directly(catalog)), at));
    yield memoryRow(id, `${each.work}: ${sizes}`, [await peakAt(size), await peakAt(size * GROWTH)]);
  }

  try {
    const rows: Row[] = [];
    for (const each of CASES) rows.push(...(await Array.fromAsync(rowsOf(each))));

    const untimed = catalog.names.filter((name) => catalog.find(name)?.action !== "read" && !timed.includes(name));
    progress(`No case times these writes: ${untimed.join(", ")}`);
    return rows;
  } finally {
    await close();
    await server.close();
    await cell.close();
    rpc.close();
    await rm(dir, { recursive: true });
  }
}
