import type { Chain } from "../chain/chain.ts";
import type { Book } from "./book.ts";

/**
 * A real chain's world as a fork of that chain has it: the same contracts, under an id that no record of the real
 * world carries. Any other book, and any book on a chain that is no fork, is given back as it is.
 */
export function asForked(book: Book, { id, fork }: Pick<Chain, "id" | "fork">): Book {
  if (book.chainId !== fork?.chainId) return book;
  return { ...book, worldId: `fork-of-${book.worldId}`, chainId: id, fork };
}

/** The folder, below the real chain's, for the records of one run of a fork. */
export const forkFolderOf = ({ instanceId = "0x" }: Pick<Chain, "instanceId">) => `forks/${instanceId.slice(2, 14)}`;
