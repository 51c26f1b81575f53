import { type ChildProcess, execFile } from "node:child_process";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Born } from "./cell.ts";
import { type Row, ratioOf } from "./rows.ts";

export const FOGA = fileURLToPath(new URL("../bin/foga.ts", import.meta.url));
export const MEGABYTE = 2 ** 20;
const FLAT = 1.2;

/** Runs `foga` in a cell's folder, with the operator's key. It must succeed. The promise has the process as `child`. */
export function foga({ cell, operatorKey }: Born, args: string[], nodeFlags: string[] = []) {
  const cwd = dirname(cell.configPath);
  const env = { ...process.env, FOGA_HOME: cwd, FOGA_OPERATOR_KEY: operatorKey };
  return promisify(execFile)(process.execPath, [...nodeFlags, FOGA, ...args], { cwd, env, maxBuffer: 256 * MEGABYTE });
}

/** A process inherits its parent's `maxRSS`, and this parent holds the chain. Linux's own mark begins anew. */
const TELL_STATUS = `data:text/javascript,import { readFileSync } from "node:fs";
  process.on("exit", () => console.error(readFileSync("/proc/self/status", "utf8")))`;

export const peakIn = (status: string) => Number(/^VmHWM:\s*(\d+)/m.exec(status)?.[1]) * 1024;

/** The most resident bytes that a command had. V8 is told to collect early, so that garbage does not pass for need. */
export async function peakOf(born: Born, args: string[]): Promise<number> {
  const { stderr } = await foga(born, args, ["--optimize-for-size", "--import", TELL_STATUS]);
  return peakIn(stderr);
}

/** The resident bytes of a running process. */
export async function residentOf({ pid }: ChildProcess): Promise<number> {
  return Number((await promisify(execFile)("ps", ["-o", "rss=", "-p", String(pid)])).stdout) * 1024;
}

/** Resident memory counts as flat if the larger work needs at most a fifth more. */
export function memoryRow(id: string, work: string, bytes: readonly number[]): Row {
  const [baseline = 0, figure = 0] = bytes.map((each) => Math.round(each / MEGABYTE));
  const ratio = ratioOf(figure, baseline);
  return { id, work, unit: "MB", figure, baseline, ratio, target: FLAT, met: ratio <= FLAT };
}
