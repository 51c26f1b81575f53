import { DAY_MS, MINUTE_MS } from "../../core/time.ts";
import type { Refused } from "../../node/catalog/answer.ts";
import { backoffMs } from "../../node/failures.ts";
import type { Step } from "../../node/runner/agenda.ts";
import { CUT_SHORT } from "../skills/run-jobs.ts";

/** Where the cell stands with one tender. */
export type Prospect = {
  state: "open" | "eligible" | "refused" | "submitted" | "settled" | "failed";
  /** The gate that last refused it. */
  gate?: string;
  /** When to look at it again, if nothing happens to it before. */
  dueAt: number;
  /** How often it has been put off, and how many of its runs were cut short. */
  delays: number;
  cutRuns: number;
};

const NEVER = Number.POSITIVE_INFINITY;
const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 600_000;
const MAX_RUNS = 5;

export const fresh = (state: Prospect["state"] = "open"): Prospect => ({ state, dueAt: 0, delays: 0, cutRuns: 0 });

/** Whether it waits for the model's word. */
export const isUndecided = ({ state }: Prospect) => state === "open" || state === "eligible";

/** For a tender that the model left alone. Showing it again costs a call, so each wait is twice the last. */
export const putOff = (prospect: Prospect): Prospect => ({
  ...prospect,
  dueAt: Date.now() + backoffMs(MINUTE_MS, prospect.delays, DAY_MS),
  delays: prospect.delays + 1,
});

/** What one call about a tender makes of it. */
export function after(prospect: Prospect, { capability, answer }: Step): Prospect {
  if (capability !== "tender_precheck" && capability !== "skill_run" && capability !== "tender_submit") return prospect;
  if (!answer.ok) return afterRefusal(prospect, capability, answer);
  if (capability !== "tender_submit") return { ...prospect, state: "eligible", gate: undefined, dueAt: 0 };

  const isPaid = "output" in answer && Object(answer.output).status === "Accepted";
  return { ...fresh(isPaid ? "settled" : "submitted"), dueAt: NEVER };
}

function afterRefusal(prospect: Prospect, capability: string, { gate, reason, passing }: Refused): Prospect {
  // A malformed request says nothing about the tender.
  if (gate === "input" && !passing) return prospect;

  if (capability === "skill_run" && gate === "execution" && reason.includes(CUT_SHORT)) {
    const cutRuns = prospect.cutRuns + 1;
    return { ...prospect, state: "failed", gate, cutRuns, dueAt: cutRuns < MAX_RUNS ? Date.now() + MINUTE_MS : NEVER };
  }
  if (!passing) return { ...prospect, state: gate === "execution" ? "failed" : "refused", gate, dueAt: NEVER };

  const dueAt = Date.now() + backoffMs(FIRST_RETRY_MS, prospect.delays, LAST_RETRY_MS);
  const state = capability === "tender_submit" && gate === "pending" ? "submitted" : "refused";
  return { ...prospect, state, gate, dueAt, delays: prospect.delays + 1 };
}
