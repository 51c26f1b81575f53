import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { driveRun } from "../../agent/harness/drive.ts";
import { DEFAULT_LIMITS, type Limits } from "../../agent/harness/events.ts";
import { readRun } from "../../agent/harness/history.ts";
import { lockRun } from "../../agent/harness/lock.ts";
import { startRun } from "../../agent/harness/start.ts";
import { isResumable, type Run } from "../../agent/harness/state.ts";
import { workspaceDir } from "../../agent/harness/workspace.ts";
import type { Model } from "../../agent/models/model.ts";
import { cacheDir } from "../../core/places.ts";
import { SkillError } from "../../core/sandbox/executor.ts";
import type { Cell } from "../../node/cell.ts";
import { withRebuilt } from "./rebuild.ts";
import { noteRun, runFor } from "./runs.ts";
import { type CodeInput, keyOf, sourceOf } from "./terms.ts";

type Means = { model: Model; timeoutMs: number; signal: AbortSignal };

const LOCK_POLL_MS = 500;

/** A patch that has passed the buyer's checks. Asked again, it goes on with the same run, and pays no model twice. */
export async function patchFor(cell: Cell, input: CodeInput, means: Means): Promise<string> {
  const name = `${cell.address}-${keyOf(input)}`;
  // Two jobs can ask for the same work. The second to come waits, and finds it done.
  let lock = lockRun(name);
  for (; lock === undefined; lock = lockRun(name)) await sleep(LOCK_POLL_MS, undefined, means);

  const dir = join(cacheDir(), "tenders", name);
  const { id, status, candidate, cause, reason } = await runOn(cell, input, dir, means).finally(() => lock.close());
  if (candidate && (status === "accepted" || status === "completed")) return candidate.patch;

  const isVerdict = status === "failed" && cause !== "infrastructure";
  throw new SkillError(isVerdict ? "failed" : "limit", `The coding run ${id} gave no patch that passes. ${reason}`);
}

async function runOn(cell: Cell, input: CodeInput, dir: string, { model, timeoutMs, signal }: Means): Promise<Run> {
  const { db } = cell.store;
  const earlierId = await runFor(cell.store, input);
  const earlier = earlierId === undefined ? undefined : await readRun(db, earlierId);
  if (earlier?.status === "accepted" || earlier?.status === "completed") return earlier;

  return withRebuilt({ ...(await sourceOf(cell, input)), dir }, async ({ repository, task }) => {
    const goesOn = earlier && isResumable(earlier) && existsSync(workspaceDir(earlier.id));
    const id = goesOn ? earlier.id : await startRun(db, repository, task, limitsOf(cell, timeoutMs));
    if (!goesOn) await noteRun(cell.store, input, id);
    return driveRun(db, id, { repository, model, signal });
  });
}

/** One stranger's task gets half of a day's budget at most, which leaves the runner enough to hand the patch in. */
function limitsOf({ config }: Cell, timeoutMs: number): Partial<Limits> {
  const { dailyCalls, dailyTokens } = config.runtime.model;
  return {
    turns: Math.min(DEFAULT_LIMITS.turns, Math.ceil(dailyCalls / 2)),
    tokens: Math.min(DEFAULT_LIMITS.tokens, Math.ceil(dailyTokens / 2)),
    seconds: Math.ceil(timeoutMs / 1000),
  };
}
