import { existsSync } from "node:fs";
import type { DeploymentParameters, EIP1193Provider } from "@nomicfoundation/ignition-core";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import type { Attachment } from "../../core/world/attachment.ts";
import { type Book, readBook } from "../../core/world/book.ts";
import { asForked } from "../../core/world/fork.ts";
import { shippedBook } from "../../core/world/shipped.ts";
import { completing } from "../../ignition/modules/completing.ts";
import World from "../../ignition/modules/World.ts";
import { PROGRAM } from "../invocation.ts";
import { bookPathOnFork, networkOn } from "../networks/fork.ts";
import { shown } from "../terminal.ts";
import { bookOf, saveBooks, withDeployments } from "./books.ts";
import { type IgniteOptions, ignite } from "./ignite.ts";
import { journalFor } from "./journal.ts";
import { missingFrom } from "./missing.ts";
import type { Network } from "./network.ts";
import { bookPathOf } from "./source.ts";

/** The book that was named, or else the network's, or else the one shipped for its chain. It is not checked. */
export async function lookUpWorld(chain: Chain, network: Network, namedPath?: string) {
  const path = await (namedPath === undefined ? usualPath(chain, network) : bookPathOf(namedPath));
  const book = path === undefined ? undefined : await readBook(path);
  return { path: path ?? networkOn(chain, network).bookPath, book: book && asForked(book, chain) };
}

async function usualPath(chain: Chain, network: Network): Promise<string | undefined> {
  if (chain.fork) return bookPathOnFork(chain, network);
  if (network.isEphemeral) return undefined;
  return existsSync(network.bookPath) ? network.bookPath : shippedBook(chain.id);
}

/**
 * The network's world. A development chain may have none: it is new, or was reset since its book was written.
 * A book that was asked for by name must be this chain's.
 */
export async function findWorld(chain: Chain, network: Network, namedPath?: string): Promise<Book | undefined> {
  const { path, book } = await lookUpWorld(chain, network, namedPath);
  const fault = book === undefined ? "does not exist" : await mismatchOf(chain, book);
  if (fault === undefined) return book;
  if (namedPath === undefined && mayStartAnew(chain, book)) return undefined;

  throw new FogaError(`The address book ${shown(path)} ${fault}.`, {
    next: `Name this chain's book with --world, or deploy a world with \`${PROGRAM} world deploy --network ${network.name}\`.`,
  });
}

/** Whether a book that does not fit the chain is only what an earlier run of a local chain left. */
export const mayStartAnew = (chain: Chain, book?: Book) =>
  chain.isDevelopment && (book === undefined || book.chainId === chain.id);

/** How a book does not fit the chain, as the end of a sentence; or undefined if it fits. */
export async function mismatchOf(chain: Chain, book: Attachment): Promise<string | undefined> {
  if (book.chainId !== chain.id) return `is for chain ${book.chainId}, and this is chain ${chain.id}`;

  if (book.firstBlockHash) {
    const hash = await chain.firstBlockHash();
    if (book.firstBlockHash !== hash) return `is for a chain that began with ${book.firstBlockHash}, not ${hash}`;
  }

  const entries = Object.entries(book.contracts);
  const codes = await Promise.all(entries.map(([, { address }]) => chain.reader.code(address)));
  const [id, entry] = entries[codes.indexOf("0x")] ?? [];
  return entry && `has ${id} at ${entry.address}, where there is no contract`;
}

/**
 * Deploys a world, or what `base` lacks of one. Unless the chain is ephemeral, it keeps a journal to resume from, and
 * leaves the books.
 */
export async function deployWorld(
  hre: HardhatRuntimeEnvironment,
  { provider }: { provider: EIP1193Provider },
  chain: Chain,
  network: Network,
  { base, bookPath = networkOn(chain, network).bookPath, ...options }: DeployOptions = {},
) {
  const known = base?.contracts ?? {};
  const module = Object.keys(known).length === 0 ? World : completing(known, missingFrom(known));
  const deploymentDir = await journalFor(hre, chain, network, known);
  const deploymentParameters = (base?.parameters ?? {}) as DeploymentParameters;
  const added = await ignite(provider, module, { ...options, deploymentParameters, deploymentDir });
  await chain.pin.poll();
  if (deploymentDir === undefined) return bookOf(chain, network.name, { ...known, ...added }, base);

  const contracts = { ...known, ...(await withDeployments(chain, added, deploymentDir)) };
  const book = await bookOf(chain, network.name, contracts, base);
  await saveBooks(book, bookPath);
  return book;
}

type DeployOptions = IgniteOptions & { base?: Attachment; bookPath?: string };
