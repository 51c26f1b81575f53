// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what this file is about
import pg from "pg";

/**
 * A value as PostgreSQL can hold it. Its text has no NUL, which anyone can write into a URI, so that and the next
 * character become pairs that sort as they did. A number past the exact ones, such as a deadline of 2^64, is as good
 * as the last of them.
 */
export function toColumn(value: unknown): unknown {
  if (Number.isNaN(value)) return null;
  if (typeof value === "number") return Math.max(Number.MIN_SAFE_INTEGER, Math.min(value, Number.MAX_SAFE_INTEGER));
  return typeof value === "string"
    ? value.replace(/[\0\x01]/g, (low) => (low === "\0" ? "\x01\x01" : "\x01\x02"))
    : value;
}

const { INT8, NUMERIC, TEXT, BYTEA } = pg.types.builtins;
const parseBytes = pg.types.getTypeParser(BYTEA);

/** Columns come back as SQLite gives them. */
export const fromColumns = new pg.TypeOverrides();
fromColumns.setTypeParser(INT8, Number);
fromColumns.setTypeParser(NUMERIC, Number);
fromColumns.setTypeParser(BYTEA, (text) => new Uint8Array(parseBytes(text)));
fromColumns.setTypeParser(TEXT, (text) =>
  text.replace(/\x01[\x01\x02]/g, (pair) => (pair === "\x01\x01" ? "\0" : "\x01")),
);
