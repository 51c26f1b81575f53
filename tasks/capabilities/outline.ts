import { zeroAddress } from "viem";
import { inEther } from "../../core/amounts.ts";
import { isoTime } from "../../core/time.ts";
import { columns } from "../terminal.ts";

// A capability's output for a person to read. It goes by the fields' names, so a new capability needs no printer.

type Fields = Record<string, unknown>;

const TIMES = new Set(["submitBy", "settleBy", "validUntil", "expiresAt", "lastSeen"]);
const LATEST_TIME = 253_402_300_799;

/** Documents, which stay as they are so that they can be passed on to the next command. */
const VERBATIM = new Set(["input", "report", "runReceipt", "preview", "approve", "veto"]);

/** Long listings, and the fields that each shows of an entry. */
const TABLES: Record<string, string[]> = {
  tenders: ["tokenId", "open", "skill", "rewardWei", "submitBy", "demander"],
  decisions: ["id", "at", "caller", "capability", "mode", "verdict", "gate", "reason"],
  jobs: ["id", "status", "caller", "updatedAt", "error"],
  gates: ["gate", "ok", "reason"],
};

const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const indented = (lines: string[]) => lines.map((line) => `  ${line}`);
const labelOf = (name: string) => name.replace(/(?<=.)Wei$/, "");

/** Lines of `name  value`, with what is nested set in. */
export function outline(fields: Fields): string[] {
  const width = Math.max(0, ...Object.keys(fields).map((name) => labelOf(name).length));
  return Object.keys(fields).flatMap((name) => {
    const block = blockOf(name, fields[name]);
    return block ? [labelOf(name), ...indented(block)] : `${labelOf(name).padEnd(width)}  ${phraseOf(name, fields)}`;
  });
}

/** The lines of a value that does not go on one. */
function blockOf(name: string, value: unknown): string[] | undefined {
  if (typeof value === "string" && value.includes("\n")) return value.trimEnd().split(/\r?\n/);
  if (!isFields(value) || VERBATIM.has(name) || Object.keys(value).length === 0) return undefined;
  if (!Array.isArray(value)) return outline(value);
  if (!value.every(isFields)) return undefined;

  const shown = Object.hasOwn(TABLES, name) ? TABLES[name] : undefined;
  if (shown) return columns([shown.map(labelOf), ...value.map((row) => shown.map((field) => phraseOf(field, row)))]);
  return value.flatMap((entry) => outline(entry).map((line, index) => `${index === 0 ? "-" : " "} ${line}`));
}

function phraseOf(name: string, fields: Fields): string {
  const value = fields[name];
  if (value === null || value === undefined) return "-";
  if (VERBATIM.has(name)) return JSON.stringify(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (isFields(value)) return Object.values(value).map(textOf).join(", ") || "none";
  if (typeof value !== "string" || !/^\d+$/.test(value)) return String(value);

  if (name.endsWith("Wei")) {
    const { asset = zeroAddress } = fields;
    return asset === zeroAddress ? inEther(BigInt(value)) : `${value} units of ${asset}`;
  }
  if (!TIMES.has(name) || Number(value) > LATEST_TIME) return value;
  return value === "0" ? "never" : isoTime(Number(value));
}

const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
