import { FogaError } from "../../core/errors.ts";
import { attemptAt } from "../../core/store/attempts.ts";
import { DUE } from "../catalog/job-ids.ts";
import type { Cell } from "../cell.ts";
import { WATCHER } from "./supervisor.ts";
import type { Tick, Watching } from "./watcher.ts";

/** No budget limits what is due, so something else must stop a call that passes its dry run and then keeps failing. */
const MAX_ATTEMPTS = 5;
const PAUSE_AFTER_REFUSAL_MS = 60_000;

/** An act that keeps or brings the cell money. `key` names it in the ids of the jobs that try. */
export type Due = { key: string; capability: string; input: Record<string, string> };

/** For a watcher that pursues dues: a change to a binding may end the suspension that was in the way. */
export const safetyBindings = ({ world }: Cell) => [world.safety.bindings.address];

/** Does what is due, once. It leaves a refused act alone for a while, and tries a failed one again as a new job. */
export function createPursuer({ cell, invoke }: Watching) {
  const { jobs } = cell.store;
  const pausedUntil = new Map<string, number>();

  return {
    /** Begins a turn. */
    notice({ logs, isAfresh }: Tick): void {
      const mayHaveChanged = isAfresh || logs.length > 0;
      for (const [key, until] of pausedUntil) if (mayHaveChanged || until <= Date.now()) pausedUntil.delete(key);
    },

    /** Whether it is done. */
    async pursue({ key, capability, input }: Due): Promise<boolean> {
      if (pausedUntil.has(key)) return false;
      // The command line can name any job, so only the watchers' own count.
      let attempts = 0;
      const jobId = await attemptAt(
        jobs,
        `${DUE}:${key}`,
        ({ caller, status }) => caller === WATCHER.id && (status === "done" || ++attempts === MAX_ATTEMPTS),
      );
      const earlier = await jobs.find(jobId);
      if (earlier) return earlier.status === "done";

      const answer = await invoke(capability, { ...input, jobId });
      if (answer.ok || answer.gate === "pending") return answer.ok;
      if (answer.gate === "unavailable") throw new FogaError(answer.reason);
      cell.log.warn({ job: jobId, gate: answer.gate, reason: answer.reason }, "What is due could not be done");
      pausedUntil.set(key, Date.now() + PAUSE_AFTER_REFUSAL_MS);
      return false;
    },
  };
}
