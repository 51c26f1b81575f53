import { EndpointError } from "../chain/endpoints.ts";
import { FogaError } from "../errors.ts";
import { type Json, keccakJcs } from "../formats/json.ts";
import type { Storable } from "../store/encoding.ts";
import { isOpen, type Job } from "../store/jobs.ts";
import type { CellStore } from "../store/store.ts";
import { OperationPending } from "./errors.ts";

export type JobRequest = Pick<Job, "id" | "kind" | "caller"> & {
  input: { readonly [field: string]: Json | undefined };
  reserve?: Job["reserve"];
  /** Tries the work without sending anything. A refusal rejects the job. */
  simulate(): Promise<void>;
  /** Does the work. Its writes name the job, and are keyed by `keyOf(step)`. */
  perform(keyOf: (step: string) => string): Promise<Storable>;
};

/**
 * Does a caller's work once. A job that has ended answers as it ended, and an unfinished one goes on. While its
 * outcome is unknown (a transaction is pending, or the endpoint is down) the error is raised and the job stays open.
 */
export async function runJob(store: CellStore, request: JobRequest): Promise<Job> {
  const { id, kind, caller, reserve = { value: 0n, fees: 0n } } = request;
  // Spelling out the id that a request would be given anyway does not make it another request.
  const { jobId: _, ...input } = request.input;
  let job = await store.jobs.accept({ id, kind, caller, reserve, input, inputHash: keccakJcs({ kind, input }) });
  if (!isOpen(job)) return job;

  // What has already landed would refuse a second simulation of itself.
  const isOut = (await store.operations.ofJob(id)).some(({ nonce }) => nonce !== undefined);
  let ending: "rejected" | "failed" = "rejected";
  try {
    if (!isOut) await request.simulate();
    ending = "failed";
    job = await store.jobs.advance(job, { status: "running" });
    if (!isOpen(job)) return job;
    return await store.jobs.advance(job, {
      status: "done",
      result: await request.perform((step) => `job:${id}:${step}`),
    });
  } catch (error) {
    const isUndecided = error instanceof OperationPending || error instanceof EndpointError;
    if (isUndecided || !(error instanceof FogaError)) throw error;
    return store.jobs.advance(job, { status: ending, error: error.message });
  }
}
