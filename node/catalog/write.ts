import type { Hex } from "viem";
import { z } from "zod";
import type { Json } from "../../core/formats/json.ts";
import { inputHashOf } from "../../core/sender/job.ts";
import type { Storable } from "../../core/store/encoding.ts";
import { StoreUnavailable } from "../../core/store/engine.ts";
import { atomically } from "../../core/store/store.ts";
import type { Context, Mode, Write } from "../capability.ts";
import { type Gate, type GateReport, Refusal } from "../gate.ts";
import type { Hold } from "../governance/holds.ts";
import { hasAllowance } from "../governance/reach.ts";
import { usesOf } from "../governance/uses.ts";
import { build } from "./acting.ts";
import type { Answer } from "./answer.ts";
import { type Attempt, type Proposer, recordDecision } from "./decisions.ts";
import { type Examined, examine, type Question } from "./gate-path.ts";
import { type PlanStep, seekConsent, whyHeld } from "./holding.ts";
import { answerAgain, answerOfRun } from "./job-answers.ts";
import { jobIdFor } from "./job-ids.ts";
import type { JobRunner } from "./jobs.ts";
import { permittedInput } from "./permission.ts";
import { refusedFor } from "./refusals.ts";

export type WriteOptions = {
  /** `act` unless given. */
  mode?: Mode;
  /** How long to wait for the job before answering `pending`. Without it, as long as the sender tries. */
  patienceMs?: number;
  /** The model that proposed it. */
  model?: Proposer;
  /** The id of its job, where the node chooses it for the caller. */
  jobId?: string;
  /** If the plan that it is a step of was approved, so is a step that does what the plan said of it. */
  partOf?: PlanStep;
  /** The approved hold that it comes from. */
  releasing?: Hold;
};

export type WriteRequest = Question &
  WriteOptions & {
    /** The input as it came. */
    given: unknown;
    /** Filled in as it becomes known, so that a refusal is recorded with all that there is. */
    attempt: Attempt;
  };

type WritePath = { gates: readonly Gate[]; jobs: JobRunner; announce(hold: Hold): void };

type Naming = { jobId: string; inputHash: Hex };

const ALLOWED = { verdict: "allowed", reason: "Every gate passed." } as const;

/** Answers a write in any mode. A refusal is a decision like any other, and goes on record. */
export async function answerWrite(
  path: WritePath,
  capability: Write,
  given: unknown,
  context: Context,
  options: WriteOptions,
): Promise<Answer> {
  const { cell, caller } = context;
  const { mode = "act", model, releasing } = options;
  const reports: GateReport[] = [];
  const attempt: Attempt = { caller, capability: capability.name, mode, model, reports, holdId: releasing?.id };
  try {
    const input = permittedInput(capability, given, context, mode);
    await cell.chain.pin.poll();
    return await attemptWrite(path, { ...options, capability, given, input, context, mode, attempt, reports });
  } catch (error) {
    const refused = refusedFor(error, context);
    // The work may have been accepted all the same, so this is no decision, and there is nowhere to record one.
    if (error instanceof StoreUnavailable) return { ...refused, jobId: attempt.jobId };
    const { gate, reason, passing } = refused;
    const decisionId = await recordDecision(cell.store, attempt, { verdict: "refused", gate, reason, passing });
    const last = { layer: reports.find(({ ok }) => !ok)?.layer, gate, ok: false, reason };
    return { ...refused, decisionId, jobId: attempt.jobId, gates: [...reports.filter(({ ok }) => ok), last] };
  }
}

/** Takes a permitted, well-formed write through the four layers and, if it is an act, to a hold or to its end. */
async function attemptWrite(path: WritePath, request: WriteRequest): Promise<Answer> {
  const { capability, input, context, attempt, mode } = request;
  const { jobs } = context.cell.store;
  const inputHash = inputHashOf(capability.name, input);
  attempt.inputHash = inputHash;
  const jobId = await jobIdFor(request, inputHash);
  attempt.jobId = jobId;

  if (mode !== "act" || capability.conclude === undefined) return dryRun(path, request, jobId);

  const known = await jobs.find(jobId);
  if (known) return answerAgain(path.jobs, request, known);
  try {
    const examined = await examineOnRecord(path, request);
    const { decisionId, ...accepted } = await accept(request, examined, { jobId, inputHash });
    if (accepted.job) {
      return answerOfRun(request, path.jobs.run(capability, accepted.job, context, examined.rehearsal), decisionId);
    }
    const { held } = accepted;
    path.announce(held);
    return { ok: false, gate: "held", reason: whyHeld(held), passing: true, decisionId, jobId, holdId: held.id };
  } catch (error) {
    // Of two equal requests at once, the later may be refused by the earlier's own effects. It gets the same answer.
    const twin = await jobs.find(jobId);
    if (twin === undefined) throw error;
    return answerAgain(path.jobs, request, twin);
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
