import type { Address, Hex } from "viem";
import type { Json } from "../../core/formats/json.ts";
import type { OperationSummary } from "../capability.ts";
import type { GateReport } from "../gate.ts";

// Every answer is plain JSON, ready for any entrance.

/** A read has only its output. A simulation has no operations. */
export type Success = {
  ok: true;
  output: Json;
  decisionId?: string;
  jobId?: string;
  operations?: OperationSummary[];
  /** The job was already done, and this is its stored result. */
  idempotent?: true;
  /** In a simulation: why the act would wait for an approval. */
  wouldHold?: string;
};

export type BuiltCall = { to: Address; value: string; data: Hex; label: string };

/** Calls for `as` to sign, in order. `later` names those that can only be built once these are mined. */
export type Built = {
  ok: true;
  as: Address;
  calls: BuiltCall[];
  later: string[];
  decisionId: string;
  wouldHold?: string;
};

/**
 * Beside the gates' own names, `gate` can be `conflict`; `held` (it waits for an approval); `hold` (it will get none);
 * `pending` (sent, and the same request resumes it); `execution` (it failed after it was allowed); or `unavailable`
 * (the endpoint failed, so nothing was decided).
 */
export type Refused = {
  ok: false;
  gate: string;
  reason: string;
  /** Time alone can end this refusal, so the same request is worth repeating later. */
  passing?: true;
  decisionId?: string;
  jobId?: string;
  holdId?: string;
  gates?: GateReport[];
};

export type Answer = Success | Built | Refused;

/** No gate said no to these. Whoever took one for a refusal might ask anew, and pay twice. */
const HEADINGS: Record<string, string> = {
  held: "held",
  pending: "pending",
  unavailable: "not decided",
  execution: "failed",
};

/** The words before a reason, at every entrance that speaks. */
export const headingOf = (gate: string) => HEADINGS[gate] ?? `refused at ${gate}`;
