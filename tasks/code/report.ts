import { statementOf } from "../../agent/harness/authority.ts";
import type { RecordedEvent, Status } from "../../agent/harness/events.ts";
import { isReplaceable } from "../../agent/harness/start.ts";
import { isResumable, type Run } from "../../agent/harness/state.ts";
import { hashOfTask, type Task } from "../../agent/harness/task.ts";
import { BARE_CHECK } from "../../agent/harness/usual-terms.ts";
import { workspaceDir } from "../../agent/harness/workspace.ts";
import { PROGRAM } from "../invocation.ts";
import { EXIT, grouped, type Terminal } from "../terminal.ts";

export const EXIT_OF: Record<Status, number> = {
  completed: 0,
  accepted: EXIT.pending,
  failed: 4,
  paused: 75,
  running: 75,
  interrupted: EXIT.error,
};

const HEADLINES: Record<Status, string> = {
  completed: "is accepted, and its completion is authorized",
  accepted: "is accepted, and awaits its authority",
  failed: "has failed",
  paused: "is paused",
  running: "is under way",
  interrupted: "was interrupted",
};

const LINE_LENGTH = 140;
const LAST_LINES = 15;

export const brief = (text: string, length = LINE_LENGTH) =>
  text.length > length ? `${text.slice(0, length)}…` : text;

export function tellTask(terminal: Terminal, task: Task): void {
  terminal.line(`Task       ${hashOfTask(task)}`);
  terminal.line(`Goal       ${brief(task.goal)}`);
  terminal.line(`Base       ${task.base}`);
  for (const check of task.checks) terminal.line(`Check      ${check}`);
  if (task.checks.includes(BARE_CHECK)) {
    terminal.line([
      "           No tests were found, and this finds only conflict markers. Name yours with --check.",
      "yellow",
    ]);
  }
  terminal.line(`Protected  ${task.protected.join(", ") || "nothing"}`);
  terminal.line(`Authority  ${task.authority}`);
}

/** An event in a line. */
export function lineOf(event: RecordedEvent): string {
  switch (event.type) {
    case "started":
      return `started on ${event.task.base}`;
    case "state":
      return `${event.status}${event.reason ? `: ${event.reason}` : ""}`;
    case "fingerprint":
      return `workspace ${event.tree}`;
    case "request":
      return `turn ${event.turn}`;
    case "response":
      return `  ${event.failure ?? event.blocks.map((block) => (block.type === "text" ? block.text : "")).join("")}`;
    case "tool-call":
      return `  ${event.call.name} ${JSON.stringify(event.call.input)}`;
    case "tool-result":
      return `    ${event.result.isError ? "error " : ""}${JSON.stringify(event.result.output)}`;
    case "candidate":
      return `candidate ${event.candidate.hash}`;
    case "verification":
      return `${event.verification.verdict}: ${event.verification.reason}`;
    case "authorization":
      return `authorized by ${event.authority}`;
  }
}

export function tellProgress(terminal: Terminal, event: RecordedEvent): void {
  if (event.type === "state" || event.type === "fingerprint") return;
  if (event.type === "tool-result" && !event.result.isError) return;
  const line = lineOf(event);
  if (line.trim()) terminal.line([brief(line), event.type === "verification" ? "bold" : "dim"]);
}

export function documentOf(run: Run) {
  const { id, status, reason, cause, replaces, repository, task, taskHash, model, limits, used, verification } = run;
  const candidate = run.candidate && { ...run.candidate, patch: undefined };
  const toSign = status === "accepted" && candidate ? statementOf({ taskHash, candidate: candidate.hash }) : undefined;
  const workspace = isResumable(run) ? workspaceDir(id) : undefined;
  const terms = { repository, workspace, task, taskHash, model, limits };
  return { run: id, status, reason, cause, replaces, ...terms, used, candidate, verification, toSign };
}

export function tellRun(terminal: Terminal, run: Run): void {
  const { id, status, reason = "", candidate, verification, used } = run;
  if (status === "failed") {
    const output = verification?.checks.at(-1)?.output.trim().split("\n") ?? [];
    for (const line of output.slice(-LAST_LINES)) terminal.line([`  ${line}`, "dim"]);
  }
  terminal.line([`Run ${id} ${HEADLINES[status]}. `, "bold"], reason);
  terminal.line(`Used       turns ${used.turns}, tokens ${grouped(used.tokens)}, repairs ${used.repairs}`);
  if (candidate) terminal.line(`Candidate  ${candidate.hash} (${verification?.verdict ?? "not verified"})`);
  if (candidate?.files.length) terminal.line(`Changes    ${brief(candidate.files.join(", "))}`);
  if (candidate?.restored.length) terminal.line(`Left out   ${brief(candidate.restored.join(", "))} (protected)`);
  const next = nextOf(run);
  if (next) terminal.line(next);
}

function nextOf(run: Run): string | undefined {
  const typed = (name: string, more = "") => `\`${PROGRAM} code ${name} ${run.id}${more}\``;
  if (run.status === "accepted") return `Read it with ${typed("diff")}, then sign it with ${typed("authorize")}.`;
  if (run.status === "completed") return `Put it into your working tree with ${typed("apply")}.`;
  if (run.status === "paused" || run.status === "interrupted") return `Go on with ${typed("resume")}.`;
  if (!isReplaceable(run)) return undefined;
  return `Mend that (--toolchain lends programs), then run ${typed("replace", ` --candidate ${run.candidate?.hash}`)}.`;
}

/** Tells how a run stands, and exits by it. */
export function conclude(terminal: Terminal, run: Run): void {
  tellRun(terminal, run);
  terminal.document(documentOf(run));
  process.exitCode = EXIT_OF[run.status];
}
