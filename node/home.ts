import { hash } from "node:crypto";
import { resolve } from "node:path";
import type { Logger } from "pino";
import { type Address, isAddressEqual } from "viem";
import { cellCodeOf } from "../core/cell/deployment.ts";
import { type ChainOptions, openChain } from "../core/chain/chain.ts";
import type { Endpoints } from "../core/chain/endpoints.ts";
import { refuseWellKnownKey } from "../core/chain/keys.ts";
import type { Pace } from "../core/chain/pace.ts";
import { FogaError } from "../core/errors.ts";
import { openStore } from "../core/store/store.ts";
import { type Book, readBook } from "../core/world/book.ts";
import { connectWorld } from "../core/world/world.ts";
import type { Cell } from "./cell.ts";
import { type Commons, createCommons } from "./commons.ts";
import type { CellConfig } from "./config.ts";
import { loadConfig } from "./config-file.ts";
import { endpointsIn } from "./endpoints.ts";
import type { Feature } from "./feature.ts";
import { ROLES } from "./keys/roles.ts";
import { rehearsedOn } from "./rehearsal.ts";
import { migrationsOf, tenancyOf } from "./tables.ts";

export type OpenOptions = {
  configPath: string;
  keys?: Cell["keys"];
  /** The store gets their tables. */
  features: readonly Feature[];
  /** Without them, the file's `rpc`. */
  endpoints?: Endpoints;
  /** For a chain whose blocks or finality differ from the usual. */
  pace?: Partial<Pace>;
  log?: Logger;
  /** With it, the cell shares its connection, store and follower with others, and closing it leaves them open. */
  commons?: Commons;
};

/** Where a cell lives, born or not: its file, its chain and world, and its store. */
export type Home = Awaited<ReturnType<typeof openHome>>;

/** Opens a cell's home for one piece of work. */
export async function withHome<T>(options: OpenOptions, work: (home: Home) => Promise<T>): Promise<T> {
  const home = await openHome(options);
  return work(home).finally(home.close);
}

/** Opens all that does not need an account, and refuses parts that do not belong together. */
export async function openHome({ keys = {}, features, endpoints, pace, ...options }: OpenOptions) {
  const path = resolve(options.configPath);
  const written = await loadConfig(path);
  const own = { configPath: path, config: written, book: await bookOf(path, written) };
  const { commons = createCommons(options.log), log = commons.log } = options;

  const { chain, chainOrigin, notes } = await commons.share(["chain", endpoints ?? String(written.rpc)], () =>
    connect(endpoints ?? endpointsIn(path, written), pace, commons.log),
  );
  const { configPath, config, book, copies } = await rehearsedOn(chain, own, migrationsOf(features));
  const { account, factory } = config.identity;
  assertKeys(configPath, config, keys);
  if (!chain.isDevelopment) for (const role of ROLES) refuseWellKnownKey(config.identity[role], `The ${role}'s key`);

  const origin = { ...chainOrigin, world: book.worldId };
  assertWorld(config.world, book, origin);
  const world = await commons.share(["world", chain, hash("sha256", JSON.stringify(book)), factory], async () =>
    connectWorld(book, chain.reader, factory && (await cellCodeOf(chain.reader, factory))),
  );

  const store = await commons.share(
    ["store", config.store],
    () => openStore(config.store, migrationsOf(features)),
    ({ close }) => close(),
  );
  // What befalls a shared connection may come of any cell's work, so it goes into no cell's record.
  if (account && options.commons === undefined) notes.keep = store.cell(account).journal.append;

  return {
    configPath,
    config,
    book,
    world,
    chain,
    keys,
    log,
    commons,
    database: store,
    origin,
    /** On a fork, the folder of the copies that the cell is rehearsed on. */
    copies,
    close: options.commons ? async () => {} : commons.close,

    /** The store of the cell at this address. It is tied to that chain and world for good and, unless shared, that cell. */
    async storeOf(address: Address) {
      await store.bind({ ...origin, ...tenancyOf(config, address) });
      return store.cell(address);
    },
  };
}

async function connect(endpoints: Endpoints, pace: OpenOptions["pace"], log: Logger) {
  const notes: { keep: NonNullable<ChainOptions["note"]> } = {
    keep: async (event, detail) => log.info({ event, ...detail }, "The connection to the chain has news"),
  };
  const chain = await openChain({ endpoints, pace, note: (event, detail) => notes.keep(event, detail) });
  return { chain, chainOrigin: await chain.origin(), notes };
}

/** The address book that a cell's file names. It needs no chain. */
export async function bookOf(configPath: string, { world }: CellConfig): Promise<Book> {
  const book = await readBook(world);
  if (book !== undefined) return book;
  throw new FogaError(`The world that ${configPath} names, ${world}, does not exist.`, {
    next: "Set world to the path of an address book, counted from the folder of the cell's file.",
  });
}

function assertWorld(path: string, book: Book, origin: Record<string, string>): void {
  const written = { "chain id": String(book.chainId), "first block": book.firstBlockHash };
  for (const [name, value] of Object.entries(written)) {
    if (value === undefined || origin[name] === value) continue;
    throw new FogaError(`The world ${path} has ${name} ${value}, but the endpoint's chain has ${origin[name]}.`, {
      next: "Use an endpoint of that world's chain. If a local chain was restarted, its world and cells are gone.",
    });
  }
}

function assertKeys(configPath: string, { identity }: CellConfig, keys: Cell["keys"]): void {
  for (const role of ROLES) {
    const loaded = keys[role]?.address;
    if (loaded === undefined || isAddressEqual(loaded, identity[role])) continue;
    throw new FogaError(
      `The ${role}'s key that was loaded is that of ${loaded}, but ${configPath} names ${identity[role]}.`,
      { next: `Give this cell's wallet with --wallet, or correct identity.${role}.` },
    );
  }
}
