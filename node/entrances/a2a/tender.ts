import { setTimeout as sleep } from "node:timers/promises";
import { TaskState } from "@a2a-js/sdk";
import { z } from "zod";
import type { Json } from "../../../core/formats/json.ts";
import { StoreUnavailable } from "../../../core/store/engine.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { backoffMs, describeFailure } from "../../failures.ts";
import { holdsOf } from "../../governance/holds.ts";
import { isConcerned } from "../../watchers/concerns.ts";
import { type Tasks, unfinishedTasks } from "./store.ts";
import {
  endedBy,
  heldBy,
  INTERNAL_ERROR,
  isHeld,
  isWorking,
  type Progress,
  type StoredTask,
  type Submission,
  WORKING,
} from "./task.ts";

/** These decide nothing: the chain is slow or out of reach, and the same request goes on from where it was. */
const UNDECIDED = ["pending", "unavailable"];
const RETRY_MS = { first: 500, most: 60_000 };
const HOLD_POLL_MS = 500;
const PATIENCE_MS = 30_000;
const LOOK_FOR_ORPHANS_MS = 5000;

const text = z.string();
const prechecked = z.object({
  jobId: text,
  output: z.object({ tender: z.object({ task: z.object({ skill: text }) }) }),
});
const ran = z.object({ output: z.object({ resultHash: text, answerHash: text }) });
const submitted = z.object({
  jobId: text,
  decisionId: text,
  operations: z.json(),
  output: z.object({ submissionId: text, txHash: text }),
});

const BROKEN: Progress = { state: TaskState.TASK_STATE_FAILED, text: INTERNAL_ERROR };

export type TenderWorker = ReturnType<typeof createTenderWorker>;

/** Takes working tasks through pre-check, run and submit, each under its caller's name. */
export function createTenderWorker(catalog: Catalog, tasks: Tasks) {
  const { log, keys, store } = catalog.cell;
  const running = new Map<string, Promise<void>>();
  const stopping = new AbortController();
  const { signal } = stopping;

  const end = (id: string, progress: Progress) => tasks.change(id, isWorking, { progress });

  const rest = (ms: number) => sleep(ms, undefined, { signal }).catch(() => {});
  const statusOf = async (holdId?: string) => holdId && (await holdsOf(store).find(holdId))?.status;

  /** The task, once nobody's word on it is awaited. However its hold ended, repeating the step tells. */
  async function afterHold(id: string): Promise<StoredTask | undefined> {
    const task = await tasks.find(id);
    if (task === undefined || !isHeld(task)) return task;

    while (!signal.aborted && (await statusOf(task.holdId)) === "waiting") await rest(HOLD_POLL_MS);
    return signal.aborted ? undefined : tasks.change(id, isHeld, { progress: WORKING });
  }

  /** One step's result. There is none if the task was cancelled, if this step ended it, or if the node is stopping. */
  async function step<T>(
    { id, caller, tokenId }: StoredTask,
    name: string,
    input: Record<string, Json>,
    result: z.ZodType<T>,
  ) {
    for (let failures = 0; !signal.aborted; failures++) {
      const task = await afterHold(id);
      if (task === undefined || !isWorking(task)) break;

      const answer = await catalog.invoke(name, { tokenId, ...input }, caller, { patienceMs: PATIENCE_MS });
      if (answer.ok) return result.parse(answer);
      const { gate, holdId, passing } = answer;
      const mayYetRun = UNDECIDED.includes(gate) || (passing && (await statusOf(task.holdId)) === "approved");
      if (holdId) await tasks.change(id, isWorking, { progress: heldBy(answer), holdId });
      else if (mayYetRun) await rest(backoffMs(RETRY_MS.first, failures, RETRY_MS.most));
      else return void (await end(id, endedBy(answer)));
    }
    return undefined;
  }

  async function prepare(task: StoredTask): Promise<Submission | undefined> {
    const allowed = await step(task, "tender_precheck", {}, prechecked);
    const run = allowed && (await step(task, "skill_run", allowed.output.tender.task, ran));
    if (!allowed || !run) return undefined;

    const submission = { ...run.output, jobId: allowed.jobId };
    return (await tasks.change(task.id, isWorking, { submission }))?.submission;
  }

  async function perform(task: StoredTask): Promise<void> {
    const submission = task.submission ?? (await prepare(task));
    if (submission === undefined) return;

    const { answerHash, ...input } = submission;
    const done = await step(task, "tender_submit", input, submitted);
    if (done === undefined) return;

    const { output, ...records } = done;
    const foga = { tokenId: task.tokenId, resultHash: input.resultHash, answerHash, ...output, ...records };
    const text = `The cell's answer is submission ${output.submissionId} of tender ${task.tokenId}.`;
    await end(task.id, { state: TaskState.TASK_STATE_COMPLETED, text, artifact: { name: "submission", foga } });
  }

  const reportBug = (error: unknown) => log.error({ err: error }, "An A2A task met a bug");

  /** A task is one process's at a time. */
  async function performIfFree(id: string): Promise<void> {
    const claim = await store.claims.take(`${store.name} task ${id}`);
    if (claim === undefined) return;
    try {
      // The last holder may have taken it further.
      const task = await tasks.find(id);
      if (task && (isWorking(task) || isHeld(task))) await claim.guard(() => perform(task));
    } finally {
      await claim.release(!signal.aborted);
    }
  }

  function start({ id }: StoredTask): Promise<void> {
    const work =
      running.get(id) ??
      performIfFree(id)
        .catch(async (error) => {
          if (error instanceof StoreUnavailable)
            return log.warn({ task: id, reason: error.reason }, "A task must wait");
          reportBug(error);
          await end(id, BROKEN).catch(reportBug);
        })
        .finally(() => running.delete(id));
    running.set(id, work);
    return work;
  }

  async function takeUpAll(): Promise<void> {
    for (const task of await tasks.working()) if (!signal.aborted) void start(task);
  }

  /** Another replica may die with a task, and a database that restarts interrupts this one's own. */
  async function keepTakingUp(): Promise<void> {
    for (;;) {
      // By the clock, so that a host's cells all ask at once.
      await sleep(LOOK_FOR_ORPHANS_MS - (Date.now() % LOOK_FOR_ORPHANS_MS), undefined, { signal, ref: false });
      try {
        if (await isConcerned(store, unfinishedTasks, {})) await takeUpAll();
      } catch (error) {
        log.warn(describeFailure(error), "Unfinished A2A tasks cannot be looked for");
      }
    }
  }

  return {
    start,

    /** Takes up what a stop or a crash left working. Without the key it would only reject what another can finish. */
    async resume(): Promise<void> {
      if (keys.operator === undefined) return;
      if (store.claims.isShared) keepTakingUp().catch(() => {});
      await takeUpAll();
    },

    /** Lets each task finish its present step. The next start takes it up from there. */
    async stop(): Promise<void> {
      stopping.abort();
      await Promise.all(running.values());
    },
  };
}
