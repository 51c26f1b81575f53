import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "../support/files.ts";
import { FOGA } from "../support/program.ts";

/** Starts the `foga` command in a scratch folder. */
export function foga(args, env = {}) {
  const cwd = scratchDir();
  const child = spawn(process.execPath, [FOGA, ...args], {
    cwd,
    env: { ...process.env, FOGA_HOME: cwd, NO_COLOR: "1", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (output[stream] += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));

  /** Resolves once its progress has shown this. */
  async function said(text) {
    const early = ended.then(({ stderr }) => assert.fail(`it ended before "${text}": ${stderr}`));
    early.catch(() => {});
    while (!output.stderr.includes(text)) await Promise.race([once(child.stderr, "data"), early]);
  }
  return { child, ended, said };
}

/** Starts a run. `finished` gives its report, and fails the test unless it exited 0. */
export function startLoop(args = [], env = {}) {
  const dir = join(scratchDir(), "run");
  const run = foga(["loop-d", "--dir", dir, "--json", ...args], env);
  const read = (name) => readFileSync(join(dir, name), "utf8");

  async function finished() {
    const { code, stdout, stderr } = await run.ended;
    assert.equal(code, 0, stderr);
    return { dir, read, progress: stderr, report: JSON.parse(stdout), path: join(dir, "evidence.json") };
  }
  return { ...run, read, finished };
}

/** The rows that did not pass, as `{ "D-19": "NotTested" }`. */
export const unpassed = ({ rows }) =>
  Object.fromEntries(rows.filter(({ verdict }) => verdict !== "Pass").map(({ id, verdict }) => [id, verdict]));

export const ALONE = { "D-19": "NotTested" };

/** What each node of a run logged when it started. */
export const startsIn = (log) =>
  log
    .split("\n")
    .filter((line) => line.includes("The node has started"))
    .map((line) => JSON.parse(line));

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // A process whose parent is gone can stay in the table, dead, until the system collects it.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

let stubRun;

/** One run with the stub, which the tests share. Its environment has a key that no node may see. */
export function runWithStub() {
  stubRun ??= startLoop(["--seed", "1"], { FOGA_OWNER_KEY: `0x${"11".repeat(32)}` }).finished();
  return stubRun;
}
