import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { runJob } from "../../core/sender/job.ts";
import type { Claim } from "../../core/store/claims.ts";
import type { Storable } from "../../core/store/encoding.ts";
import { isOpen, type Job } from "../../core/store/jobs.ts";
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

const CLAIM_POLL_MS = 50;

const claimOn = ({ claims, name }: CellStore, { id }: Job) => claims.take(`${name} job ${id}`);

/**
 * Runs accepted jobs from their stored terms, each in one process at a time. Whoever asks for a job that is already
 * running shares that run.
 */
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

  async function performClaimed(claim: Claim, capability: Write, job: Job, context: Context, rehearsal?: Rehearsal) {
    let latest = job;
    try {
      // The last holder may have ended it.
      latest = (await context.cell.store.jobs.find(job.id)) ?? job;
      latest = await claim.guard(() => perform(capability, latest, context, rehearsal));
      return latest;
    } finally {
      await claim.release(!isOpen(latest));
    }
  }

  async function performInTurn(capability: Write, job: Job, context: Context, rehearsal?: Rehearsal): Promise<Job> {
    const { store } = context.cell;
    let claim = await claimOn(store, job);
    const isAtOnce = claim !== undefined;
    for (; claim === undefined; claim = await claimOn(store, job)) await sleep(CLAIM_POLL_MS);
    return performClaimed(claim, capability, job, context, isAtOnce ? rehearsal : undefined);
  }

  function share({ id }: Job, work: Promise<Job>): Promise<Job> {
    const run = work.finally(() => running.delete(id));
    running.set(id, run);
    return run;
  }

  return {
    /** A job that has just passed the gates brings its rehearsal. Any other needs its lease still, and is rehearsed again. */
    async run(capability: Write, job: Job, context: Context, rehearsal?: Rehearsal): Promise<Job> {
      if (!isOpen(job)) return job;
      return running.get(job.id) ?? share(job, performInTurn(capability, job, context, rehearsal));
    },

    /** Runs a job that no live process is running, this one included. */
    async takeUp(capability: Write, job: Job, context: Context): Promise<{ run: Promise<Job> } | undefined> {
      const claim = running.has(job.id) ? undefined : await claimOn(context.cell.store, job);
      return claim && { run: share(job, performClaimed(claim, capability, job, context)) };
    },

    /** Whether no live process is running it. */
    async isVacant(store: CellStore, job: Job): Promise<boolean> {
      const claim = running.has(job.id) ? undefined : await claimOn(store, job);
      await claim?.release(false);
      return claim !== undefined;
    },

    idle: async () => void (await Promise.allSettled(running.values())),
  };
}

export type JobRunner = ReturnType<typeof createJobRunner>;
