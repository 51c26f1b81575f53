import type { ReadBack } from "../../features/documents/commitments.ts";
import { PROGRAM } from "../invocation.ts";
import { columns, type Terminal } from "../terminal.ts";
import type { Served } from "./served.ts";

/** Prints a line for each commitment and each URL, and says whether all agree. */
export function printFindings(terminal: Terminal, readBack: ReadBack, served: readonly Served[]): boolean {
  const findings = [
    ...readBack.map(({ commitment, ok, detail }) => ({ ok, cells: [commitment, detail] })),
    ...served.map(({ url, ok, detail }) => ({ ok, cells: [url, detail] })),
  ];
  for (const [index, line] of columns(findings.map(({ cells }) => cells)).entries()) {
    terminal.line(findings[index]?.ok ? ["  ok       ", "green"] : ["  differs  ", "red"], line);
  }
  if (served.some(({ ok }) => !ok)) {
    terminal.line(`Others read the documents at those URLs: keep \`${PROGRAM} node serve\` running behind them.`);
  }
  return findings.every(({ ok }) => ok);
}
