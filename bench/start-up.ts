import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { modulePath } from "../core/places.ts";
import { loadConfig } from "../node/config-file.ts";
import { overHttp, overStdio, type Place, startProcess, timeAnswer } from "./first-answers.ts";
import { installPackage } from "./install.ts";
import { timeNode } from "./processes.ts";
import { median, type Row, ratioOf } from "./rows.ts";

const ROUNDS = 5;
const FLOOR = fileURLToPath(new URL("start-up-floor.js", import.meta.url));
const ANY_PORT = "127.0.0.1:0";
const QUICKSTART = ["quickstart", "--port", "0"];

type Progress = (message: string) => void;

function rowOf(id: string, work: string, unit: Row["unit"], figure: number, baseline: number, target: number): Row {
  const ratio = ratioOf(figure, baseline);
  return { id, work, unit, figure, baseline, ratio, target, met: ratio <= target };
}

/** U1 to U6: how soon the installed package answers, and the room that it takes. */
export async function measureStartUp(progress: Progress): Promise<Row[]> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  try {
    progress("Building and installing the package...");
    const { foga, megabytes } = installPackage(scratch);
    const place = { cwd: scratch, env: { FOGA_HOME: join(scratch, "home"), FOGA_CACHE_DIR: join(scratch, "cache") } };
    const quickstart = async (home: string) =>
      median([
        await timeNode(
          [foga, ...QUICKSTART, "--listen", ANY_PORT, "--exit"],
          { ...place.env, FOGA_HOME: join(scratch, home) },
          scratch,
        ),
      ]);
    const [cold, warm] = [await quickstart("first"), await quickstart("second")];

    return [
      ...(await measureAnswers(foga, place, progress)),
      rowOf("U5", "the first quickstart, against the second", "s", cold, warm, 1.5),
      rowOf("U6", "a Hardhat project with the package, and without", "MB", megabytes.with, megabytes.without, 3),
    ];
  } finally {
    await rm(scratch, { recursive: true });
  }
}

async function measureAnswers(foga: string, place: Place, progress: Progress): Promise<Row[]> {
  const chain = startProcess([foga, ...QUICKSTART, "--no-serve", "--json"], place);
  try {
    await chain.line();
    const cell = join(place.cwd, "home/quickstart/cell.config.json");
    const [rpc = ""] = [(await loadConfig(cell)).rpc ?? []].flat();
    const toItsEnd = (args: string[]) => timeNode(args, place.env, place.cwd);
    const cases = [
      { id: "U1", work: "foga --help", args: ["--help"], floor: ["--eval", "0"], time: toItsEnd, target: 3 },
      {
        id: "U2",
        work: "a read through the CLI",
        args: ["cell", "cell_status", "--cell", cell],
        floor: [FLOOR, "read", rpc],
        time: toItsEnd,
      },
      {
        id: "U3",
        work: "stdio MCP, to its first tool's answer",
        args: ["mcp", "--cell", cell],
        floor: [FLOOR, "mcp", rpc],
        time: (args: string[]) => timeAnswer(args, place, overStdio),
      },
      {
        id: "U4",
        work: "node serve, to its first answer",
        args: ["node", "serve", "--cell", cell, "--listen", ANY_PORT, "--json"],
        floor: [FLOOR, "serve", rpc],
        time: (args: string[]) => timeAnswer(args, place, overHttp),
      },
    ];

    const rows: Row[] = [];
    for (const { id, work, args, floor, time, target = 2 } of cases) {
      const [installed = 0, checkout, bare = 0] = await inTurns(time, [
        [foga, ...args],
        [modulePath("bin/foga"), ...args],
        floor,
      ]);
      progress(`${work}: ${installed} ms installed, ${checkout} ms from the checkout, and the floor ${bare} ms`);
      rows.push(rowOf(id, work, "ms", installed, bare, target));
    }
    return rows;
  } finally {
    await chain.stop();
  }
}

/** Each command's median, in milliseconds. The first round warms the caches, and does not count. */
async function inTurns(time: (args: string[]) => Promise<number>, commands: string[][]): Promise<number[]> {
  const samples = commands.map((): number[] => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [index, args] of commands.entries()) samples[index]?.push(Math.round((await time(args)) * 1000));
  }
  return samples.map((times) => median(times.slice(1)));
}
