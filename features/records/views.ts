import { z } from "zod";
import type { Decision } from "../../core/store/decisions.ts";
import type { Job } from "../../core/store/jobs.ts";
import type { Operation } from "../../core/store/operations.ts";
import type { Context } from "../../node/capability.ts";
import { forCaller } from "../../node/catalog/refusals.ts";
import { integer, wei } from "../../node/fields.ts";
import { LAYERS } from "../../node/gate.ts";

// Records as callers see them: without signed bytes or a job's terms, which can hold an unrevealed answer.

const text = z.string();
const optionalText = text.nullable();
const time = text.describe("ISO 8601");

export const operationView = z.object({
  key: text.describe("Its operationId"),
  kind: text,
  signer: text,
  status: text.describe("prepared, sent, confirmed or failed"),
  txHash: optionalText,
  block: integer.nullable(),
  nonce: z.number().nullable(),
  attempts: z.number(),
  replacements: z.number(),
  error: optionalText,
  jobId: optionalText,
  capability: optionalText,
  caller: optionalText,
  valueWei: wei,
  gasCostWei: wei,
  result: z.object({ blockHash: text, gasUsed: integer }).nullable(),
  updatedAt: time,
});

export const jobView = z.object({
  id: text,
  kind: text.describe("Its capability"),
  status: text.describe("accepted or running while it is unfinished; then done, failed, rejected or cancelled"),
  caller: text,
  inputHash: text,
  operations: z.array(operationView),
  result: z.unknown().describe("The capability's output, once it is done"),
  error: optionalText,
  createdAt: time,
  updatedAt: time,
});

const layers = z
  .array(z.object({ layer: z.enum(LAYERS), gates: z.array(text), ok: z.boolean() }))
  .describe("The layers that it reached, and the gates that each asked");

export const decisionView = z.object({
  id: text,
  at: time,
  entrance: optionalText,
  caller: text,
  capability: text,
  mode: optionalText,
  inputHash: optionalText,
  verdict: z.enum(["allowed", "refused", "held"]),
  gate: optionalText,
  reason: text,
  passing: z.boolean().describe("Time alone can end the refusal"),
  jobId: optionalText,
  operationId: optionalText,
  lease: optionalText,
  layers,
  isIrreversible: z.boolean(),
  holdId: optionalText,
  model: z.unknown().describe("The model that proposed it, if one did"),
});

const timeOf = (milliseconds: number) => new Date(milliseconds).toISOString();
const textOf = (value: unknown) => (typeof value === "string" ? value : null);
const errorFor = (error: string | undefined, context: Context) => (error ? forCaller(error, context) : null);

export function viewOperation(operation: Operation, context: Context): z.output<typeof operationView> {
  const { keys, kind, signer, status, mined, hashes, attempts, replacements } = operation;
  return {
    key: keys[0],
    kind,
    signer,
    status,
    txHash: mined?.hash ?? hashes.at(-1) ?? null,
    block: mined?.block ?? null,
    nonce: operation.nonce ?? null,
    attempts,
    replacements,
    error: errorFor(operation.error, context),
    jobId: operation.job ?? null,
    capability: operation.capability ?? null,
    caller: operation.caller ?? null,
    valueWei: operation.value,
    gasCostWei: operation.feesPaid,
    result: mined ? { blockHash: mined.blockHash, gasUsed: mined.gasUsed } : null,
    updatedAt: timeOf(operation.updatedAt),
  };
}

export function viewJob(job: Job, operations: readonly Operation[], context: Context): z.output<typeof jobView> {
  const { id, kind, status, caller, inputHash } = job;
  return {
    id,
    kind,
    status,
    caller,
    inputHash,
    operations: operations.map((operation) => viewOperation(operation, context)),
    result: job.result ?? null,
    error: errorFor(job.error, context),
    createdAt: timeOf(job.createdAt),
    updatedAt: timeOf(job.updatedAt),
  };
}

export function viewDecision(id: string, decision: Decision & { at: number }): z.output<typeof decisionView> {
  const { caller, capability, verdict, reason } = decision;
  return {
    id,
    at: timeOf(decision.at),
    entrance: textOf(decision.entrance),
    caller,
    capability,
    mode: textOf(decision.mode),
    inputHash: textOf(decision.inputHash),
    verdict,
    gate: decision.gate ?? null,
    reason,
    passing: decision.passing === true,
    jobId: textOf(decision.jobId),
    operationId: textOf(decision.operationId),
    lease: textOf(decision.lease),
    layers: layers.parse(decision.layers ?? []),
    isIrreversible: decision.isIrreversible === true,
    holdId: textOf(decision.holdId),
    model: decision.model ?? null,
  };
}
