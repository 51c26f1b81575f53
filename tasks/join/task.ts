import { existsSync } from "node:fs";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { openChain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { type Book, readBook } from "../../core/world/book.ts";
import { loadConfig } from "../../node/config-file.ts";
import { endpointAt, endpointsIn } from "../../node/endpoints.ts";
import { refuseOtherKeys } from "../../node/keys/sources.ts";
import { readWallet, type Wallet, walletDir } from "../../node/keys/wallet.ts";
import { endpointsFor } from "../cell/endpoints.ts";
import { command, type Terminal } from "../terminal.ts";
import { networkOf } from "../world/network.ts";
import { findWorld } from "../world/provide.ts";
import { bookPathOf } from "../world/source.ts";
import { type Joining, makeWallet, provideCell } from "./birth.ts";
import { publicEndpoint, urlInEnvironment } from "./endpoint.ts";
import { claimFolder, type Folder, joinedFolders } from "./folder.ts";
import { type JoinArguments, type JoinOptions, readOptions } from "./options.ts";
import { runJoined } from "./run.ts";

type Hre = HardhatRuntimeEnvironment;

export default (args: JoinArguments, hre: Hre) =>
  command(args.json, async (terminal) => {
    const options = readOptions(args, hre.globalOptions.network || undefined);
    if (!options.noServe) refuseOtherKeys({ ...process.env, FOGA_PASSPHRASE: undefined });

    const { joining, hasOpenedOwner } = await toBirth(terminal, options, hre);
    delete process.env.FOGA_PASSPHRASE;
    if (hasOpenedOwner && !options.noServe) startAfresh();
    await runJoined(terminal, joining);
  });

/**
 * A key cannot be wiped from a heap, so the same command takes this process's place and finds the cell born. A script
 * that called the task is not run twice, and Windows has no such call.
 */
function startAfresh(): void {
  const { execPath, execArgv, argv, env } = process;
  if (argv.includes("join")) process.execve?.(execPath, [execPath, ...execArgv, ...argv.slice(1)], env);
}

/** All that needs the owner's key, which is not among what it gives. */
async function toBirth(terminal: Terminal, options: JoinOptions, hre: Hre) {
  const nameFor = ({ addresses }: Wallet) => options.name ?? `cell-${addresses.owner.slice(2, 6).toLowerCase()}`;
  const dir = walletDir({ wallet: options.wallet });
  const found = await readWallet(dir);

  // A cell that was begun has its own copy of the world, so it starts again when the original is gone.
  const isThisCell = ({ name, record }: Folder) => found && name === nameFor(found) && record.source === options.source;
  const begun = (await joinedFolders()).find(isThisCell);
  const bookPath = begun?.world ?? (await bookPathOf(options.world));
  const book = await readBook(bookPath);
  if (book === undefined)
    throw new FogaError(`The address book ${bookPath} does not exist.`, { next: "Check --world." });

  const { endpoints, rpc } = await endpointsOf(terminal, { options, book, begun }, hre);
  const chain = await openChain({ endpoints });
  if (chain.fork) {
    throw new FogaError("A fork ends with its process, so no lasting cell can join it.", {
      next: "Name the real chain.",
    });
  }
  await findWorld(chain, networkOf(hre), bookPath);

  const wallet = found ?? (await makeWallet(terminal, dir, chain, hre));
  const { addresses } = wallet;
  const folder =
    begun ?? (await claimFolder({ book, name: nameFor(wallet), source: options.source, operator: addresses.operator }));
  terminal.line(`The cell ${folder.name}, of the world ${book.worldId}, lives in ${folder.dir}.`);

  const joining: Joining = { options, folder, wallet, chain, endpoints, rpc };
  const hasOpenedOwner = await provideCell(terminal, joining, hre);
  return { joining: { ...joining, wallet: { dir, addresses } }, hasOpenedOwner };
}

type Known = { options: JoinOptions; book: Book; begun?: Folder };

async function endpointsOf(terminal: Terminal, { options, book: { chainId }, begun }: Known, hre: Hre) {
  const named = await endpointsFor(options, hre);
  if (named) return { endpoints: named, rpc: options.rpc?.trim() };

  const given = urlInEnvironment(chainId, process.env);
  if (given === undefined && begun && existsSync(begun.cell)) {
    // A cell that was set up on an endpoint of its owner's choice never falls back to a public one.
    return { endpoints: endpointsIn(begun.cell, await loadConfig(begun.cell)) };
  }
  const rpc = given ?? publicEndpoint(chainId, terminal.line);
  return { endpoints: [endpointAt(rpc)] as const, rpc };
}
