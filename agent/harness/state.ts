import type { Message, ToolUse } from "../models/model.ts";
import type { FailureCause, ModelLabel, RecordedEvent, RunEvent, Status } from "./events.ts";
import { CUT_OFF, openingOf, repairOf } from "./prompts.ts";
import type { Candidate, Verification } from "./verify.ts";

type Started = Extract<RunEvent, { type: "started" }>;

/** All that is known of a run. It is worked out from the events alone, so a resumed run knows what a live one does. */
export type Run = Omit<Started, "type"> & {
  id: string;
  startedAt: Date;
  events: RecordedEvent[];
  status: Status;
  reason?: string;
  cause?: FailureCause;
  model?: ModelLabel;
  used: { turns: number; tokens: number; milliseconds: number; repairs: number };
  tree?: string;
  messages: Message[];
  /** The calls of the last reply that have no result yet. */
  calls: ToolUse[];
  /** Set while the first of them has been begun. */
  begun?: { mayWrite: boolean };
  /** What comes next, once there are no calls. */
  step: "ask" | "propose" | "verify" | "judge";
  /** The latest, and what the verifier said of it. */
  candidate?: Candidate;
  verification?: Verification;
};

export const isFinished = ({ status }: Run) => status === "completed" || status === "failed";
export const isResumable = (run: Run) => !isFinished(run) && run.status !== "accepted";

const said = (text: string): Message => ({ role: "user", blocks: [{ type: "text", text }] });

export function runOf(id: string, first: Started & RecordedEvent): Run {
  const { type: _, seq: __, at, ...started } = first;
  const used = { turns: 0, tokens: 0, milliseconds: 0, repairs: 0 };
  const messages = [said(openingOf(started.task))];
  return { ...started, id, startedAt: at, events: [first], status: "paused", used, messages, calls: [], step: "ask" };
}

export function advance(run: Run, event: RecordedEvent): void {
  const isWaking = event.type === "state" && event.status === "running";
  const since = run.events.at(-1)?.at ?? event.at;
  if (run.status === "running" && !isWaking) run.used.milliseconds += event.at.getTime() - since.getTime();
  run.events.push(event);

  switch (event.type) {
    case "state":
      Object.assign(run, { status: event.status, reason: event.reason, cause: event.cause });
      run.model = event.model ?? run.model;
      break;
    case "fingerprint":
      run.tree = event.tree;
      break;
    case "request":
      if (run.step === "judge") run.used.repairs++;
      run.used.turns++;
      run.step = "ask";
      break;
    case "response":
      run.used.tokens += event.tokens;
      if (event.failure) run.messages.push(said(CUT_OFF));
      else takeReply(run, event.blocks);
      break;
    case "tool-call":
      run.begun = { mayWrite: event.mayWrite };
      break;
    case "tool-result":
      run.begun = undefined;
      run.calls.shift();
      run.messages.push({ role: "tool", blocks: [event.result] });
      break;
    case "candidate":
      Object.assign(run, { candidate: event.candidate, verification: undefined, step: "verify" });
      break;
    case "verification":
      Object.assign(run, { verification: event.verification, step: "judge" });
      run.messages.push(said(repairOf(event.verification, run.candidate?.restored ?? [])));
      break;
  }
}

/** A reply without a call ends the worker's try, whatever it says. */
function takeReply(run: Run, blocks: Extract<RunEvent, { type: "response" }>["blocks"]): void {
  if (blocks.length > 0) run.messages.push({ role: "assistant", blocks });
  run.calls = blocks.filter((block) => block.type === "tool-use");
  if (run.calls.length === 0) run.step = "propose";
}
