import { isAbsolute, relative } from "node:path";
import { styleText } from "node:util";
import { FogaError } from "../core/errors.ts";
import { stringify } from "../core/formats/json.ts";
import { StoreUnavailable } from "../core/store/engine.ts";
import { asTyped } from "./invocation.ts";

export const EXIT = { error: 1, refused: 2, pending: 3, failedCheck: 3, notReady: 5, crash: 75 } as const;

export type Style = Parameters<typeof styleText>[0];
export type Terminal = ReturnType<typeof createTerminal>;

/** Text from a chain or an endpoint can hold escape codes, which a terminal would obey. */
const printable = (text: string) => asTyped(text).replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");

/** JSON escapes the first 32 control characters, and a terminal obeys others too. */
const inertJson = (json: string) =>
  json.replace(/[\x7f-\x9f\p{Bidi_Control}]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** With `json`, stdout carries one document and people are spoken to on stderr. */
export function createTerminal(json: boolean) {
  const stream = json ? process.stderr : process.stdout;

  function document(value: unknown) {
    if (json) process.stdout.write(`${inertJson(stringify(value, 2))}\n`);
  }

  return {
    /** One line. A part is text, or text with a style. */
    line(...parts: (string | [text: string, style: Style])[]) {
      const texts = parts.map((part) =>
        typeof part === "string" ? printable(part) : styleText(part[1], printable(part[0]), { stream }),
      );
      stream.write(`${texts.join("")}\n`);
    },

    document,

    /** Ends the command with `{ok: false, reason}`, as any entrance ends a request. */
    fail(failure: Failure) {
      for (const text of [failure.reason, failure.next]) if (text) console.error(printable(text));
      document({ ok: false, ...failure, next: failure.next && asTyped(failure.next) });
      process.exitCode = EXIT.error;
    },
  };
}

type Failure = { name: string; reason: string; next?: string };

/** What the user can act on: an error of ours, or the system's refusal of a file or a port. */
export function failureOf(error: unknown): Failure | undefined {
  if (error instanceof FogaError || error instanceof StoreUnavailable) {
    return { name: error.name, reason: error.message, next: error.next };
  }
  if (!(error instanceof Error && "syscall" in error)) return undefined;
  return {
    name: "SystemError",
    reason: `The system refused: ${error.message}.`,
    next: "Mend that, and run this again.",
  };
}

/** Runs a command. A failure that the user can act on is told in a sentence and a next step, without a stack trace. */
export async function command<T>(json: boolean, run: (terminal: Terminal) => Promise<T>): Promise<T | undefined> {
  const terminal = createTerminal(json);
  try {
    return await run(terminal);
  } catch (error) {
    const failure = failureOf(error);
    if (failure === undefined) throw error;
    terminal.fail(failure);
    return undefined;
  }
}

/** Rows as lines with their columns aligned. Columns of numbers are aligned to the right. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const cellsIn = (index: number) => rows.map((row) => row[index] ?? "");
  const layout = (rows[0] ?? []).map((_, index) => ({
    width: Math.max(...cellsIn(index).map((cell) => cell.length)),
    isNumeric: cellsIn(index)
      .slice(1)
      .every((cell) => /^[\d,.-]*$/.test(cell)),
  }));
  const pad = (cell: string, { width = 0, isNumeric = false } = {}) =>
    isNumeric ? cell.padStart(width) : cell.padEnd(width);
  return rows.map((row) =>
    row
      .map((cell, index) => pad(cell, layout[index]))
      .join("  ")
      .trimEnd(),
  );
}

export const grouped = (amount: bigint | number) => amount.toLocaleString("en-US");

/** A path as short as it can be from here. */
export function shown(path: string): string {
  const fromHere = relative(process.cwd(), path);
  return fromHere.startsWith("..") || isAbsolute(fromHere) ? path : fromHere;
}
