import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../core/formats/json.ts";
import { isOpen, type Job } from "../../core/store/jobs.ts";
import { Conflict } from "../../core/store/operations.ts";
import { sees } from "../caller.ts";
import { Refusal } from "../gate.ts";
import type { Answer } from "./answer.ts";
import { recordDecision } from "./decisions.ts";
import { type JobRunner, operationsOf } from "./jobs.ts";
import { forCaller, refusalOf } from "./refusals.ts";
import type { WriteRequest } from "./write.ts";

/** A known job: its stored result, its earlier failure, or the rest of its work. */
export async function answerAgain(jobs: JobRunner, request: WriteRequest, job: Job): Promise<Answer> {
  const { capability, context, attempt } = request;
  if (job.caller !== context.caller.id && !sees(context.caller, "operator")) {
    throw new Refusal("conflict", `The job ${job.id} is another caller's. Give a jobId of your own.`);
  }
  if (job.inputHash !== attempt.inputHash)
    throw new Conflict(`The job ${job.id}`, job.inputHash, String(attempt.inputHash));
  if (!isOpen(job) && job.status !== "done") throw await failureOf(request, job);

  const reason = isOpen(job) ? "The job is unfinished, and goes on." : "The job is done, and this is its result.";
  const decisionId = await recordDecision(context.cell.store, attempt, {
    verdict: "allowed",
    gate: "idempotent",
    reason,
  });
  const answer = await answerOfRun(request, jobs.run(capability, job, context), decisionId);
  return "output" in answer ? { ...answer, idempotent: true } : answer;
}

/** Waits for a job as long as the caller will, and tells how it stands. */
export async function answerOfRun(request: WriteRequest, run: Promise<Job>, decisionId: string): Promise<Answer> {
  const { context, attempt, patienceMs } = request;
  const { jobId } = attempt;
  const pending = (reason: string) =>
    ({ ok: false, gate: "pending", reason, passing: true, decisionId, jobId }) as const;

  let job: Job | undefined;
  try {
    job = await (patienceMs === undefined ? run : Promise.race([run, sleep(patienceMs, undefined, { ref: false })]));
  } catch (error) {
    return pending(forCaller(refusalOf(error, "pending").message, context));
  }
  if (job === undefined) return pending("The job is still running. Repeat the request to go on waiting.");
  if (job.status !== "done") throw await failureOf(request, job);

  const operations = await operationsOf(context.cell.store, job.id);
  return { ok: true, output: job.result as Json, decisionId, jobId, operations };
}

async function failureOf({ context, attempt }: WriteRequest, job: Job): Promise<Refusal> {
  attempt.operationId = (await operationsOf(context.cell.store, job.id)).at(-1)?.operationId;
  return new Refusal("execution", `${job.error ?? `The job was ${job.status}.`} To try again, give a new jobId.`);
}
