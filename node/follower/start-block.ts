import { type Address, isAddressEqual } from "viem";
import { max, min } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { isFault } from "../../core/chain/endpoints.ts";
import { type Book, blockOf, firstBlockOf } from "../../core/world/book.ts";

/** Where the index of a contract begins: at the block in its book, or else the first in which it has code. */
export async function startBlockOf(address: Address, book: Book, { reader, pin, pace }: Chain) {
  const entry = Object.values(book.contracts).find((contract) => isAddressEqual(contract.address, address));
  const written = entry && blockOf(entry);
  if (written !== undefined) return BigInt(written);

  let [earliest, latest] = [0n, max(0n, pin.block - pace.finalDepth)];
  try {
    while (earliest < latest) {
      const middle = (earliest + latest) / 2n;
      if ((await reader.at(middle).code(address)) === "0x") earliest = middle + 1n;
      else latest = middle;
    }
    return earliest;
  } catch (error) {
    if (!isFault(error, "missingState")) throw error;
    // Only an archive node can tell. To read the whole chain would take hours, and the world has no cells before this.
    return max(earliest, min(firstBlockOf(book), latest));
  }
}
