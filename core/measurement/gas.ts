import type { Hex } from "viem";
import { sum } from "../amounts.ts";
import { accountRef } from "../formats/references.ts";
import type { Window } from "../standards/units/assertions.ts";
import { isWithin, type Ledgers, timeOf } from "./payments.ts";

type GasCost = {
  wei: bigint;
  /** In CAIP-10, sorted. */
  payers: string[];
  /** The transactions that the chain does not have in the window. They add nothing to `wei`. */
  outside: Hex[];
};

/** The fees of these transactions, each once, from their receipts. */
export async function gasCostOf(ledgers: Ledgers, transactions: readonly Hex[], window: Window): Promise<GasCost> {
  const { reader } = ledgers.units.registry;
  const hashes = [...new Set(transactions.map((hash) => hash.toLowerCase() as Hex))];
  const receipts = await Promise.all(
    hashes.map(async (hash) => {
      const receipt = await reader.receipt(hash);
      return receipt !== null && isWithin(window, await timeOf(ledgers, receipt)) ? receipt : null;
    }),
  );

  const inside = receipts.filter((receipt) => receipt !== null);
  return {
    wei: sum(inside.map(({ gasUsed, effectiveGasPrice }) => gasUsed * effectiveGasPrice)),
    payers: [...new Set(inside.map(({ from }) => accountRef(reader.chainId, from)))].sort(),
    outside: hashes.filter((_, index) => receipts[index] === null),
  };
}
