import type { Address, Hex } from "viem";
import { atomically } from "../../core/store/store.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Context } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { bookFees } from "./gas.ts";
import { holdLedger, type Kind, type LedgerSource, ledgerOf } from "./ledger.ts";
import { addToTotals, type Summable, type Total, totalsOf } from "./totals.ts";

type Entry = {
  at: number;
  kind: Kind;
  asset: Address;
  amount: string;
  skill: string | null;
  source: string;
  subject: string;
  tx_hash: Hex;
};

/** UTC days, both included. */
export type Period = { from?: string; to?: string };

/** Brings the cell's ledger to the chain's head. Only what is new since the last time costs more than a query. */
export async function completeLedger({ cell, catalog }: Omit<Context, "caller">): Promise<void> {
  await cell.follower.current();
  await bookFees(cell);
  for (const source of catalog.features.flatMap(({ ledgerSources = [] }) => ledgerSources)) {
    await source.collect?.(cell);
    await fillIn(cell, source);
  }
  await sumUp(cell);
}

const sumUp = ({ store, address: account }: Cell) =>
  atomically(store, async ({ db }) => {
    await holdLedger(db, account);
    const entries = await ledgerOf(db)
      .updateTable("ledger")
      .set({ is_summed: 1 })
      .where((row) => row.and({ account, is_summed: 0 }))
      .where("asset", "is not", null)
      .returning(["account", "at", "asset", "skill", "kind", "amount"])
      .$castTo<Summable>()
      .execute();
    await addToTotals(db, entries, 1);
  });

async function fillIn(cell: Cell, { name: source, about }: LedgerSource): Promise<void> {
  const { store, chain, address: account } = cell;
  const lacking = ledgerOf(store.db).selectFrom("ledger").select(["subject", "position", "block", "at"]);
  const rows = await lacking
    .where((row) => row.and({ account, is_summed: 0, source }))
    .where("asset", "is", null)
    .execute();

  const found: [key: { subject: string; position: number }, facts: object][] = [];
  for (const { block, at, ...key } of rows) {
    const facts = await about?.(cell, key.subject);
    const time = at ?? Number((await chain.reader.at(BigInt(block)).block()).timestamp) * 1000;
    if (facts) found.push([key, { ...facts, at: time }]);
  }
  if (found.length === 0) return;

  // An update, so that an entry which a reorganization took away meanwhile stays away.
  await atomically(store, async ({ db }) => {
    await holdLedger(db, account);
    for (const [key, facts] of found) {
      await ledgerOf(db)
        .updateTable("ledger")
        .set(facts)
        .where((row) => row.and({ ...key, account, source, is_summed: 0 }))
        .execute();
    }
  });
}

const startOf = ({ from }: Period) => (from === undefined ? 0 : Date.parse(from));
const endOf = ({ to }: Period) => (to === undefined ? Number.MAX_SAFE_INTEGER : Date.parse(to) + DAY_MS);

/** The totals of a period's days. */
export const totalsIn = ({ store, address }: Cell, period: Period): Promise<Total[]> =>
  totalsOf(store.db)
    .selectFrom("ledger_totals")
    .selectAll()
    .where("account", "=", address)
    .where("at", ">=", startOf(period))
    .where("at", "<", endOf(period))
    .execute();

/** A period's entries, oldest first. */
export function entriesIn({ store, address }: Cell, period: Period) {
  return ledgerOf(store.db)
    .selectFrom("ledger")
    .select(["at", "kind", "asset", "amount", "skill", "source", "subject", "tx_hash"])
    .where("account", "=", address)
    .where("asset", "is not", null)
    .where("at", ">=", startOf(period))
    .where("at", "<", endOf(period))
    .orderBy("at")
    .$castTo<Entry>();
}
