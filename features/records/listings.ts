import { z } from "zod";
import type { DecisionQuery } from "../../core/store/decisions.ts";
import { type Caller, sees } from "../../node/caller.ts";
import { type Context, read } from "../../node/capability.ts";
import { decisionsFor } from "../../node/catalog/decisions.ts";
import { decisionView, jobView, viewDecision, viewJob } from "./views.ts";

const JOBS_IN_A_QUERY = 100;

const ownedBy = (caller: Caller) => (sees(caller, "operator") ? {} : { caller: caller.id });

/** The latest jobs that this caller may see, newest first. */
export async function latestJobs(limit: number, context: Context) {
  const { store } = context.cell;
  const jobs = await store.jobs.latest({ ...ownedBy(context.caller), limit });
  const views = [];
  for (let first = 0; first < jobs.length; first += JOBS_IN_A_QUERY) {
    const page = jobs.slice(first, first + JOBS_IN_A_QUERY);
    const operations = Map.groupBy(await store.operations.ofJobs(page.map(({ id }) => id)), ({ job }) => job);
    views.push(...page.map((job) => viewJob(job, operations.get(job.id) ?? [], context)));
  }
  return views;
}

/** The latest decisions that this caller may see, oldest first. */
export async function latestDecisions(query: Omit<DecisionQuery, "caller">, { cell, caller }: Context) {
  const { decisions, idOf } = decisionsFor(cell.store, caller);
  const found = await decisions.list({ ...query, ...ownedBy(caller) });
  return found.map((decision) => viewDecision(idOf(decision.seq), decision));
}

export const operationList = read({
  name: "operation_list",
  title: "Recent jobs",
  description: "Your latest jobs, newest first, each with its transactions. Use it to find a job whose id you lost.",
  ercs: [],
  visibility: "caller",
  input: z.strictObject({ limit: z.int().min(1).max(500).default(50).describe("How many jobs") }),
  output: z.object({ jobs: z.array(jobView) }),
  read: async ({ limit }, context) => ({ jobs: await latestJobs(limit, context) }),
});

export const decisionList = read({
  name: "decision_list",
  title: "Recent decisions",
  description:
    "What the cell allowed and refused you lately, oldest first, with each refusal's gate and reason. Read it " +
    "before repeating something that was refused.",
  ercs: [],
  visibility: "caller",
  input: z.strictObject({
    capability: z.string().trim().toLowerCase().min(1).max(64).optional().describe("Only those about this capability"),
    verdict: z.enum(["allowed", "refused", "held"]).optional().describe("Only those with this verdict"),
    limit: z.int().min(1).max(1000).default(200).describe("How many of the latest"),
  }),
  output: z.object({ decisions: z.array(decisionView) }),
  read: async (query, context) => ({ decisions: await latestDecisions(query, context) }),
});
