import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { readJsonFile } from "../../core/formats/json-file.ts";
import { budgetUseSchema } from "../../features/budget/books.ts";
import { decisionView, jobView, operationView } from "../../features/records/views.ts";
import { address, hash, integer, wei } from "../../node/fields.ts";
import { CASE_NAMES } from "./cases.ts";

export const EVIDENCE_SCHEMA = "foga.loop-d-evidence/1";

const text = z.string();
const time = z.iso.datetime();

/** For the reader. The doctor works both out again from the decisions and the chain. */
const summary = { outcome: text, gates: z.array(text) };

const tenderCase = z.object({
  name: z.enum(CASE_NAMES),
  tokenId: integer,
  rewardWei: wei,
  ...summary,
  /** The cell's part in the tender, from the token's events. */
  chain: z.object({ submissions: z.int(), acceptances: z.int(), paidWei: wei, withdrawnWei: wei }),
});

const transaction = z.object({
  hash,
  nonce: z.int(),
  to: address.nullable(),
  valueWei: wei,
  feeWei: wei,
  isReverted: z.boolean(),
  /** What it had the account call, and whether the account's allow-list has that pair. */
  calls: z.array(z.object({ target: address, selector: text, valueWei: wei, isAllowed: z.boolean() })),
});

/** What the node answered over HTTP. */
const reply = z.object({
  jobId: text,
  decisionId: text.nullable(),
  gate: text.nullable(),
  txHash: text.nullable(),
});

const drills = z.object({
  recovery: z
    .object({ jobId: text, txHash: hash, signal: text.nullable(), statusAtKill: text, restartedAt: time })
    .nullable(),
  repeated: reply.nullable(),
  altered: reply.nullable(),
  concurrent: z.array(reply),
  suspension: z.object({ suspendedAt: time, resumedAt: time }),
});

export const evidenceSchema = z.object({
  schema: z.literal(EVIDENCE_SCHEMA),
  seed: text,
  worldId: text,
  chainId: z.int(),
  account: address,
  operator: address,
  model: z.object({ provider: text, model: text, caller: z.enum(["runner", "agent"]) }),
  cases: z.array(tenderCase),
  caseG: z.object(summary),
  ticks: z.array(z.looseObject({ at: time, trajectoryHash: text.optional() })),
  drills,
  books: budgetUseSchema,
  balance: z.object({ beforeWei: wei, afterWei: wei }),
  decisions: z.array(decisionView),
  jobs: z.array(jobView.omit({ operations: true }).extend({ tokenId: integer.nullable() })),
  operations: z.array(operationView),
  journal: z.array(z.object({ at: time, event: text, detail: z.record(text, z.unknown()) })),
  /** The operator's nonce at the end, and all that it signed. */
  chain: z.object({ nonce: z.int(), transactions: z.array(transaction) }),
});

export type Evidence = z.output<typeof evidenceSchema>;
export type Drills = Evidence["drills"];
export type Reply = z.output<typeof reply>;
export type TenderCase = z.output<typeof tenderCase>;
export type Records = Pick<Evidence, "decisions" | "jobs">;

export async function readEvidence(path: string): Promise<Evidence> {
  const next = "Name a file that `foga loop-d` wrote.";
  const evidence = await readJsonFile(path, { noun: "the evidence of a Loop D run", schema: evidenceSchema, next });
  if (evidence === undefined) throw new FogaError(`${path} does not exist.`, { next });
  return evidence;
}
