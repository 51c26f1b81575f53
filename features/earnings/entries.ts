import type { Address, Hex } from "viem";
import { atomically } from "../../core/store/store.ts";
import type { Context } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { forgetStaleFees, unbookedFees } from "./gas.ts";
import { book, type Kind, type LedgerSource, ledgerOf } from "./ledger.ts";

export type Entry = {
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

const DAY_MS = 86_400_000;
const FEES_AT_ONCE = 1000;

/** Brings the cell's ledger to the chain's head. Only what is new since the last time costs more than a query. */
export async function completeLedger({ cell, catalog }: Omit<Context, "caller">): Promise<void> {
  await cell.follower.current();
  await forgetStaleFees(cell);
  for (
    let fees = await unbookedFees(cell, FEES_AT_ONCE);
    fees.length > 0;
    fees = await unbookedFees(cell, FEES_AT_ONCE)
  ) {
    await atomically(cell.store, async ({ db }) => {
      for (const fee of fees) await book(db, fee);
    });
  }
  for (const source of catalog.features.flatMap(({ ledgerSources = [] }) => ledgerSources)) await fillIn(cell, source);
}

async function fillIn(cell: Cell, { name: source, about }: LedgerSource): Promise<void> {
  const { store, chain, address: account } = cell;
  const lacking = ledgerOf(store.db).selectFrom("ledger").select(["subject", "position", "block", "at"]);
  const rows = await lacking
    .where((row) => row.and({ account, source }))
    .where("asset", "is", null)
    .execute();

  const found: [key: { subject: string; position: number }, facts: object][] = [];
  for (const { block, at, ...key } of rows) {
    const facts = await about(cell, key.subject);
    const time = at ?? Number((await chain.reader.at(BigInt(block)).block()).timestamp) * 1000;
    if (facts) found.push([key, { ...facts, at: time }]);
  }
  if (found.length === 0) return;

  // An update, so that an entry which a reorganization took away meanwhile stays away.
  await atomically(store, async ({ db }) => {
    for (const [key, facts] of found) {
      await ledgerOf(db)
        .updateTable("ledger")
        .set(facts)
        .where((row) => row.and({ ...key, account, source }))
        .execute();
    }
  });
}

/** A period's entries, oldest first. */
export function entriesIn({ store, address }: Cell, { from, to }: Period) {
  return ledgerOf(store.db)
    .selectFrom("ledger")
    .select(["at", "kind", "asset", "amount", "skill", "source", "subject", "tx_hash"])
    .where("account", "=", address)
    .where("asset", "is not", null)
    .where("at", ">=", from === undefined ? 0 : Date.parse(from))
    .where("at", "<", to === undefined ? Number.MAX_SAFE_INTEGER : Date.parse(to) + DAY_MS)
    .orderBy("at")
    .$castTo<Entry>();
}
