import { setTimeout as sleep } from "node:timers/promises";
import type { Address, Hex } from "viem";
import { z } from "zod";
import type { Json } from "../../core/formats/json.ts";
import { inputHashOf } from "../../core/sender/job.ts";
import type { Storable } from "../../core/store/encoding.ts";
import { isOpen, type Job } from "../../core/store/jobs.ts";
import { Conflict } from "../../core/store/operations.ts";
import { atomically } from "../../core/store/store.ts";
import { seesRecordOf } from "../caller.ts";
import type { Context, Write } from "../capability.ts";
import { type Gate, type GateReport, Refusal } from "../gate.ts";
import { build, rehearsing } from "./acting.ts";
import type { Answer } from "./answer.ts";
import { type Attempt, recordDecision } from "./decisions.ts";
import { admit, passGates, proposalOf } from "./gate-path.ts";
import { type JobRunner, operationsOf } from "./jobs.ts";
import { refusalOf } from "./refusals.ts";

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
  const { capability, input, context, attempt, reports } = request;
  const { cell, caller } = context;
  const { store } = cell;
  const makesJob = attempt.mode === "act" && capability.conclude !== undefined;
  if (input.as && attempt.mode === "act")
    throw new Refusal("input", "`as` is for build mode: only that account can sign for it.");

  const inputHash = inputHashOf(capability.name, input);
  attempt.inputHash = inputHash;
  const jobId = input.jobId ?? (await capability.jobIdOf?.(input, context)) ?? defaultJobId(capability, inputHash);
  attempt.jobId = jobId;

  const known = makesJob ? await store.jobs.find(jobId) : undefined;
  if (known) return answerAgain(path, request, known);

  try {
    const { terms, effects } = await capability.plan(input, context);
    const acting = rehearsing(cell, capability, input.as);
    const first = capability.flow?.(terms, acting).next();
    const stage = first?.done === false ? first.value : undefined;
    const proposal = await proposalOf(cell, capability, effects, stage);
    await passGates({ gates: path.gates, proposal, stage, as: input.as, reports }, context);

    if (attempt.mode === "build") {
      const built = build(stage ?? { by: acting.key, calls: {} }, acting);
      return { ...built, decisionId: await recordDecision(store, attempt, ALLOWED) };
    }
    if (!makesJob) {
      const output = z.encode(capability.output, capability.preview(terms, { cell, jobId, gates: reports })) as Json;
      return { ok: true, output, jobId, decisionId: await recordDecision(store, attempt, ALLOWED) };
    }

    const reserve = {
      value: effects.value ?? 0n,
      fees: proposal.fees,
      commitments: effects.kind === "commitment" ? 1 : 0,
    };
    const accepted = await atomically(store, async (within) => {
      if (await within.jobs.find(jobId)) throw new Refusal("conflict", "The same job was accepted meanwhile.");
      await admit(path.gates, proposal, within, cell);
      const job = {
        id: jobId,
        kind: capability.name,
        caller: caller.id,
        input: input as Storable,
        inputHash,
        reserve,
        terms,
      };
      return { job: await within.jobs.accept(job), decisionId: await recordDecision(within, attempt, ALLOWED) };
    });
    return finish(
      request,
      path.jobs.run(capability, accepted.job, context, { isJustGated: true }),
      accepted.decisionId,
    );
  } catch (error) {
    // Of two equal requests at once, the later may be refused by the earlier's own effects. It gets the same answer.
    const twin = makesJob ? await store.jobs.find(jobId) : undefined;
    if (twin === undefined) throw error;
    return answerAgain(path, request, twin);
  }
}

const defaultJobId = ({ name }: Write, inputHash: Hex) => `${name}:${inputHash.slice(2, 26)}`;

/** A known job: its stored result, its earlier failure, or the rest of its work. */
async function answerAgain(path: WritePath, request: WriteRequest, job: Job): Promise<Answer> {
  const { capability, context, attempt } = request;
  if (!seesRecordOf({ ...context.caller, visibility: atLeastCaller(context) }, job.caller)) {
    throw new Refusal("conflict", `The job ${job.id} is another caller's.`);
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

/** Even a caller who may read no records gets the answer to its own request again. */
const atLeastCaller = ({ caller }: Context) => (caller.visibility === "public" ? "caller" : caller.visibility);

async function finish(request: WriteRequest, run: Promise<Job>, decisionId: string): Promise<Answer> {
  const { context, attempt, patienceMs } = request;
  const { jobId } = attempt;
  const pending = (reason: string) => ({ ok: false, gate: "pending", reason, decisionId, jobId }) as const;

  let job: Job | undefined;
  try {
    job = await (patienceMs === undefined ? run : Promise.race([run, sleep(patienceMs, undefined, { ref: false })]));
  } catch (error) {
    return pending(refusalOf(error, "pending").message);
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
