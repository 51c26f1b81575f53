import { isAddressEqual } from "viem";
import { forNow, type Gate, holdFor, type Proposal } from "../../node/gate.ts";
import { callsWithin, selectorOf } from "../../node/governance/nested-calls.ts";
import { entriesOf } from "../../node/governance/uses.ts";
import { isRecent, type LostPayment, repeatableOf, restorationOf } from "./restoration.ts";

/**
 * Nobody knows whose default lease was revoked after the backup, so until the owner has spoken the cell does only what
 * is due. For a while after, a payment that looks like a forgotten one needs a person.
 */
export const restoreGate: Gate = {
  name: "restore",

  async check(proposal, { cell }) {
    const { signer, isGovernance } = proposal.capability;
    const restoration = signer === "operator" && !isGovernance ? await restorationOf(cell.store) : undefined;
    if (restoration === undefined) return undefined;

    const { reckoning, confirmedBy } = restoration;
    if (reckoning === undefined) return forNow("The store was restored, and is not yet reconciled with the chain.");
    if (proposal.lease.id === "dues") return undefined;
    if (confirmedBy === undefined) {
      return forNow("The store was restored. The cell does only what is due until the owner approves restore_confirm.");
    }
    return isRecent(reckoning) ? likenessOf(proposal, repeatableOf(restoration), reckoning.pending) : undefined;
  },
};

function likenessOf({ calls, spends }: Proposal, payments: readonly LostPayment[], pending: number) {
  const amounts = entriesOf(spends);
  if (amounts.length === 0) return undefined;
  if (pending > 0) return holdFor("It may repeat a transaction that was pending when the store was restored.");

  const made = Object.values(calls).flatMap(callsWithin);
  const like = payments.find(
    ({ target, selector, spends: paid }) =>
      amounts.some(([asset, amount]) => paid[asset] === amount) &&
      made.some(({ to, data }) => to && isAddressEqual(to, target) && selectorOf(data).padEnd(10, "0") === selector),
  );
  return like && holdFor(`It may repeat ${like.txHash}, which paid the same after the backup that the store is from.`);
}
