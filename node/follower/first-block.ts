import { type Address, isAddressEqual } from "viem";
import { max } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { isFault } from "../../core/chain/endpoints.ts";
import { type Book, blockOf } from "../../core/world/book.ts";

/** A block before which a contract has no logs: the one in its book, or else the first in which it has code. */
export async function firstBlockOf(address: Address, { contracts }: Book, { reader, pin, pace }: Chain) {
  const entry = Object.values(contracts).find((contract) => isAddressEqual(contract.address, address));
  const written = entry && blockOf(entry);
  if (written != null) return BigInt(written);

  let [earliest, latest] = [0n, max(0n, pin.block - pace.finalDepth)];
  try {
    while (earliest < latest) {
      const middle = (earliest + latest) / 2n;
      if ((await reader.at(middle).code(address)) === "0x") earliest = middle + 1n;
      else latest = middle;
    }
  } catch (error) {
    // Without an archive node the search ends early, and more history is read than need be.
    if (!isFault(error, "missingState")) throw error;
  }
  return earliest;
}
