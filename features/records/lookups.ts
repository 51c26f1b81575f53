import { z } from "zod";
import { seesRecordOf } from "../../node/caller.ts";
import { read } from "../../node/capability.ts";
import { jobId } from "../../node/fields.ts";
import { jobView, operationView, viewJob, viewOperation } from "./views.ts";

// Knowing an id grants nothing, so another's record cannot be told from one that does not exist.

export const operationStatus = read({
  name: "operation_status",
  title: "Operation status",
  description: "One transaction of yours: where it stands and what it cost. Null if you have none with that id.",
  ercs: [],
  visibility: "caller",
  input: z.strictObject({ operationId: z.string().trim().min(1).max(512).describe("As an act's answer gave it") }),
  output: operationView.nullable(),

  async read({ operationId }, context) {
    const operation = await context.cell.store.operations.find(operationId);
    return operation && seesRecordOf(context.caller, operation.caller) ? viewOperation(operation, context) : null;
  },
});

export const jobStatus = read({
  name: "job_status",
  title: "Job status",
  description:
    "One job of yours, with its transactions and its result. Use it after an act answered `pending`, until the " +
    "status is neither accepted nor running. Null if you have none with that id.",
  ercs: [],
  visibility: "caller",
  input: z.strictObject({ jobId: jobId.describe("As an act's answer gave it") }),
  output: jobView.nullable(),

  async read({ jobId }, context) {
    const job = await context.cell.store.jobs.find(jobId);
    if (!job || !seesRecordOf(context.caller, job.caller)) return null;
    return viewJob(job, await context.cell.store.operations.ofJob(job.id), context);
  },
});
