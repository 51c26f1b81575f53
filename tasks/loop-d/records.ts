import { latestDecisions } from "../../features/records/listings.ts";
import { viewJob } from "../../features/records/views.ts";
import type { Context } from "../../node/capability.ts";
import type { Records } from "./evidence.ts";

/** More than any run makes. */
const ALL = 1_000_000;

/** The cell's decisions and jobs as they stand, oldest first. The node writes them to the store that this reads. */
export async function readRecords(context: Context): Promise<Records> {
  const decisions = await latestDecisions({ limit: ALL }, context);
  const jobs = (await context.cell.store.jobs.latest({ limit: ALL })).reverse().map((job) => {
    const { operations: _, ...view } = viewJob(job, [], context);
    return { ...view, tokenId: Object(job.input).tokenId ?? null };
  });
  return { decisions, jobs };
}
