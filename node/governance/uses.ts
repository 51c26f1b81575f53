import type { Address } from "viem";
import { decode, encode } from "../../core/store/encoding.ts";
import type { CellStore } from "../../core/store/store.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Proposal, Spends } from "../gate.ts";
import { governanceTables } from "./tables.ts";

type Use = Pick<Proposal, "lease" | "spends" | "effects">;

export const entriesOf = (spends: Spends) => Object.entries(spends) as [Address, bigint][];

export function totalOf(all: readonly Spends[]): Spends {
  const total: Spends = {};
  for (const [asset, amount] of all.flatMap(entriesOf)) total[asset] = (total[asset] ?? 0n) + amount;
  return total;
}

/** What accepted jobs have taken of their leases. A job that was rejected before it began has taken nothing. */
export function usesOf(store: CellStore) {
  const db = governanceTables(store);
  const cell = store.name;
  const uses = () =>
    db
      .selectFrom("lease_uses as use")
      .innerJoin("jobs", (join) => join.onRef("jobs.cell", "=", "use.cell").onRef("jobs.id", "=", "use.job"))
      .where("use.cell", "=", cell)
      .where("jobs.status", "not in", ["rejected", "cancelled"]);
  type Uses = ReturnType<typeof uses>;

  const today = () => uses().where("use.at", ">", Date.now() - DAY_MS);
  const count = async (query: Uses) =>
    Number((await query.select(({ fn }) => fn.countAll().as("count")).executeTakeFirstOrThrow()).count);
  const paid = (query: Uses) => query.select(["spends", "status"]).where("spends", "is not", null).execute();
  const total = (rows: { spends: string | null }[]) =>
    totalOf(rows.map(({ spends }) => decode<Spends>(spends ?? "{}")));

  return {
    /** `isVouched` says that the owner or the guardian has signed for what it pays. */
    async record(job: string, { lease, spends, effects }: Use, isVouched: boolean, at = Date.now()): Promise<void> {
      const pays = entriesOf(spends).length > 0;
      if (!pays && !effects.isOutsideRun && lease.kind !== "granted") return;

      const flags = { is_vouched: Number(isVouched), is_outside: Number(effects.isOutsideRun ?? false) };
      const use = { cell, job, lease: lease.id, at, spends: pays ? encode(spends) : null, ...flags };
      await db.insertInto("lease_uses").values(use).execute();
    },

    calls: (lease: string) => count(uses().where("lease", "=", lease)),
    spent: async (lease: string) => total(await paid(uses().where("lease", "=", lease))),
    outsideRunsToday: () => count(today().where("is_outside", "=", 1)),

    /** What nobody signed for in the last 24 hours, and the part of it that has certainly left the account. */
    async unvouchedToday(): Promise<{ taken: Spends; gone: Spends }> {
      const rows = await paid(today().where("is_vouched", "=", 0));
      return { taken: total(rows), gone: total(rows.filter(({ status }) => status === "done")) };
    },
  };
}
