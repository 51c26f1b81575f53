import type { Address, Hex } from "viem";
import type { Reader } from "../chain/reader.ts";
import { FogaError } from "../errors.ts";
import type { Json } from "../formats/json.ts";
import type { Files } from "../packages/files.ts";

/** The very bytes that were hashed, the manifest among them. Compare `packageHash` with the token before a run. */
export type RunnableSkill = { packageHash: Hex; files: Files };

/** What the operator lets a run reach. A skill gets a grant only if its manifest also asks for it. */
export type Grants = {
  /** A world to read, at the block that the input's `block` names, or else at the newest. */
  chain?: { id: string; reader: Reader; addresses: Readonly<Record<string, Address | undefined>> };
  /** A folder whose files the skill may read by name. */
  inputDir?: string;
  /** The origins that it may call, and a `fetch` that bounds what they send. */
  http?: { hosts: readonly string[]; fetch(url: string, init: RequestInit): Promise<Response> };
};

export type SkillJob = {
  input: Json;
  grants?: Grants;
  /** By default `TIMEOUT_MS.local`. Waiting for the chain counts. */
  timeoutMs?: number;
};

/** `answer` is the canonical text of `report`: the bytes to hash and to reveal. */
export type SkillAnswer = { answer: string; report: Json };

/** One way to run skills, apart from the node's keys. It commits nothing: that is for its caller to decide. */
export interface SkillExecutor {
  /** For work that needs longer than the usual time. The operator's own limit comes first. */
  timeoutMs?: number;
  /** Raises a `SkillError` for the skill's own failure. An endpoint's failure is raised as it is. */
  run(skill: RunnableSkill, job: SkillJob): Promise<SkillAnswer>;
  /** Refuses a skill that it could not run on any input, so that no work is promised for it. */
  check(skill: RunnableSkill, grants?: Grants): Promise<void>;
}

export const TIMEOUT_MS = { local: 60_000, public: 180_000 };

type SkillFault =
  /** The package or the input is not something that this executor runs. */
  | "unsupported"
  /** The skill threw, or gave no usable answer. */
  | "failed"
  /** It asked the host for something that it may not have, or that is not there. */
  | "refused"
  /** It was stopped at a limit of time, memory or size. */
  | "limit";

/** A skill gave no answer. Its `fault` says why. */
export class SkillError extends FogaError {
  readonly fault: SkillFault;

  constructor(fault: SkillFault, cause: string, options?: { next?: string; cause?: unknown }) {
    super(cause, options);
    this.fault = fault;
  }
}
