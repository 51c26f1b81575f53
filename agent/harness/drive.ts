import { FogaError } from "../../core/errors.ts";
import type { Database } from "../../core/store/schema.ts";
import type { Model } from "../models/model.ts";
import { removeCopy, type Site } from "./copy.ts";
import type { FailureCause, Limits, ModelLabel, RecordedEvent, RunEvent } from "./events.ts";
import { readRun, record } from "./history.ts";
import { lockRun, removeLock } from "./lock.ts";
import { assertSameSource } from "./start.ts";
import { isResumable, type Run } from "./state.ts";
import type { WorkerTool } from "./tools/tool.ts";
import { localVerifier, type Verification, type Verifier } from "./verify.ts";
import { type Note, openWorker, type Worker } from "./worker.ts";
import { workspaceDir } from "./workspace.ts";

export type DriveOptions = Site & {
  /** A replacement needs none. */
  model?: Model & Partial<ModelLabel>;
  /** The local one, unless another is given. */
  verifier?: Verifier;
  /** Beside the five that every worker has. */
  tools?: readonly WorkerTool[];
  /** Pauses after this many more turns. */
  pauseAfterTurns?: number;
  /** Pauses at once. */
  signal?: AbortSignal;
  /** Told of each event once it is durable. */
  onEvent?: (event: RecordedEvent, run: Run) => void;
};

type Stop = Extract<RunEvent, { type: "state" }>;

const stop = (status: Stop["status"], reason?: string): Stop => ({ type: "state", status, reason });
const failure = (cause: FailureCause, reason: string): Stop => ({ ...stop("failed", reason), cause });

/**
 * Takes a run on from wherever its history ends, until it is accepted, has failed or is stopped.
 *
 * @example
 * const repository = await openRepository(dir);
 * const run = await driveRun(db, await startRun(db, repository, task), { repository, model });
 */
export async function driveRun(db: Database, id: string, options: DriveOptions): Promise<Run> {
  const known = await readRun(db, id);
  if (!isResumable(known)) return known;
  const lock = lockRun(id);
  if (!lock)
    throw new FogaError(`The run ${id} is under way in another process.`, { next: "Wait for it, or stop it." });

  try {
    const run = await readRun(db, id);
    const note: Note = async (...events) => {
      for (const event of await record(db, run, ...events)) options.onEvent?.(event, run);
    };
    if (isResumable(run)) {
      await assertSameSource(run, options.repository);
      const worker = run.replaces ? undefined : await openWorker(run, options, note);
      await work(run, worker, options, note).finally(worker?.close);
    }
    if (!isResumable(run)) await removeCopy(workspaceDir(id)).then(() => removeLock(id));
    return run;
  } finally {
    lock.close();
  }
}

async function work(run: Run, worker: Worker | undefined, options: DriveOptions, note: Note): Promise<void> {
  const { model, verifier = localVerifier(options), pauseAfterTurns = Number.POSITIVE_INFINITY } = options;
  const pauseAt = run.used.turns + pauseAfterTurns;
  await note({ ...stop("running"), model: model && labelOf(model) });

  const deadline = AbortSignal.timeout(Math.max(0, run.limits.seconds * 1000 - run.used.milliseconds));
  const signal = AbortSignal.any([deadline, options.signal].filter((each) => each !== undefined));

  /** One step. It may be the one that stops the run. */
  async function step(): Promise<void> {
    const judged = run.step === "judge" && run.verification && judge(run, run.verification);
    if (judged) return note(judged);
    if (options.signal?.aborted) return note(stop("paused", "It was asked to stop."));
    if (run.step === "verify") return note(await verification(run, verifier, options.signal));
    if (!worker) throw new Error("A replacement only verifies.");
    if (run.step === "propose") return note(await worker.candidate());

    if (deadline.aborted) return giveUp(worker, "seconds");
    if (run.calls[0]) return worker.call(run.calls[0], signal);
    if (run.used.turns >= run.limits.turns) return giveUp(worker, "turns");
    if (run.used.tokens >= run.limits.tokens) return giveUp(worker, "tokens");
    if (run.used.turns >= pauseAt) return note(stop("paused", `It was to pause after turn ${pauseAt}.`));
    return worker.ask(signal);
  }

  /** The workspace goes, so what was done in it is kept as a last, unverified candidate. */
  async function giveUp({ candidate }: Worker, limit: keyof Limits): Promise<void> {
    await note(await candidate(), failure("limit", `It reached its limit of ${limit}, ${run.limits[limit]}.`));
  }

  while (run.status === "running") {
    await step().catch(async (error: unknown) => {
      if (error === signal.reason || error === options.signal?.reason) return;
      if (error instanceof FogaError) return note(stop("interrupted", error.message));
      throw error;
    });
  }
}

function labelOf({ provider, name, profile, hasOwnUrl, isQualified = false }: Model & Partial<ModelLabel>): ModelLabel {
  return { provider, name, profile, hasOwnUrl, isQualified };
}

/** What a verdict means for the run. Nothing, if the worker may repair. */
function judge(run: Run, { verdict, reason }: Verification): Stop | undefined {
  if (verdict === "Accepted") return stop("accepted");
  if (verdict === "Incomplete") return failure("infrastructure", reason);
  return run.replaces || run.used.repairs >= run.limits.repairs ? failure("verification", reason) : undefined;
}

async function verification({ task, candidate }: Run, verifier: Verifier, signal?: AbortSignal): Promise<RunEvent> {
  if (!candidate) throw new Error("There is no candidate to verify.");
  const answer = await verifier.verify(task, candidate.patch, signal).catch((error: Error): Verification => {
    signal?.throwIfAborted();
    return { verdict: "Incomplete", reason: error.message, checks: [] };
  });
  return { type: "verification", candidate: candidate.hash, verifier: verifier.name, verification: answer };
}
