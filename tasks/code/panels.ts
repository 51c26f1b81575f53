import type { RecordedEvent } from "../../agent/harness/events.ts";
import type { Run } from "../../agent/harness/state.ts";
import { grouped, type Style } from "../terminal.ts";

export const PANEL_TOOL = "show_panel";
export const PANEL_NAMES = ["activity", "changes", "checks", "task"] as const;

type PanelName = (typeof PANEL_NAMES)[number];
type Row = [text: string, style: Style];

const STATUS_STYLES: Record<Run["status"], Style> = {
  running: "cyan",
  paused: "yellow",
  interrupted: "yellow",
  accepted: "yellow",
  completed: "green",
  failed: "red",
};

const linesOf = (text: string) => text.trimEnd().split("\n");

function toldOf(event: RecordedEvent): string[] {
  switch (event.type) {
    case "response":
      return event.blocks.flatMap((block) => (block.type === "text" ? `model said: ${block.text}` : []));
    case "tool-call":
      return [`model called: ${event.call.name} ${JSON.stringify(event.call.input)}`];
    case "tool-result":
      return event.result.isError ? [`  which failed: ${JSON.stringify(event.result.output)}`] : [];
    case "candidate":
      return [`candidate ${event.candidate.hash}`];
    case "verification":
      return [`${event.verification.verdict}: ${event.verification.reason}`];
    default:
      return [];
  }
}

/** Each gives at most `room` lines: the newest of a log, or the top of a document. */
const PANELS: Record<PanelName, (run: Run, room: number) => string[]> = {
  // A turn has several events with nothing to tell.
  activity: ({ events }, room) =>
    events
      .slice(-8 * room)
      .flatMap(toldOf)
      .slice(-room),

  changes: ({ candidate }, room) => (candidate ? linesOf(candidate.patch).slice(0, room) : ["No candidate yet."]),

  checks({ events }, room) {
    const { verification } = events.findLast((event) => event.type === "verification") ?? {};
    if (verification === undefined) return ["Nothing has been verified yet."];
    const lines = verification.checks.flatMap(({ check, output }) => [`$ ${check}`, ...linesOf(output)]);
    return [...lines, `${verification.verdict}: ${verification.reason}`].slice(-room);
  },

  task: ({ task }, room) =>
    [
      ...task.checks.map((check) => `check: ${check}`),
      ...task.protected.map((path) => `protected: ${path}`),
      ...linesOf(task.goal),
    ].slice(0, room),
};

/** The model's last choice. It is in the history, so a resumed run shows what a live one did. */
function chosenPanel({ events }: Run): PanelName {
  const chosen = events
    .filter((event) => event.type === "tool-result")
    .findLast(({ result }) => result.name === PANEL_TOOL && !result.isError);
  return PANEL_NAMES.find((name) => name === chosen?.result.output) ?? "activity";
}

/**
 * A run as rows of a screen. The head is ours alone. Whatever a model, a repository or a check wrote stands below it,
 * behind a bar, so that it cannot pass for the run's state.
 */
export function frameOf(run: Run, height: number): Row[] {
  const { id, status, used, limits, model } = run;
  const spent = (used: number, limit: number) => `${grouped(used)}/${grouped(limit)}`;
  const panel = chosenPanel(run);
  const head: Row[] = [
    [`Run ${id}: ${status === "accepted" ? "accepted, awaiting authority" : status}`, STATUS_STYLES[status]],
    [model ? `Model ${model.name} (${model.isQualified ? "qualified" : "unqualified"})` : "No model", "dim"],
    [
      `Turns ${spent(used.turns, limits.turns)}  Tokens ${spent(used.tokens, limits.tokens)}  ` +
        `Seconds ${spent(Math.round(used.milliseconds / 1000), limits.seconds)}  ` +
        `Repairs ${spent(used.repairs, limits.repairs)}`,
      "dim",
    ],
    [PANEL_NAMES.map((name) => (name === panel ? `[${name}]` : ` ${name} `)).join(" "), "bold"],
  ];
  const body = PANELS[panel](run, Math.max(1, height - head.length));
  return [...head, ...body.map((line): Row => [`│ ${line}`, "reset"])];
}
