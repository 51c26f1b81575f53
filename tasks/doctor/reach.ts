import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { openChain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { readAttachment } from "../../core/world/attachment.ts";
import { type Book, readBook } from "../../core/world/book.ts";
import { asForked } from "../../core/world/fork.ts";
import { shippedChainId } from "../../core/world/shipped.ts";
import { PROGRAM } from "../invocation.ts";
import { shown, type Terminal } from "../terminal.ts";
import { endpointOf, type Network, networkOf } from "../world/network.ts";
import { deployWorld, lookUpWorld } from "../world/provide.ts";
import { bookPathOf } from "../world/source.ts";

export type WorldArguments = { world?: string; attach?: string; rpc?: string };

const noBookAt = (path: string) =>
  new FogaError(`The address book ${shown(path)} does not exist.`, {
    next: `Name a network with --network or a book with --world. \`${PROGRAM} world deploy\` makes one.`,
  });

async function bookOfAttachment(source: string, { name }: Network): Promise<Book> {
  const attachment = await readAttachment(source);
  const { worldId = `attached-${attachment.chainId}` } = attachment;
  return { schema: "foga.world/1", network: name, ...attachment, worldId };
}

/** The world that the arguments name, found without a chain. */
export async function readWorld(network: Network, { world, attach }: WorldArguments): Promise<Book> {
  if (attach !== undefined) return bookOfAttachment(attach, network);
  const path = world === undefined ? network.bookPath : await bookPathOf(world);
  const book = await readBook(path);
  if (book) return book;
  if (world === undefined && shippedChainId(network.name)) return bookOfAttachment(network.name, network);
  throw noBookAt(path);
}

/** A chain and a book, not yet held against each other. With neither named, they are new ones in this process. */
export async function reachWorld(hre: HardhatRuntimeEnvironment, terminal: Terminal, args: WorldArguments) {
  const { world, attach, rpc } = args;
  if (rpc !== undefined && hre.globalOptions.network) {
    throw new FogaError("Both --rpc and --network name a chain.", { next: "Keep one of them." });
  }
  const named = networkOf(hre);
  const network = { ...named, isEphemeral: named.isEphemeral && rpc === undefined };
  const connection = rpc === undefined ? await hre.network.create() : undefined;
  const endpoint = connection
    ? endpointOf(connection)
    : (await import("../../node/endpoints.ts")).endpointAt(rpc ?? "");
  const chain = await openChain({ endpoints: [endpoint] });
  const reached = { chain, rpc: endpoint.name, isLasting: !network.isEphemeral };

  if (connection && network.isEphemeral && !chain.fork) {
    if ((world ?? attach) !== undefined) {
      throw new FogaError(`The network ${network.name} is a new, empty chain, so that world cannot be on it.`, {
        next: "Name its chain with --network.",
      });
    }
    terminal.line("No lasting network was named, so a world is deployed on a chain that ends with this command...");
    return { ...reached, book: await deployWorld(hre, connection, chain, network) };
  }

  if (attach !== undefined) return { ...reached, book: asForked(await bookOfAttachment(attach, network), chain) };
  const { path, book } = await lookUpWorld(chain, network, world);
  if (book === undefined) throw noBookAt(path);
  return { ...reached, book };
}
