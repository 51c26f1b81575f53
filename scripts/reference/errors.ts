import * as library from "../../index.ts";
import { EXIT_OF } from "../../tasks/code/report.ts";
import { EXIT } from "../../tasks/terminal.ts";
import { gatesSection } from "./gates.ts";
import { code, page, table } from "./markdown.ts";
import { foundIn, requireExplained } from "./sources.ts";

const INTRODUCTION = `# Errors

What a refusal, an exit code, a status or an exception means. A contract's own refusals are in
[Contract errors](contract-errors.md).`;

const EXITS: Record<keyof typeof EXIT, string> = {
  error: "It could not be done or asked. The cause and the next step are on stderr",
  refused: "A gate refused it",
  pending: "It waits for a transaction or an approval. Repeat the command to go on",
  failedCheck: "A check failed, as in `doctor`, `genesis`, `audit verify` or `cell docs publish`",
  notReady: "A preflight found something to mend first",
  crash: "The genesis crashed where it was told to",
};

function exitsSection(): string[] {
  const ours = Object.entries(EXITS).map(([name, meaning]) => [String(EXIT[name as keyof typeof EXIT]), meaning]);
  const ofRuns = Object.entries(EXIT_OF).map(([status, exit]) => `${code(status)} ${exit}`);
  return [
    "## Exit codes",
    table(["Code", "Means"], [["0", "It was done"], ...ours]),
    `[\`foga code\`](coding.md) exits by its run's status:\n${ofRuns.join(", ")}.`,
  ];
}

const STATUSES: Record<number, string> = {
  400: "Bad input, bad JSON, or a POST whose query is anything but one `mode`",
  401: "A bad credential. It is never treated as none",
  402: "A [run by the call](pay-per-call.md#selling) must be paid for, or paid anew. `error` says what was wrong",
  403: "No permission, or a foreign Host or Origin",
  404: "No such path or capability, or no such skill is sold by the call",
  405: "A write by GET, or another wrong method",
  409: "That x402 payment has been used, and the repeat cannot be told from a stranger's",
  413: "The body is too large",
  415: "The body is not `application/json`",
  422: "A run by the call failed. Nothing was charged",
  429: "Too many requests, or too many unpaid runs. See `Retry-After`",
  500: "A bug. The detail is in the node's log",
  503: "The chain or the database does not answer, or the work is not finished. Repeat the request: an act never happens twice",
};

const STATUS = /(?:Rejection\(\s*|status: |\}, )(?<status>[45]\d\d)[,) ]/g;

function statusesSection(): string[] {
  const sent = foundIn(["features/console", "features/x402", "node"], STATUS).map(({ status }) => status);
  requireExplained("HTTP statuses", sent, Object.keys(STATUSES));
  const rows = [["200", "Success, **or a gate's refusal**: check `ok`"], ...Object.entries(STATUSES)];
  return ["## HTTP statuses", table(["Status", "Means"], rows)];
}

const CLASS =
  /(?:\/\*\*(?<comment>(?:[^*]|\*(?!\/))*)\*\/\n)?export class (?<name>\w+) extends (?:\w*Error|Rejection|Refusal)\b/g;

function classesSection(): string[] {
  const rows = foundIn(["agent", "core", "features", "node"], CLASS).map(({ name = "", comment, file }) => {
    if (comment === undefined) throw new Error(`${name} in ${file} needs a comment that says what it means.`);
    return [code(name), comment.replace(/\s*\n\s*\*?\s*/g, " ").trim()];
  });
  const exported = Object.keys(library).filter((name) => rows.some(([shown]) => shown === code(name)));
  return [
    "## Error classes",
    `The library throws these, and under \`--json\` a command prints one as \`{ok: false, name, reason, next}\`. Tell them\napart by \`name\`, which from a command can also be \`SystemError\`, \`HardhatError\` or \`Bug\`. The package exports ${exported.map(code).join(", ")}.`,
    table(["`name`", "Means"], rows.sort()),
  ];
}

export const errorsPage = () =>
  page([INTRODUCTION, ...gatesSection(), ...exitsSection(), ...statusesSection(), ...classesSection()]);
