import { isDeepStrictEqual } from "node:util";
import { commandLine } from "../../core/formats/command-line.ts";
import { chainWithId } from "../../core/net/chains.ts";
import { type Book, readBook } from "../../core/world/book.ts";
import { shippedBook } from "../../core/world/shipped.ts";
import type { CellConfig } from "../../node/config.ts";

/**
 * The command that starts a cell in this very world. A chain can have several worlds, so its name is enough only for
 * the shipped one. The cell's own endpoint is never told, since it is often a secret.
 */
export async function joinCommand({ worldSource, runtime }: CellConfig, book: Book, worldFile: string) {
  const known = chainWithId(book.chainId);
  const shipped = shippedBook(book.chainId);
  if (known && shipped && isDeepStrictEqual((await readBook(shipped))?.contracts, book.contracts)) {
    return `foga join --chain ${known.name}`;
  }

  const base = publishable(runtime.http.publicUrl)?.replace(/\/+$/, "");
  const world = publishable(worldSource) ?? (base && `${base}/.well-known/foga-cell.json`) ?? worldFile;
  return `foga join --world ${commandLine([world])}${known ? "" : " --rpc RPC_URL"}`;
}

/** A login or a query may be a credential. */
function publishable(url: string | undefined): string | undefined {
  const parsed = URL.parse(url ?? "");
  return parsed?.username === "" && parsed.password === "" && parsed.search === "" ? url : undefined;
}
