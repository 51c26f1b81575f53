import { type SqlBool, sql } from "kysely";
import type { Address } from "viem";
import { historyNameOf } from "../../agent/harness/history.ts";
import { journalOf } from "../../core/store/journal.ts";
import type { Selection } from "../../core/store/rows.ts";
import type { Database } from "../../core/store/schema.ts";
import { anonymousPartOf } from "../../node/catalog/decisions.ts";
import type { CellConfig } from "../../node/config.ts";
import { ledgerNameOf } from "../birth/undertaking.ts";
import { latestRunIds } from "../coding/runs.ts";
import { tenderSource } from "../earnings/tenders.ts";
import { SEEN } from "../memory/experience.ts";
import { LEDGER_SOURCE } from "../services/calls.ts";
import { CURSOR, SOURCE as SWARM_SOURCE } from "../swarms/payouts.ts";

/** The tables whose rows name a cell. */
export async function cellTablesOf(db: Database): Promise<string[]> {
  const tables = await db.introspection.getTables();
  return tables.filter(({ columns }) => columns.some(({ name }) => name === "cell")).map(({ name }) => name);
}

/** What a store, shared or not, calls a cell's rows: by its address, its anonymous callers and its owner's undertakings. */
export const namesOf = (config: CellConfig, address: Address, sharesStore: boolean): string[] => [
  address,
  anonymousPartOf(address),
  ...(["birth", "migration"] as const).map((name) => ledgerNameOf({ ...config, sharesStore }, name)),
];

/**
 * All that a store has of one cell. The chain's index is left out, with the entries of the books that come from logs and
 * the cursors into both: they are no one cell's, and a store that gets these rows has its own or reads the chain again.
 */
export async function belongingsOf(
  db: Database,
  address: Address,
  from: readonly string[],
  to: readonly string[],
): Promise<Selection[]> {
  const isNoCursor = sql<SqlBool>`name <> ${SEEN} and name not like ${`${CURSOR}%`}`;
  const isNotFromLogs = sql<SqlBool>`source not in (${sql.join([tenderSource.name, LEDGER_SOURCE, SWARM_SOURCE])})`;
  const rowsIn = (table: string) =>
    from.map((cell, index) => ({
      table,
      match: { cell },
      where: table === "facts" ? isNoCursor : undefined,
      amend: { cell: to[index] },
    }));
  const books = { table: "ledger", match: { account: address }, where: isNotFromLogs, amend: { is_summed: 0 } };
  const runIds = await latestRunIds(journalOf(db, address), Number.MAX_SAFE_INTEGER);
  const runs = runIds.map((id) => ({ table: "journal", match: { cell: historyNameOf(id) } }));
  return [...(await cellTablesOf(db)).flatMap(rowsIn), ...runs, books];
}
