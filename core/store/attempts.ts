import { isOpen, type Job, type Jobs } from "./jobs.ts";

/**
 * The id for work that may be done again: `<name>:<n>`, for the first attempt that is unfinished, has not been made,
 * or has an ending that `stands`. Requests that come together get the same id, and so share one job.
 */
export async function attemptAt(jobs: Jobs, name: string, stands: (ended: Job) => boolean): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    const id = `${name}:${attempt}`;
    const job = await jobs.find(id);
    if (job === undefined || isOpen(job) || stands(job)) return id;
  }
}
