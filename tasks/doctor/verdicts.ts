import { columns, type Style, type Terminal } from "../terminal.ts";

const STYLES = {
  Pass: "green",
  Fail: "red",
  Unknown: "yellow",
  NotTested: "dim",
  NotApplicable: "dim",
} satisfies Record<string, Style>;

export type Verdict = keyof typeof STYLES;
export type Finding = { verdict: Verdict; detail: string };
export type Row = Finding & { id: string; title: string };

const VERDICTS = Object.keys(STYLES) as Verdict[];

export const pass = (detail: string): Finding => ({ verdict: "Pass", detail });
export const fail = (detail: string): Finding => ({ verdict: "Fail", detail });
export const unknown = (detail: string): Finding => ({ verdict: "Unknown", detail });
export const notTested = (detail: string): Finding => ({ verdict: "NotTested", detail });
export const notApplicable = (detail: string): Finding => ({ verdict: "NotApplicable", detail });

/** Fails with each fault that there is. `false` stands for one that was looked for and not found. */
export function passUnless(faults: (string | false)[], detail: string): Finding {
  const found = faults.filter((fault) => fault !== false);
  return found.length === 0 ? pass(detail) : fail(found.join("; "));
}

export const tally = (rows: Finding[]) =>
  Object.fromEntries(VERDICTS.map((verdict) => [verdict, rows.filter((row) => row.verdict === verdict).length]));

export const countsOf = (rows: Finding[]) =>
  Object.entries(tally(rows))
    .map(([verdict, count]) => `${count} ${verdict}`)
    .join(", ");

/** A line each: the verdict, the row's labels in columns, and the detail. */
export function printFindings<T extends Finding>(terminal: Terminal, rows: T[], labelsOf: (row: T) => string[]): void {
  const width = Math.max(...rows.map(({ verdict }) => verdict.length));
  const lines = columns(rows.map((row) => [...labelsOf(row), row.detail]));
  for (const [index, { verdict }] of rows.entries()) {
    terminal.line([verdict.padEnd(width), STYLES[verdict]], `  ${lines[index]}`);
  }
}

export function printRows(terminal: Terminal, rows: Row[]): void {
  printFindings(terminal, rows, ({ id, title }) => [id, title]);
  terminal.line([countsOf(rows), "bold"]);
}
