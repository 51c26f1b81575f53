import type { Mode } from "../../node/capability.ts";
import { type Answer, type Built, headingOf, type Refused, type Success } from "../../node/catalog/answer.ts";
import { EXIT, type Terminal } from "../terminal.ts";
import { outline } from "./outline.ts";

/** Gives an answer as JSON or for a person, and has a refusal set the exit code. */
export function reportAnswer(terminal: Terminal, answer: Answer, { json, mode }: { json: boolean; mode?: Mode }): void {
  if (json) terminal.document(answer);
  else printAnswer(terminal, answer, mode);
  if (!answer.ok) process.exitCode = exitCodeOf(answer);
}

const isWaiting = (gate: string) => gate === "pending" || gate === "held";

const exitCodeOf = ({ gate }: Refused) =>
  isWaiting(gate) ? EXIT.pending : gate === "unavailable" ? EXIT.error : EXIT.refused;

function printAnswer(terminal: Terminal, answer: Answer, mode?: Mode): void {
  if (!answer.ok) printRefusal(terminal, answer);
  else if ("calls" in answer) printCalls(terminal, answer);
  else printOutput(terminal, answer, mode);
  if (answer.ok && answer.wouldHold) terminal.line(["It would be held: ", "yellow"], answer.wouldHold);

  const ids = [
    answer.decisionId && `decision ${answer.decisionId}`,
    "jobId" in answer && answer.jobId && `job ${answer.jobId}`,
  ];
  if (answer.decisionId) terminal.line([ids.filter(Boolean).join(", "), "dim"]);
}

function printRefusal(terminal: Terminal, { gate, reason }: Refused) {
  const heading = headingOf(gate).replace(/^./, (letter) => letter.toUpperCase());
  terminal.line([`${heading}: `, isWaiting(gate) ? "yellow" : "red"], reason);
}

function printCalls(terminal: Terminal, { as, calls, later }: Built) {
  terminal.line(["Nothing was sent.", "bold"], ` These calls are for ${as} to sign, in order.`);
  const listed = calls.map(({ label, to, value, data }) => ({ label, to, valueWei: value, data }));
  for (const line of outline({ calls: listed, ...(later.length > 0 && { later }) })) terminal.line(line);
}

function printOutput(terminal: Terminal, { output, idempotent }: Success, mode?: Mode) {
  if (mode === "simulate") terminal.line(["Every gate passed.", "green"], " Nothing was sent.");
  else if (idempotent) terminal.line(["This was asked before.", "green"], " Here is that job's result.");
  else if (mode) terminal.line(["Done.", "green"]);

  if (output === null) terminal.line("There is no such record.");
  else for (const line of outline(typeof output === "object" ? { ...output } : { output })) terminal.line(line);
}
