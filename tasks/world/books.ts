import { join } from "node:path";
import { listTransactions } from "@nomicfoundation/ignition-core";
import { type Address, getAddress, type Hex, isAddressEqual } from "viem";
import type { Chain } from "../../core/chain/chain.ts";
import { saveJson } from "../../core/files.ts";
import { stringify } from "../../core/formats/json.ts";
import { isoTime } from "../../core/time.ts";
import { type Book, firstBlockOf } from "../../core/world/book.ts";
import { artifactOf, bundleHash } from "../../core/world/bundle.ts";
import { bundleResolver } from "./ignite.ts";

type Contracts = Book["contracts"];

/**
 * Describes a world, which keeps what its `base` says of it. A new id is made from the time of the world's first
 * block, so a repeated deployment gives the same book.
 */
export async function bookOf(chain: Chain, network: string, contracts: Contracts, base?: Partial<Book>): Promise<Book> {
  const firstBlock = firstBlockOf({ contracts });
  const began = await (firstBlock > 0n ? chain.reader.at(firstBlock) : chain.reader).block();
  const stamp = isoTime(began.timestamp).replace(/[-:]/g, "");
  const isAllAttached = Object.values(contracts).every(({ attached }) => attached);
  return {
    schema: "foga.world/1",
    worldId: base?.worldId ?? `${network}-${chain.id}-${stamp}`,
    network,
    chainId: chain.id,
    firstBlockHash: await chain.firstBlockHash(),
    bundleHash: base?.bundleHash ?? (isAllAttached ? undefined : bundleHash()),
    fork: chain.fork,
    parameters: base?.parameters,
    contracts,
  };
}

/** Adds how each contract was deployed, from Ignition's journal. */
export async function withDeployments(chain: Chain, contracts: Contracts, deploymentDir: string): Promise<Contracts> {
  const sent = await listTransactions(deploymentDir, bundleResolver);
  const entries = Object.entries(contracts).map(async ([id, entry]) => {
    const made = sent.find(({ address }) => address && isAddressEqual(address as Address, entry.address));
    const receipt = made && (await chain.receipt(made.txHash as Hex));
    if (!receipt) return [id, entry];

    const args = JSON.parse(stringify(made.params ?? []));
    const { transactionHash, blockNumber, from } = receipt;
    return [
      id,
      { ...entry, deployment: { transactionHash, block: Number(blockNumber), deployer: getAddress(from), args } },
    ];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** Writes our book and, in the folder of the same name, the same addresses as hardhat-deploy keeps them. */
export async function saveBooks(book: Book, bookPath: string): Promise<void> {
  const folder = bookPath.replace(/\.json$/, "");
  const entries = Object.values(book.contracts);
  await saveJson(join(folder, ".chain"), { chainId: String(book.chainId), genesisHash: book.firstBlockHash });

  for (const [id, { contract, address, deployment, attached }] of Object.entries(book.contracts)) {
    const { abi, bytecode, deployedBytecode, linkReferences, sourceName } = artifactOf(contract);
    const linked = Object.values(linkReferences).flatMap(Object.keys);
    const libraries = entries.filter((other) => linked.includes(other.contract));
    const build = {
      sourceName,
      args: deployment?.args,
      libraries: Object.fromEntries(libraries.map((library) => [library.contract, library.address])),
      transaction: deployment && { hash: deployment.transactionHash, origin: deployment.deployer },
      bytecode,
      deployedBytecode,
      linkReferences,
    };
    // The remark in an id tells two contracts of one name apart.
    const [remark = ""] = /\(.*\)$/.exec(id) ?? [];
    const file = join(folder, `${contract}${remark}.json`);
    await saveJson(file, { address, abi, contractName: contract, ...(!attached && build) });
  }
  // Last, because tasks take this file to mean that the world is whole.
  await saveJson(bookPath, book);
}
