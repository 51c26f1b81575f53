import { FogaError } from "../core/errors.ts";
import { atomically } from "../core/store/store.ts";
import type { Context } from "./capability.ts";

/**
 * Does what no chain keeps from happening twice. The beginning is stored first. One process at a time has a job, so
 * whoever finds it there follows one that was interrupted, and ends the job with its outcome unknown.
 */
export async function atMostOnce<T>({ cell, jobId }: Context & { jobId: string }, work: () => Promise<T>): Promise<T> {
  await atomically(cell.store, async ({ facts }) => {
    if (await facts.get(`begun.${jobId}`)) {
      throw new FogaError(
        "It was begun and then interrupted, so it may or may not have had its effect. Look before you repeat it.",
      );
    }
    await facts.set(`begun.${jobId}`, true);
  });
  return work();
}
