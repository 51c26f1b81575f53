import type { Hex } from "viem";
import type { Json } from "../../core/formats/json.ts";
import type { Provider, Reply, ToolResult, ToolUse } from "../models/model.ts";
import type { Task } from "./task.ts";
import type { Candidate, Verification } from "./verify.ts";

/** For a whole run, across its pauses. `repairs` are the further tries after a candidate that was not accepted. */
export type Limits = { turns: number; tokens: number; seconds: number; repairs: number };

export const DEFAULT_LIMITS: Limits = { turns: 60, tokens: 2_000_000, seconds: 3600, repairs: 3 };

/** `profile` names the managed stack that serves the model, if one does. `hasOwnUrl` says that its server was named. */
export type ModelLabel = {
  provider: Provider;
  name: string;
  profile?: string;
  hasOwnUrl?: boolean;
  isQualified: boolean;
};

/** `accepted` awaits the authority. `interrupted` was stopped by a fault or a kill, and resumes as `paused` does. */
export type Status = "running" | "paused" | "interrupted" | "accepted" | "completed" | "failed";

export type FailureCause = "verification" | "limit" | "infrastructure";

export type RunEvent =
  /** `source` is the fingerprint of the user's repository. */
  | {
      type: "started";
      task: Task;
      taskHash: Hex;
      repository: string;
      source: string;
      limits: Limits;
      replaces?: string;
    }
  | { type: "state"; status: Status; reason?: string; cause?: FailureCause; model?: ModelLabel }
  /** The git tree of the workspace. */
  | { type: "fingerprint"; tree: string }
  /** The messages are those that the earlier events make up, and `promptHash` covers all that was sent. */
  | { type: "request"; turn: number; tools: string[]; promptHash: string }
  | { type: "response"; blocks: Reply["blocks"]; tokens: number; failure?: string }
  | { type: "tool-call"; call: ToolUse; mayWrite: boolean }
  | { type: "tool-result"; result: ToolResult }
  | { type: "candidate"; candidate: Candidate }
  | { type: "verification"; candidate: Hex; verifier: string; verification: Verification }
  | { type: "authorization"; candidate: Hex; authority: Task["authority"]; evidence: Json };

export type RecordedEvent = RunEvent & { seq: number; at: Date };
