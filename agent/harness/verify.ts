import { lstatSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Hex } from "viem";
import { sha256Text } from "../../core/formats/json.ts";
import { type CommandSandbox, openSandbox } from "../../core/sandbox/command.ts";
import { beginCopy, fillCopy, lendDependencies, readableFrom, removeCopy, type Site } from "./copy.ts";
import { GitFailure, gitIn, namesIn } from "./git.ts";
import { protectedPathspecs, type Task } from "./task.ts";

/** A patch on the task's base. `restored` are the protected files that the worker changed, which it leaves out. */
export type Candidate = { hash: Hex; patch: string; files: string[]; restored: string[] };

/**
 * Accepted: every check passed. Failed: one did not, or ran out of time. Invalid: the patch is no candidate for this
 * task. Incomplete: the verifier could not run the checks, which says nothing of the patch.
 */
export type Verdict = "Accepted" | "Failed" | "Incomplete" | "Invalid";

export type CheckResult = { check: string; exitCode: number | null; output: string; durationMs: number };
export type Verification = { verdict: Verdict; reason: string; checks: CheckResult[] };

/** Says whether a patch passes a task's checks. It cannot complete the task. One that throws counts as Incomplete. */
export type Verifier = {
  name: string;
  verify(task: Task, patch: string, signal?: AbortSignal): Promise<Verification>;
};

export const MAX_PATCH_BYTES = 2 ** 20;
const MAX_OUTPUT_BYTES = 8000;
const NOT_FOUND = 127;

export const hashOfPatch = (patch: string): Hex => sha256Text(patch);

const invalid = (reason: string, checks: CheckResult[] = []): Verification => ({ verdict: "Invalid", reason, checks });

/**
 * Runs the checks on a new copy of the base with the patch applied, in the command sandbox. The task and the patch
 * may both be a stranger's.
 *
 * @example
 * const repository = await openRepository(dir);
 * const { verdict } = await localVerifier({ repository }).verify(task, patch).finally(repository.close);
 */
export const localVerifier = (site: Site): Verifier => ({
  name: "local",
  async verify(task, patch, signal) {
    if (patch.trim() === "") return invalid("Nothing was changed outside the protected paths.");
    if (Buffer.byteLength(patch) > MAX_PATCH_BYTES) return invalid(`The patch is over ${MAX_PATCH_BYTES} bytes.`);

    const dir = await mkdtemp(join(tmpdir(), "foga-verify-"));
    try {
      await beginCopy(dir, site.repository, task.base);
      const sandbox = await openSandbox({ workspace: dir, toolchain: readableFrom(site) });
      return await verifyIn(sandbox, site, task, patch, signal).finally(sandbox.close);
    } finally {
      await removeCopy(dir);
    }
  },
});

async function verifyIn(sandbox: CommandSandbox, site: Site, task: Task, patch: string, signal?: AbortSignal) {
  const git = gitIn(sandbox);
  const pathspecs = protectedPathspecs(task);
  const protectedAmong = async (...listing: string[]) => namesIn(await git([...listing, "--", ...pathspecs]));

  await fillCopy(git, site.repository, task.base);
  await git(["read-tree", task.base]);
  try {
    await git(["apply", "--cached", "--whitespace=nowarn"], { input: patch });
    const touched = await protectedAmong("diff-index", "--cached", "--name-only", "-z", task.base);
    if (touched.length > 0) return invalid(`The patch changes protected paths: ${touched.join(", ")}.`);
    await git(["checkout-index", "--all", "--index"]);
  } catch (error) {
    if (error instanceof GitFailure) return invalid(`The patch does not apply (${error.message}).`);
    throw error;
  }
  await lendDependencies(sandbox.workspace, site.repository);
  return runChecks(sandbox, task, await protectedAmong("ls-files", "-z"), signal);
}

async function runChecks(sandbox: CommandSandbox, task: Task, guarded: string[], signal?: AbortSignal) {
  const stamps = guarded.map((file) => stampOf(join(sandbox.workspace, file)));
  const limits = { timeoutMs: task.checkSeconds * 1000, maxOutputBytes: MAX_OUTPUT_BYTES, signal };
  const checks: CheckResult[] = [];
  const answer = (verdict: Verdict, reason: string): Verification => ({ verdict, reason, checks });

  for (const check of task.checks) {
    const result = await sandbox.run(["sh", "-c", `exec 2>&1\n${check}`], { ...limits, env: { CI: "true" } });
    signal?.throwIfAborted();
    const { ending, exitCode, durationMs } = result;
    checks.push({ check, exitCode, output: `${result.stdout}${result.stderr}`, durationMs });

    if (ending === "overdrawn") return answer("Failed", `\`${check}\` took too much memory or disk.`);
    if (exitCode === null) return answer("Failed", `\`${check}\` did not end in ${task.checkSeconds} s.`);
    const missing = exitCode === NOT_FOUND && (await missingProgramOf(sandbox, check));
    if (missing) return answer("Incomplete", `The sandbox has no program ${missing}.`);
    if (exitCode !== 0) return answer("Failed", `\`${check}\` exited with ${exitCode}.`);

    // The checks run the candidate's code, which could rewrite a test before it is read.
    const altered = guarded.find((file, index) => stampOf(join(sandbox.workspace, file)) !== stamps[index]);
    if (altered) return invalid(`The protected file ${altered} was changed while \`${check}\` ran.`, checks);
  }
  return answer("Accepted", "Every check passed.");
}

/** No program can set a file's time of last change back. */
function stampOf(path: string): string | undefined {
  try {
    const { ino, ctimeNs } = lstatSync(path, { bigint: true });
    return `${ino} ${ctimeNs}`;
  } catch {
    return undefined;
  }
}

/** The program that a check begins with, if the sandbox lacks it. An exit code would be the candidate's to choose. */
export async function missingProgramOf(sandbox: CommandSandbox, check: string): Promise<string | undefined> {
  const [program] = /^[\w.+-]+(?=\s|$)/.exec(check) ?? [];
  if (program === undefined) return undefined;
  return (await sandbox.run(["sh", "-c", `command -v ${program}`])).exitCode === 0 ? undefined : program;
}
