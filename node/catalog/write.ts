import { setTimeout as sleep } from "node:timers/promises";
import type { Hex } from "viem";
import { z } from "zod";
import type { Json } from "../../core/formats/json.ts";
import { inputHashOf } from "../../core/sender/job.ts";
import type { Storable } from "../../core/store/encoding.ts";
import { isOpen, type Job } from "../../core/store/jobs.ts";
import { Conflict } from "../../core/store/operations.ts";
import { atomically } from "../../core/store/store.ts";
import { sees } from "../caller.ts";
import { type Gate, Refusal } from "../gate.ts";
import type { Hold } from "../governance/holds.ts";
import { hasAllowance } from "../governance/reach.ts";
import { usesOf } from "../governance/uses.ts";
import { build } from "./acting.ts";
import type { Answer } from "./answer.ts";
import { type Attempt, recordDecision } from "./decisions.ts";
import { type Examined, examine, type Question } from "./gate-path.ts";
import { type PlanStep, seekConsent, whyHeld } from "./holding.ts";
import { jobIdFor } from "./job-ids.ts";
import { type JobRunner, operationsOf } from "./jobs.ts";
import { forCaller, refusalOf } from "./refusals.ts";

export type WriteRequest = Question & {
  /** The input as it came. */
  given: unknown;
  /** Filled in as it becomes known, so that a refusal is recorded with all that there is. */
  attempt: Attempt;
  /** How long to wait for the job before answering `pending`. The job goes on regardless. */
  patienceMs?: number;
  /** The approved hold that it comes from. */
  releasing?: Hold;
  jobId?: string;
  partOf?: PlanStep;
};

type WritePath = { gates: readonly Gate[]; jobs: JobRunner; announce(hold: Hold): void };

type Naming = { jobId: string; inputHash: Hex };

const ALLOWED = { verdict: "allowed", reason: "Every gate passed." } as const;

/** Takes a permitted, well-formed write through the four layers and, if it is an act, to a hold or to its end. */
export async function attemptWrite(path: WritePath, request: WriteRequest): Promise<Answer> {
  const { capability, input, context, attempt, mode } = request;
  const { jobs } = context.cell.store;
  const inputHash = inputHashOf(capability.name, input);
  attempt.inputHash = inputHash;
  const jobId = await jobIdFor(request, inputHash);
  attempt.jobId = jobId;

  if (mode !== "act" || capability.conclude === undefined) return dryRun(path, request, jobId);

  const known = await jobs.find(jobId);
  if (known) return answerAgain(path, request, known);
  try {
    const examined = await examineOnRecord(path, request);
    const { decisionId, ...accepted } = await accept(request, examined, { jobId, inputHash });
    if (accepted.job) {
      return finish(request, path.jobs.run(capability, accepted.job, context, examined.rehearsal), decisionId);
    }
    const { held } = accepted;
    path.announce(held);
    return { ok: false, gate: "held", reason: whyHeld(held), passing: true, decisionId, jobId, holdId: held.id };
  } catch (error) {
    // Of two equal requests at once, the later may be refused by the earlier's own effects. It gets the same answer.
    const twin = await jobs.find(jobId);
    if (twin === undefined) throw error;
    return answerAgain(path, request, twin);
  }
}

async function examineOnRecord({ gates }: WritePath, request: WriteRequest): Promise<Examined> {
  const examined = await examine(gates, request);
  const { lease, isIrreversible } = examined.proposal;
  Object.assign(request.attempt, { lease: lease.id, isIrreversible });
  return examined;
}

const previewOf = ({ capability, context: { cell }, reports }: WriteRequest, { terms }: Examined, jobId: string) =>
  z.encode(capability.output, capability.preview(terms, { cell, jobId, gates: reports })) as Json;

/** It leaves a decision and nothing else, so what would be held is only told. */
async function dryRun(path: WritePath, request: WriteRequest, jobId: string): Promise<Answer> {
  const { capability, context, attempt, mode } = request;
  const examined = await examineOnRecord(path, request);
  const { concerns, rehearsal } = examined;
  const shown = mode === "build" ? build(rehearsal) : { output: previewOf(request, examined, jobId), jobId };
  const warning = concerns.length > 0 && capability.conclude && { wouldHold: concerns.join(" ") };
  return { ok: true, ...shown, ...warning, decisionId: await recordDecision(context.cell.store, attempt, ALLOWED) };
}

/** Stores the decision with the hold, or with the job and all that it takes, in one step that no other act can enter. */
async function accept(request: WriteRequest, examined: Examined, { jobId: id, inputHash }: Naming) {
  const { capability, input, context, attempt } = request;
  const { terms, proposal, admit } = examined;
  const { lease, effects, fees, isIrreversible } = proposal;
  const { value = 0n, tokens, kind, subject = id } = effects;
  const reserve = { value, tokens, fees, commitment: kind === "commitment" ? subject : undefined };
  const job = {
    id,
    inputHash,
    kind: capability.name,
    caller: context.caller.id,
    input: input as Storable,
    reserve,
    terms,
  };

  const preview = () => previewOf(request, examined, id);
  const consent = await seekConsent(request, proposal, { jobId: id, inputHash, preview });

  return atomically(context.cell.store, async (store) => {
    if (await store.jobs.find(id)) throw new Refusal("conflict", "The same job was accepted meanwhile.");
    const { held, approval } = await consent(store, await admit(store));
    attempt.holdId = (held ?? approval)?.id;
    if (held) {
      const ruling = { verdict: "held", gate: "held", reason: held.reasons.join(" "), passing: true } as const;
      return { held, decisionId: await recordDecision(store, attempt, ruling) };
    }

    await usesOf(store).record(id, proposal, approval !== undefined || hasAllowance(proposal));
    const reason = approval ? `Every gate passed, and ${approval.signer} approved it.` : ALLOWED.reason;
    return {
      job: await store.jobs.accept(
        { ...job, isIrreversible, lease: { id: lease.id, contracts: lease.contracts } },
        "running",
      ),
      decisionId: await recordDecision(store, attempt, { ...ALLOWED, reason }),
    };
  });
}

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
