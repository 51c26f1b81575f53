import { setTimeout as sleep } from "node:timers/promises";
import type { Address, Hex } from "viem";
import { z } from "zod";
import type { Json } from "../../core/formats/json.ts";
import { inputHashOf } from "../../core/sender/job.ts";
import type { Storable } from "../../core/store/encoding.ts";
import { isOpen, type Job } from "../../core/store/jobs.ts";
import { Conflict } from "../../core/store/operations.ts";
import { atomically } from "../../core/store/store.ts";
import { reaches, sees } from "../caller.ts";
import type { Context, Write } from "../capability.ts";
import { type Gate, type GateReport, Refusal } from "../gate.ts";
import { build, rehearse } from "./acting.ts";
import type { Answer } from "./answer.ts";
import { type Attempt, recordDecision } from "./decisions.ts";
import { admit, passGates, proposalOf, walletGate } from "./gate-path.ts";
import { type JobRunner, operationsOf } from "./jobs.ts";
import { forCaller, refusalOf } from "./refusals.ts";

export type WriteRequest = {
  capability: Write;
  input: Record<string, unknown> & { jobId?: string; as?: Address };
  context: Context;
  /** Filled in as it becomes known, so that a refusal is recorded with all that there is. */
  attempt: Attempt;
  reports: GateReport[];
  /** How long to wait for the job before answering `pending`. The job goes on regardless. */
  patienceMs?: number;
};

export type WritePath = { gates: readonly Gate[]; jobs: JobRunner };

const ALLOWED = { verdict: "allowed", reason: "Every gate passed." } as const;

/** Takes a permitted, well-formed write through the remaining gates and, if it is an act, to its end. */
export async function attemptWrite(path: WritePath, request: WriteRequest): Promise<Answer> {
  const { capability, input, context, attempt } = request;
  const { cell } = context;
  const inputHash = inputHashOf(capability.name, input);
  attempt.inputHash = inputHash;
  const jobId = input.jobId ?? (await capability.jobIdOf?.(input, context)) ?? defaultJobId(capability, inputHash);
  attempt.jobId = jobId;

  if (attempt.mode !== "act" || capability.conclude === undefined) {
    const { terms, rehearsal } = await decide(path, request);
    if (attempt.mode === "build") {
      return { ...build(rehearsal), decisionId: await recordDecision(cell.store, attempt, ALLOWED) };
    }
    const output = z.encode(capability.output, capability.preview(terms, { cell, jobId, gates: request.reports }));
    return { ok: true, output: output as Json, jobId, decisionId: await recordDecision(cell.store, attempt, ALLOWED) };
  }

  const known = await cell.store.jobs.find(jobId);
  if (known) return answerAgain(path, request, known);
  try {
    const { job, decisionId, rehearsal } = await accept(path, request, { id: jobId, inputHash });
    return finish(request, path.jobs.run(capability, job, context, rehearsal), decisionId);
  } catch (error) {
    // Of two equal requests at once, the later may be refused by the earlier's own effects. It gets the same answer.
    const twin = await cell.store.jobs.find(jobId);
    if (twin === undefined) throw error;
    return answerAgain(path, request, twin);
  }
}

/** Plans the write and asks the gates. Nothing is changed. */
async function decide({ gates }: WritePath, { capability, input, context, attempt, reports }: WriteRequest) {
  const { cell, caller } = context;
  const as = input.as === cell.address ? undefined : input.as;
  if (as && attempt.mode === "act") throw new Refusal("input", "`as` is for build mode: only that account can sign.");

  const { terms, effects } = await capability.plan(input, context);
  if (effects.hasSecret && attempt.mode === "build" && !reaches(caller, "act")) {
    throw new Refusal("permission", "These calls would show the cell's answer, so building them needs level act.");
  }

  const rehearsal = await rehearse(cell, capability, terms, as);
  const proposal = await proposalOf(capability, effects, rehearsal);
  // Calls built for another account spend nothing of the cell's, so only the chain has a say.
  await passGates([...(as ? [] : gates), ...walletGate(rehearsal)], proposal, context, reports);
  return { terms, rehearsal, proposal };
}

/** Stores the job, its reserve and the decision that allows it, in one step that no other act can come between. */
async function accept(path: WritePath, request: WriteRequest, naming: Pick<Job, "id" | "inputHash">) {
  const { capability, input, context, attempt } = request;
  const { terms, proposal, rehearsal } = await decide(path, request);
  const { value = 0n, tokens, kind, subject = naming.id } = proposal.effects;
  const reserve = { value, tokens, fees: proposal.fees, commitment: kind === "commitment" ? subject : undefined };
  const job = { ...naming, kind: capability.name, caller: context.caller.id, input: input as Storable, reserve, terms };

  return atomically(context.cell.store, async (store) => {
    if (await store.jobs.find(job.id)) throw new Refusal("conflict", "The same job was accepted meanwhile.");
    await admit(path.gates, proposal, store, context.cell);
    return { job: await store.jobs.accept(job), decisionId: await recordDecision(store, attempt, ALLOWED), rehearsal };
  });
}

const defaultJobId = ({ name }: Write, inputHash: Hex) => `${name}:${inputHash.slice(2, 26)}`;

/** A known job: its stored result, its earlier failure, or the rest of its work. */
async function answerAgain(path: WritePath, request: WriteRequest, job: Job): Promise<Answer> {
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
  const answer = await finish(request, path.jobs.run(capability, job, context), decisionId);
  return "output" in answer ? { ...answer, idempotent: true } : answer;
}

async function finish(request: WriteRequest, run: Promise<Job>, decisionId: string): Promise<Answer> {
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
