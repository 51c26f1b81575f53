import { randomUUID } from "node:crypto";
import { FogaError } from "../core/errors.ts";
import { Undecided } from "../core/sender/job.ts";
import type { Context } from "./capability.ts";

/** Beyond the work's own limit, for its process to store the result. */
const GRACE_MS = 30_000;

type Begun = { by: string; overAt: number };

/**
 * Does what no chain keeps from happening twice. The beginning is stored first, and whoever finds it there does not
 * begin again: it waits while another process may still be at work, and then ends the job with its outcome unknown.
 */
export async function atMostOnce<T>(
  { cell, jobId }: Context & { jobId: string },
  limitMs: number,
  work: () => Promise<T>,
): Promise<T> {
  const mine: Begun = { by: randomUUID(), overAt: Date.now() + limitMs + GRACE_MS };
  const { by, overAt } = await cell.store.facts.remember(`begun.${jobId}`, () => mine);
  if (by === mine.by) return work();

  if (Date.now() < overAt) throw new Undecided("It was begun by another process, which may still be at work.");
  throw new FogaError(
    "It was begun and then interrupted, so it may or may not have had its effect. Look before you repeat it.",
  );
}
