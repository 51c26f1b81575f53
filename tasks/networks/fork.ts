import { existsSync, globSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { readBook } from "../../core/world/book.ts";
import { forkFolderOf } from "../../core/world/fork.ts";
import { shippedBook } from "../../core/world/shipped.ts";
import { shown } from "../terminal.ts";
import type { Network } from "../world/network.ts";

/** A served fork answers under another chain's name, such as `localhost`. Its book and records are kept apart. */
export function networkOn(chain: Chain, network: Network): Network {
  if (chain.fork === undefined || network.isEphemeral) return network;
  const workDir = join(dirname(network.workDir), forkFolderOf(chain));
  return { ...network, workDir, bookPath: join(workDir, "world.json") };
}

/** The book of a world that was deployed on this fork; else the source chain's, from the project or the package. */
export async function bookPathOnFork(chain: Chain, network: Network): Promise<string | undefined> {
  if (chain.fork === undefined) return undefined;
  const own = networkOn(chain, network).bookPath;
  if (!network.isEphemeral && existsSync(own)) return own;

  const hash = await chain.firstBlockHash();
  const folder = dirname(network.bookPath);
  const paths: string[] = [];
  for (const path of globSync("*.json", { cwd: folder }).map((name) => join(folder, name))) {
    // The folder may hold other files than books.
    const book = await readBook(path).catch(() => undefined);
    if (book?.chainId === chain.fork.chainId && (book.firstBlockHash ?? hash) === hash) paths.push(path);
  }
  if (paths.length <= 1) return paths[0] ?? (shippedBook(chain.fork.chainId) || undefined);
  throw new FogaError(`The forked chain has several worlds: ${paths.map(shown).join(", ")}.`, {
    next: "Name one with --world.",
  });
}
