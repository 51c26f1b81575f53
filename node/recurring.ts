import { inputHashOf } from "../core/sender/job.ts";
import { attemptAt } from "../core/store/attempts.ts";
import type { Context } from "./capability.ts";

/**
 * The `jobIdOf` of a request that may be meant again word for word, such as a second suspension for the same reason.
 * A repeat takes up the last such job if that is unfinished, and is a new job once it has ended, well or badly.
 */
export const recurring =
  (name: string) =>
  (input: Record<string, unknown>, { cell }: Context): Promise<string> =>
    attemptAt(cell.store.jobs, `${name}:${inputHashOf(name, input).slice(2, 18)}`, () => false);

/** As `recurring`, for work whose answer is the caller's own, so that two callers never share a job. */
export const recurringByCaller =
  (name: string) =>
  (input: Record<string, unknown>, context: Context): Promise<string> =>
    recurring(name)({ asked: inputHashOf(context.caller.id, input) }, context);
