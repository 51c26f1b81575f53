import { inputHashOf } from "../core/sender/job.ts";
import { isOpen } from "../core/store/jobs.ts";
import type { Context } from "./capability.ts";

/**
 * The `jobIdOf` of a request that may be meant again word for word, such as a second suspension for the same reason.
 * A repeat takes up the last such job if that is unfinished, and is a new job once it has ended, well or badly.
 */
export const recurring =
  (name: string) =>
  async (input: Record<string, unknown>, { cell }: Context): Promise<string> => {
    const request = `${name}:${inputHashOf(name, input).slice(2, 18)}`;
    for (let turn = 1; ; turn++) {
      const job = await cell.store.jobs.find(`${request}:${turn}`);
      if (job === undefined || isOpen(job)) return `${request}:${turn}`;
    }
  };
