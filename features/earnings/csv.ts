import { stringify } from "csv-stringify/sync";
import { formatUnits } from "viem";
import type { Cell } from "../../node/cell.ts";
import { entriesIn, type Period } from "./entries.ts";
import { unitsOf } from "./report.ts";

/** Spreadsheets count on their order, so a new one goes last. */
export const COLUMNS = ["time", "kind", "amount", "asset", "asset address", "skill", "reference", "transaction"];

/** A line for each entry. Strangers name skills, so nothing may reach a spreadsheet as a formula. */
export async function ledgerCsv(cell: Cell, period: Period): Promise<string> {
  const unitOf = await unitsOf(cell);
  const lines = (await entriesIn(cell, period).execute()).map((entry) => {
    const { at, kind, amount, asset, skill, source, subject, tx_hash } = entry;
    const { name, decimals } = unitOf(asset);
    const [time, whole] = [new Date(Number(at)).toISOString(), formatUnits(BigInt(amount), decimals)];
    return [time, kind, whole, name, asset, skill, `${source} ${subject}`, tx_hash];
  });
  // Text is always quoted, since some spreadsheets also split at a semicolon.
  return stringify([COLUMNS, ...lines], { bom: true, escape_formulas: true, quoted_match: /[^\d.]/ });
}
