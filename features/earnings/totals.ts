import type { Address } from "viem";
import { type Database, indexable } from "../../core/store/schema.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Kind } from "./ledger.ts";

/** The sum of an account's like entries of one UTC day, which `at` begins. Without a skill, `skill` is empty. */
export type Total = { account: Address; at: number; asset: Address; skill: string; kind: Kind; amount: string };

export type Summable = Omit<Total, "skill"> & { skill: string | null };

export const TOTAL_KEY = ["account", "at", "asset", "skill", "kind"] as const;

export const totalsOf = (db: Database) => db.withTables<{ ledger_totals: Total & { entries: number } }>();

/** Adds entries to their days' totals or, with -1, takes them out. SQL cannot add such amounts, so use a transaction. */
export async function addToTotals(db: Database, entries: readonly Summable[], sign: 1 | -1): Promise<void> {
  const changes = new Map<string, Total & { entries: number }>();
  for (const { account, at, asset, skill, kind, amount } of entries) {
    const key = { account, at: Math.floor(Number(at) / DAY_MS) * DAY_MS, asset, skill: indexable(skill ?? ""), kind };
    const name = JSON.stringify(key);
    const sofar = changes.get(name) ?? { amount: "0", entries: 0 };
    const sum = BigInt(sofar.amount) + BigInt(sign) * BigInt(amount);
    changes.set(name, { ...key, amount: String(sum), entries: sofar.entries + sign });
  }

  for (const { amount, entries, ...key } of changes.values()) {
    const earlier = await totalsOf(db)
      .deleteFrom("ledger_totals")
      .where((row) => row.and(key))
      .returning(["amount", "entries"])
      .executeTakeFirst();
    const total = {
      ...key,
      amount: String(BigInt(earlier?.amount ?? 0) + BigInt(amount)),
      entries: Number(earlier?.entries ?? 0) + entries,
    };
    if (total.entries > 0) await totalsOf(db).insertInto("ledger_totals").values(total).execute();
  }
}
