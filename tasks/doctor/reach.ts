import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { openChain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { readAttachment } from "../../core/world/attachment.ts";
import { readBook } from "../../core/world/book.ts";
import { shippedChainId } from "../../core/world/shipped.ts";
import { endpointsFor } from "../cell/endpoints.ts";
import { PROGRAM } from "../invocation.ts";
import { shown, type Terminal } from "../terminal.ts";
import { endpointOf, type Network, networkOf } from "../world/network.ts";
import type { Patient } from "./layers/check.ts";

export type WorldArguments = { world?: string; attach?: string; rpc?: string };

/** The world that the arguments name, without a chain. */
export async function readPatient(network: Network, { world, attach }: WorldArguments): Promise<Patient> {
  if (world !== undefined && attach !== undefined) {
    throw new FogaError("Both --world and --attach name a world.", { next: "Keep one of them." });
  }
  const path = world ?? network.bookPath;
  const book = attach === undefined ? await readBook(path) : undefined;
  if (book) return book;

  const source = attach ?? (world === undefined && shippedChainId(network.name) ? network.name : undefined);
  if (source === undefined) {
    throw new FogaError(`The address book ${shown(path)} does not exist.`, {
      next: `Name a network with --network or a book with --world. \`${PROGRAM} ignition deploy foga/world\` makes one.`,
    });
  }
  const attachment = await readAttachment(source);
  return { ...attachment, worldId: attachment.worldId ?? `attached-${attachment.chainId}` };
}

/** A chain and a book, not yet held against each other. With neither named, they are new ones in this process. */
export async function reachWorld(hre: HardhatRuntimeEnvironment, terminal: Terminal, args: WorldArguments) {
  const network = networkOf(hre);
  if (args.rpc !== undefined || !network.isEphemeral) {
    const book = await readPatient(network, args);
    const [endpoint] = (await endpointsFor(args, hre)) ?? [endpointOf(await hre.network.create())];
    return { book, chain: await openChain({ endpoints: [endpoint] }), rpc: endpoint.name, isLasting: true };
  }

  if ((args.world ?? args.attach) !== undefined) {
    throw new FogaError(`The network ${network.name} is an empty chain, so that world cannot be on it.`, {
      next: "Name its chain with --network.",
    });
  }
  terminal.line("No lasting network was named, so a world is deployed on a chain that ends with this command...");
  const connection = await hre.network.create();
  const chain = await openChain({ endpoints: [endpointOf(connection)] });
  const { deployWorld } = await import("../world/provide.ts");
  return { book: await deployWorld(hre, connection, chain, network), chain, rpc: network.name, isLasting: false };
}
