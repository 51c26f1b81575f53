import { z } from "zod";
import { sum } from "../../core/amounts.ts";
import { stringify } from "../../core/formats/json.ts";
import { read } from "../../node/capability.ts";
import { address, wei } from "../../node/fields.ts";
import { latestDecisions, latestJobs } from "./listings.ts";
import { decisionView, jobView, operationView } from "./views.ts";

const SCHEMA = "foga.node-evidence/1";

export const evidenceExport = read({
  name: "evidence_export",
  title: "Export the record",
  description:
    "The cell's record as one document, for an audit: decisions, jobs, transactions and facts, oldest first. It " +
    "can be large, so use decision_list or job_status for one question.",
  ercs: [],
  visibility: "operator",
  input: z.strictObject({
    limit: z
      .int()
      .min(1)
      .max(200_000)
      .default(10_000)
      .describe("How many of the latest decisions, and of the latest jobs"),
  }),
  output: z.object({
    schema: z.literal(SCHEMA),
    cell: z.string(),
    account: address,
    worldId: z.string(),
    exportedAt: z.string(),
    summary: z.object({
      isComplete: z.boolean().describe("False if the limit left older records out. The figures are of what is here"),
      allowed: z.number(),
      refused: z.number(),
      jobs: z.number(),
      operations: z.number(),
      valueWei: wei,
      gasCostWei: wei,
    }),
    decisions: z.array(decisionView),
    jobs: z.array(jobView.extend({ operations: z.array(z.string()) })),
    operations: z.array(operationView),
    facts: z.record(z.string(), z.unknown()),
  }),

  async read({ limit }, context) {
    const { config, address, book, store } = context.cell;
    const decisions = await latestDecisions({ limit }, context);
    const jobs = (await latestJobs(limit, context)).reverse();
    const operations = jobs.flatMap((job) => job.operations);
    const allowed = decisions.filter(({ verdict }) => verdict === "allowed").length;

    return {
      schema: SCHEMA as typeof SCHEMA,
      cell: config.name,
      account: address,
      worldId: book.worldId,
      exportedAt: new Date().toISOString(),
      summary: {
        // Every job has a decision, so there are never more jobs than decisions.
        isComplete: (await store.decisions.count()) <= limit,
        allowed,
        refused: decisions.length - allowed,
        jobs: jobs.length,
        operations: operations.length,
        valueWei: sum(operations.map(({ status, valueWei }) => (status === "confirmed" ? valueWei : 0n))),
        gasCostWei: sum(operations.map(({ gasCostWei }) => gasCostWei)),
      },
      decisions,
      jobs: jobs.map((job) => ({ ...job, operations: job.operations.map(({ key }) => key) })),
      operations,
      facts: JSON.parse(stringify(await store.facts.all())),
    };
  },
});
