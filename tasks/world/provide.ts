import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { NetworkConnection } from "hardhat/types/network";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { saveJson } from "../../core/files.ts";
import { type Book, readBook } from "../../core/world/book.ts";
import World from "../../ignition/modules/World.ts";
import { PROGRAM } from "../invocation.ts";
import { shown } from "../terminal.ts";
import { bookOf, saveBooks, withDeployments } from "./books.ts";
import { ignite } from "./ignite.ts";
import type { Network } from "./network.ts";

const HARDHAT_CHAIN_ID = 31337;
const DEPLOY = `${PROGRAM} ignition deploy foga/world`;

/**
 * The network's world. A development chain may have none: it is new, or was reset since its book was written.
 * A book that was asked for by name must be this chain's.
 */
export async function findWorld(chain: Chain, network: Network, namedPath?: string): Promise<Book | undefined> {
  const path = namedPath ?? network.bookPath;
  const book = network.isEphemeral && namedPath === undefined ? undefined : await readBook(path);
  const fault = book === undefined ? "does not exist" : await mismatchOf(chain, book);
  if (fault === undefined) return book;
  if (chain.isDevelopment && namedPath === undefined && (book === undefined || book.chainId === chain.id))
    return undefined;

  throw new FogaError(`The address book ${shown(path)} ${fault}.`, {
    next: `Name this chain's book with --world, or deploy a world with \`${DEPLOY} --network ${network.name}\`.`,
  });
}

async function mismatchOf(chain: Chain, book: Book): Promise<string | undefined> {
  if (book.chainId !== chain.id) return `is for chain ${book.chainId}, and this is chain ${chain.id}`;

  const { hash } = await chain.reader.at(0n).block();
  if (book.firstBlockHash && book.firstBlockHash !== hash)
    return `is for a chain that began with ${book.firstBlockHash}, not ${hash}`;

  const entries = Object.entries(book.contracts);
  const codes = await Promise.all(entries.map(([, { address }]) => chain.reader.code(address)));
  const [id, entry] = entries[codes.indexOf("0x")] ?? [];
  return entry && `has ${id} at ${entry.address}, where there is no contract`;
}

/** Deploys a world on a development chain. Unless the chain is ephemeral, it leaves what the stock command leaves. */
export async function deployWorld(
  hre: HardhatRuntimeEnvironment,
  { provider }: NetworkConnection,
  chain: Chain,
  network: Network,
) {
  const deploymentDir = network.isEphemeral ? undefined : await journalFor(hre, chain);
  const contracts = await ignite(provider, World, { deploymentDir });
  await chain.pin.poll();
  if (deploymentDir === undefined) return bookOf(chain, network.name, contracts);

  const book = await bookOf(chain, network.name, await withDeployments(chain, contracts, deploymentDir));
  await saveBooks(book, network.bookPath);
  return book;
}

/**
 * Ignition's task notes which run of a local node a journal belongs to, and drops the journal of an earlier run. Its
 * library does not. Keeping the same note lets the task and us resume each other's deployments.
 */
async function journalFor({ config: { paths } }: HardhatRuntimeEnvironment, chain: Chain): Promise<string> {
  // A fork has the id of the real chain, whose journal must never be dropped.
  if (chain.id !== HARDHAT_CHAIN_ID) return join(paths.cache, "ignition", String(chain.instanceId));

  const deploymentId = `chain-${chain.id}`;
  const deploymentDir = join(paths.ignition, "deployments", deploymentId);
  const notePath = join(paths.cache, ".hardhat-network-instances.json");
  const instances = JSON.parse(await readFile(notePath, "utf8").catch(() => "{}"));
  if (instances[deploymentId] !== chain.instanceId) {
    await rm(deploymentDir, { recursive: true, force: true });
    await saveJson(notePath, { ...instances, [deploymentId]: chain.instanceId });
  }
  return deploymentDir;
}
