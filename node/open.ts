import { type Address, isAddressEqual } from "viem";
import { FogaError } from "../core/errors.ts";
import { createFetcher } from "../core/net/fetcher.ts";
import { createSender } from "../core/sender/sender.ts";
import type { Cell } from "./cell.ts";
import type { CellConfig } from "./config.ts";
import { createFollower, type Follower } from "./follower/follower.ts";
import { type Home, type OpenOptions, openHome } from "./home.ts";

type CellOptions = OpenOptions & {
  /** Without it, the process's variables. */
  env?: Cell["env"];
  workDir?: Cell["workDir"];
  onProgress?(line: string): void;
};

/**
 * Opens a born cell. Without a key it still reads, simulates and builds.
 *
 * @example
 * const cell = await openCell({ configPath: "cell.config.json", keys: { operator }, features: FEATURES });
 * const answer = await createCatalog(cell, FEATURES).invoke("cell_status", {}, caller);
 */
export async function openCell(options: CellOptions): Promise<Cell> {
  const home = await openHome(options);
  try {
    const { configPath, config, book, world, chain, keys, log, close } = home;
    const address = await bornAccount(home);
    const store = await home.storeOf(address);
    const sender = createSender({ chain, store });
    const account = world.cell.account(address);
    const { features, env = process.env, onProgress = (line) => log.info(line) } = options;
    if (home.copies) onProgress(`This is a fork, so the cell is rehearsed on copies in ${home.copies}.`);
    const follower = await followerOf(home, options);
    const fetcher = createFetcher({ allow: config.runtime.fetch.allow ?? (chain.isDevelopment ? ["loopback"] : []) });
    const executors = new Map(features.flatMap((feature) => Object.entries(feature.executors ?? {})));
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
      env,
      workDir: options.workDir,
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

/** The one follower of the cells that have this store and connection. It reads what any of their groups needs. */
async function followerOf(home: Home, { features, onProgress }: CellOptions): Promise<Follower> {
  const { commons, chain, world, book, database, config } = home;
  const { log } = commons;

  async function open() {
    const configs: CellConfig[] = [];
    const follower = createFollower({
      chain,
      world,
      book,
      claims: database.claims,
      db: database.db,
      log,
      projections: features.flatMap((feature) => feature.projections ?? []),
      isWanted: ({ group }) => group === undefined || configs.some(({ groups }) => groups.includes(group)),
      onProgress: onProgress ?? ((line) => log.info(line)),
    });
    return { follower, configs };
  }

  const shared = await commons.share(["follower", chain, database], open, ({ follower }) => follower.close());
  shared.configs.push(config);
  return shared.follower;
}

/** The account that a cell's file names. It needs no chain. */
export function accountOf(configPath: string, { identity }: CellConfig): Address {
  if (identity.account !== undefined) return identity.account;
  throw new FogaError(`The cell of ${configPath} is not born yet.`, { next: "Run `foga cell init`." });
}

/** The file's account, which must exist and, for all but its guardian, have the file's owner and operator. */
export async function bornAccount({ configPath, config, world, keys }: Home): Promise<Address> {
  const { identity } = config;
  const address = accountOf(configPath, config);
  if ((await world.reader.code(address)) === "0x") {
    throw new FogaError(`${configPath} names the account ${address}, which does not exist on this chain.`, {
      next: "Check the endpoint. For a new cell, remove identity.account, name a new store and run `foga cell init`.",
    });
  }
  // The guardian's copy of the file may be old, and a thief with the owner's key can change both roles.
  if (keys.guardian && !keys.owner && !keys.operator) return address;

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
