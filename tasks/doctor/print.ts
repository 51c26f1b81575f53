import { PROGRAM } from "../invocation.ts";
import { grouped, type Terminal } from "../terminal.ts";
import type { Layer } from "./layers/check.ts";
import type { Report } from "./report.ts";
import { countsOf, printFindings } from "./verdicts.ts";

const QUESTIONS: Record<Layer, string> = {
  1: "Is it there?",
  2: "What does it declare? A declaration is no proof of compatibility.",
  3: "Is it our build?",
  4: "Is it wired as the book says?",
  5: "Did it work in the genesis?",
  D: "Did a cell keep its rules, unscripted?",
};

export function printReport(terminal: Terminal, { rows, worldId, chainId, block, mode, rpc, at }: Report): void {
  for (const [layer, own] of Map.groupBy(rows, (row) => row.layer)) {
    terminal.line([`Layer ${layer}. ${QUESTIONS[layer]}`, "bold"]);
    printFindings(terminal, own, ({ subject, title }) => [subject, title]);
    terminal.line([countsOf(own), "dim"]);
    terminal.line();
  }

  // The table is long, so what failed is said again where the reader ends up.
  const failed = rows.filter(({ verdict }) => verdict === "Fail");
  printFindings(terminal, failed, ({ layer, subject, title }) => [`layer ${layer}`, subject, title]);
  terminal.line(`${worldId}, chain ${chainId}, block ${grouped(block)}: ${mode}, from ${rpc}, at ${at}`);
  terminal.line([countsOf(rows), "bold"]);

  const [chain, ...contracts] = rows.filter(({ layer }) => layer === 1);
  if (chain?.verdict === "Pass" && contracts.every(({ verdict }) => verdict === "Fail")) {
    terminal.line(
      `None of the world is on this chain. If a local one was restarted, run \`${PROGRAM} world deploy\` on it again.`,
    );
  }
}
