import type { Hex } from "viem";
import { EndpointError } from "../chain/endpoints.ts";
import { FogaError } from "../errors.ts";
import { keccakJcs, stringify } from "../formats/json.ts";
import type { Storable } from "../store/encoding.ts";
import { isOpen, type Job } from "../store/jobs.ts";
import type { CellStore } from "../store/store.ts";
import { KeyNeeded, OperationPending, StoreDisagrees } from "./errors.ts";

/** Work off the chain that has neither succeeded nor failed. Its job stays open, and is taken up again. */
export class Undecided extends FogaError {}

const UNDECIDED = [Undecided, OperationPending, EndpointError, StoreDisagrees, KeyNeeded];

type JobWork = {
  /** Tries the work without sending anything. A refusal rejects the job. */
  simulate(): Promise<void>;
  /** Does the work. Its writes name the job, and their keys begin with `scope`. */
  perform(scope: string): Promise<Storable>;
};

/** What identifies a request. Spelling out the id that it would be given anyway does not make it another one. */
export function inputHashOf(kind: string, { jobId: _, ...input }: Record<string, unknown>): Hex {
  return keccakJcs({ kind, input: JSON.parse(stringify(input), wellFormed) });
}

function wellFormed(name: string, member: unknown): unknown {
  if (typeof member !== "string" || member.isWellFormed()) return member;
  throw new FogaError(`${name}: must be well-formed text, and holds half of a surrogate pair.`);
}

/**
 * Does an accepted job's work once. A job that has ended stays as it ended, and an unfinished one goes on. While its
 * outcome is unknown (a transaction is pending, or the endpoint is down) the error is raised and the job stays open.
 */
export async function runJob(store: CellStore, accepted: Job, work: JobWork): Promise<Job> {
  let job = accepted;
  if (!isOpen(job)) return job;

  // What has landed would refuse a simulation of itself, and another process may send it while this one simulates.
  const isOut = async () => (await store.operations.ofJob(job.id)).some(({ nonce }) => nonce !== undefined);
  let ending: "rejected" | "failed" = "rejected";
  try {
    if (!(await isOut())) {
      await work.simulate().catch(async (error) => {
        if (!(await isOut())) throw error;
      });
    }
    ending = "failed";
    if (job.status === "accepted") job = await store.jobs.advance(job, { status: "running" });
    if (!isOpen(job)) return job;
    return await store.jobs.advance(job, { status: "done", result: await work.perform(`job:${job.id}:`) });
  } catch (error) {
    const isUndecided = UNDECIDED.some((kind) => error instanceof kind);
    if (isUndecided || !(error instanceof FogaError)) throw error;
    await failUnsent(store, job, error.message);
    return store.jobs.advance(job, { status: ending, error: error.message });
  }
}

/** An outage can leave an operation claimed and never signed. Its reserve must not outlive its job. */
async function failUnsent({ operations }: CellStore, job: Job, error: string): Promise<void> {
  for (const operation of await operations.ofJob(job.id)) {
    if (operation.status === "prepared")
      await operations.change(operation, { status: "failed", error, feeReserve: 0n });
  }
}
