import { type Address, isAddressEqual } from "viem";
import { FogaError } from "../core/errors.ts";
import { createFetcher } from "../core/net/fetcher.ts";
import { createSender } from "../core/sender/sender.ts";
import type { Cell } from "./cell.ts";
import type { CellConfig } from "./config.ts";
import { createFollower } from "./follower/follower.ts";
import type { Projection } from "./follower/projection.ts";
import { type Home, type OpenOptions, openHome } from "./home.ts";

/**
 * Opens a born cell. Without a key it still reads, simulates and builds.
 *
 * @example
 * const cell = await openCell({ configPath: "cell.config.json", keys: { operator }, features: FEATURES });
 * const answer = await createCatalog(cell, FEATURES).invoke("cell_status", {}, caller);
 */
export async function openCell(options: OpenOptions & { onProgress?(line: string): void }): Promise<Cell> {
  const home = await openHome(options);
  try {
    const { configPath, config, book, world, chain, keys, log } = home;
    const address = await bornAccount(home);
    const store = await home.storeOf(address);
    const sender = createSender({ chain, store });
    const account = world.cell.account(address);
    const { features, onProgress = (line) => log.info(line) } = options;
    if (home.copies) onProgress(`This is a fork, so the cell is rehearsed on copies in ${home.copies}.`);
    const projections = features.flatMap((feature) => feature.projections ?? []);
    const isWanted = ({ group }: Projection) => group === undefined || config.groups.includes(group);
    const follower = createFollower({ chain, world, book, db: store.db, projections, isWanted, log, onProgress });
    const fetcher = createFetcher({ allow: config.runtime.fetch.allow ?? (chain.isDevelopment ? ["loopback"] : []) });
    const executors = new Map(features.flatMap((feature) => Object.entries(feature.executors ?? {})));
    const close = () => follower.close().then(home.close);
    const cell = {
      configPath,
      config,
      address,
      account,
      book,
      world,
      chain,
      store,
      sender,
      follower,
      executors,
      fetcher,
      keys,
      log,
      close,
    };
    for (const feature of features) await feature.onOpen?.(cell);
    return cell;
  } catch (error) {
    await home.close();
    throw error;
  }
}

/** The account that a cell's file names. It needs no chain. */
export function accountOf(configPath: string, { identity }: CellConfig): Address {
  if (identity.account !== undefined) return identity.account;
  throw new FogaError(`The cell of ${configPath} is not born yet.`, { next: "Run `foga cell init`." });
}

/** The file's account, which must exist and have the file's owner and operator. */
export async function bornAccount({ configPath, config, world }: Home): Promise<Address> {
  const { identity } = config;
  const address = accountOf(configPath, config);
  if ((await world.reader.code(address)) === "0x") {
    throw new FogaError(`${configPath} names the account ${address}, which does not exist on this chain.`, {
      next: "Check the endpoint. For a new cell, remove identity.account, name a new store and run `foga cell init`.",
    });
  }

  const account = world.cell.account(address);
  const [owner, operator] = await Promise.all([account.read("owner"), account.read("operator")]);
  for (const [role, found] of [
    ["owner", owner],
    ["operator", operator],
  ] as const) {
    if (isAddressEqual(found, identity[role])) continue;
    throw new FogaError(`The account's ${role} is ${found}, but ${configPath} names ${identity[role]}.`, {
      next: `If you made that change, put the new address in identity.${role}.`,
    });
  }
  return address;
}
