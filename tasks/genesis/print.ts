import { inEther } from "../../core/amounts.ts";
import { columns, grouped, type Terminal } from "../terminal.ts";
import { type Evidence, tallyChecks } from "./evidence.ts";
import type { Watcher } from "./run.ts";
import { STEP_TITLES } from "./steps.ts";

const VERDICT_STYLES = { Pass: "green", Fail: "red", NotTested: "yellow" } as const;

function countsOf({ passed, failed, skipped }: ReturnType<typeof tallyChecks>): string {
  return [`${passed} passed`, failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`]
    .filter(Boolean)
    .join(", ");
}

/** Tells the story as it is played: a line a scene, with its payments and any check that failed. */
export function narrator(terminal: Terminal): Watcher {
  return {
    onStep: (step) => terminal.line([`${step}  ${STEP_TITLES[step]}`, "bold"]),

    onProgress: (message) => terminal.line([`      ${message}`, "dim"]),

    onPlayed({ title, checks, payments }) {
      const counts = tallyChecks(checks);
      const [mark, style] =
        counts.failed > 0
          ? (["✗", "red"] as const)
          : counts.passed > 0
            ? (["✓", "green"] as const)
            : (["-", "yellow"] as const);
      terminal.line("    ", [mark, style], ` ${title} `, [`(${countsOf(counts)})`, "dim"]);

      for (const { from, to, wei, reason } of payments) {
        terminal.line([`        ${from} → ${to}  ${inEther(wei)}  ${reason}`, "dim"]);
      }
      for (const { id, name, detail } of checks.filter(({ pass }) => pass === false)) {
        terminal.line([`      ✗ ${id} ${name}`, "red"]);
        terminal.line(`        saw ${detail}`);
      }
    },
  };
}

export function printVerdict(terminal: Terminal, { standards, steps, summary }: Evidence): void {
  terminal.line();
  for (const standard of standards) {
    const { erc, job, verdict } = standard;
    terminal.line(
      `ERC-${erc}  ${job.padEnd(10)} `,
      [verdict.padEnd(10), VERDICT_STYLES[verdict]],
      [countsOf(standard), "dim"],
    );
  }

  const [heading = "", ...rows] = columns([
    ["Step", "Transactions", "Gas"],
    ...steps.map(({ step, title, transactions, gas }) => [
      `${step}  ${title}`,
      String(transactions.length),
      grouped(gas),
    ]),
    ["All", String(summary.transactions), grouped(summary.gas)],
  ]);
  terminal.line();
  terminal.line([heading, "bold"]);
  for (const row of rows) terminal.line(row);

  const { sent, replayed, recovered, resent, replaced } = summary;
  const work = Object.entries({ sent, replayed, recovered, resent, replaced }).map((entry) => entry.join(": "));
  terminal.line();
  terminal.line([`${summary.checks} checks: ${countsOf(summary)}`, ["bold", summary.failed > 0 ? "red" : "green"]]);
  terminal.line(`Operations ${work.join(", ")}`);
}
