import { randomBytes } from "node:crypto";
import { FogaError } from "../../core/errors.ts";
import type { Database } from "../../core/store/schema.ts";
import { DEFAULT_LIMITS, type Limits } from "./events.ts";
import { beginHistory, readRun } from "./history.ts";
import type { Repository } from "./repository.ts";
import type { Run } from "./state.ts";
import { hashOfTask, type Task } from "./task.ts";

/** Records a new run of a task, and gives its id. `driveRun` does the work. */
export async function startRun(db: Database, repository: Repository, task: Task, limits: Partial<Limits> = {}) {
  await repository.commitOf(task.base);
  const id = randomBytes(6).toString("hex");
  await beginHistory(db, id, repository.root, [
    {
      type: "started",
      task,
      taskHash: hashOfTask(task),
      repository: repository.root,
      source: (await repository.state()).fingerprint,
      limits: { ...DEFAULT_LIMITS, ...limits },
    },
  ]);
  return id;
}

export async function assertSameSource(run: Run, repository: Repository): Promise<void> {
  if (repository.root === run.repository && (await repository.state()).fingerprint === run.source) return;
  throw new FogaError(`The repository ${run.repository} has changed since the run ${run.id} began.`, {
    next: "Put its commit and its tracked files back as they were, or start a new run.",
  });
}

/** Whether a run made a whole candidate, and then failed for a reason that says nothing of that candidate. */
export const isReplaceable = (run: Run) => run.cause === "infrastructure" && run.replaces === undefined;

/** Records the one run that may verify a failed run's candidate again, and gives its id. It will call no model. */
export async function replaceRun(db: Database, repository: Repository, id: string, candidateHash: string) {
  const failed = await readRun(db, id);
  const { task, taskHash, source, limits, candidate, replaces } = failed;
  const refusal = (why: string) => new FogaError(`The run ${id} cannot be replaced: ${why}.`);

  if (replaces) throw refusal(`it is itself the replacement of ${replaces}`);
  if (!isReplaceable(failed) || !candidate) throw refusal("it did not fail on infrastructure after making a candidate");
  if (candidate.hash !== candidateHash) throw refusal(`its candidate is ${candidate.hash}`);
  await assertSameSource(failed, repository);

  // The id follows from the first run's, so the store itself admits one replacement.
  const replacement = `${id}-r`;
  const isFirst = await beginHistory(db, replacement, repository.root, [
    { type: "started", task, taskHash, repository: repository.root, source, limits, replaces: id },
    { type: "candidate", candidate },
  ]);
  if (!isFirst) throw refusal(`${replacement} has replaced it`);
  return replacement;
}
