import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { runJob } from "../../core/sender/job.ts";
import type { Storable } from "../../core/store/encoding.ts";
import type { Job } from "../../core/store/jobs.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Context, OperationSummary, Write } from "../capability.ts";
import { whyEnded } from "../governance/lease-gate.ts";
import { performing, type Rehearsal, rehearse } from "./acting.ts";

export async function operationsOf(store: CellStore, jobId: string): Promise<OperationSummary[]> {
  return (await store.operations.ofJob(jobId)).map(({ keys: [operationId], status, mined, hashes }) => ({
    operationId,
    status,
    txHash: mined?.hash ?? hashes.at(-1) ?? null,
  }));
}

/** Runs accepted jobs from their stored terms. Whoever asks for a job that is already running here shares that run. */
export function createJobRunner() {
  const running = new Map<string, Promise<Job>>();

  function perform(capability: Write, job: Job, context: Context, rehearsal?: Rehearsal): Promise<Job> {
    const { cell } = context;
    return runJob(cell.store, job, {
      async simulate() {
        const ended = !rehearsal && job.lease && (await whyEnded(cell.store, job.lease.id));
        if (ended) throw new FogaError(ended);

        const { failure } = rehearsal ?? (await rehearse(cell, capability, job.terms));
        if (failure) throw failure;
      },

      async perform(scope) {
        const flow = capability.flow?.(job.terms, performing(cell, capability, job, rehearsal?.gas));
        const outcome = flow && (await runFlow(scope, flow));

        const operations = await operationsOf(cell.store, job.id);
        const { operationId = "", txHash } = operations.at(-1) ?? {};
        const done = { ...context, outcome, jobId: job.id, operations, operationId, txHash: txHash ?? "0x" };
        return z.encode(capability.output, await capability.conclude?.(job.terms, done)) as Storable;
      },
    });
  }

  return {
    /** A job that has just passed the gates brings its rehearsal. Any other needs its lease still, and is rehearsed again. */
    run(capability: Write, job: Job, context: Context, rehearsal?: Rehearsal): Promise<Job> {
      const run =
        running.get(job.id) ?? perform(capability, job, context, rehearsal).finally(() => running.delete(job.id));
      running.set(job.id, run);
      return run;
    },

    isRunning: (jobId: string) => running.has(jobId),
    idle: async () => void (await Promise.allSettled(running.values())),
  };
}

export type JobRunner = ReturnType<typeof createJobRunner>;
