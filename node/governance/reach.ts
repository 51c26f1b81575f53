import type { CellStore } from "../../core/store/store.ts";
import { balanceIn } from "../../core/tokens/token.ts";
import type { Cell } from "../cell.ts";
import { type Gate, holdFor, type Proposal, type Spends } from "../gate.ts";
import { showSpend } from "./summary.ts";
import { entriesOf, totalOf, usesOf } from "./uses.ts";

/** Does the lease, or the act itself, ask for a person? */
export const witnessGate: Gate = {
  name: "witness",
  async check({ lease, effects: { needsApproval, tools = [], rollback }, isIrreversible }) {
    const unnamed = tools.filter((tool) => !lease.tools.includes(tool));
    const concerns = [
      needsApproval,
      unnamed.length > 0 && `No lease names ${unnamed.join(", ")}, which can act outside this node.`,
      lease.witness === "human" && `The lease ${lease.id} needs a person for each act.`,
      lease.witness === "rollback" &&
        isIrreversible &&
        rollback === undefined &&
        `The lease ${lease.id} needs a person for what cannot be undone.`,
    ].filter(Boolean);
    return concerns.length > 0 ? holdFor(concerns.join(" ")) : undefined;
  },
};

/** A lease that names amounts was signed for them. */
export const hasAllowance = ({ lease }: Proposal) => lease.kind === "standing" || lease.spend !== undefined;

/** Is the payment large for this cell? The day's others count with it, so that splitting it gains nothing. */
export function sizeGate(): Gate {
  const balances: Spends = {};
  return {
    name: "size",

    async check(proposal, { cell: { chain, address } }) {
      if (hasAllowance(proposal)) return undefined;
      for (const [asset] of entriesOf(proposal.spends)) balances[asset] = await balanceIn(chain.reader, asset, address);
      return undefined;
    },

    admit: async (proposal, store, cell) =>
      entriesOf(balances).length > 0 ? excessOver(balances, proposal, store, cell) : undefined,
  };
}

async function excessOver(balances: Spends, { spends, earlier }: Proposal, store: CellStore, cell: Cell) {
  const { largePercent } = cell.config.governance;
  const { taken, gone } = await usesOf(store).unvouchedToday();
  const planned = earlier.filter((step) => !hasAllowance(step)).map((step) => step.spends);
  const total = totalOf([taken, ...planned, spends]);

  for (const [asset, balance] of entriesOf(balances)) {
    const [paid, had] = [total[asset] ?? 0n, balance + (gone[asset] ?? 0n)];
    if (paid * 100n <= had * BigInt(largePercent)) continue;
    return holdFor(
      `With it, ${showSpend(cell, asset, paid)} would be paid unapproved in 24 hours, which is over ${largePercent}% ` +
        "of what the cell had (governance.largePercent).",
    );
  }
  return undefined;
}
