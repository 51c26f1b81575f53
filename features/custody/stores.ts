import { existsSync } from "node:fs";
import { FogaError } from "../../core/errors.ts";
import { isDatabaseUrl } from "../../core/store/location.ts";
import { openStore, type Store } from "../../core/store/store.ts";
import type { CellConfig } from "../../node/config.ts";
import { loadConfig } from "../../node/config-file.ts";
import type { Feature } from "../../node/feature.ts";
import { accountOf } from "../../node/open.ts";
import { migrationsOf, SHARED } from "../../node/tables.ts";
import { namesOf } from "./belongings.ts";

/** What a backup, a restore and a move all take. None of them needs the chain or a key. */
export type CustodyOptions = {
  configPath: string;
  features: readonly Feature[];
  onTable?(table: string, rows: number): void;
};

export async function withStore<T>(location: string, { features }: CustodyOptions, work: (store: Store) => Promise<T>) {
  const store = await openStore(location, migrationsOf(features));
  return work(store).finally(store.close);
}

export type Source = Awaited<ReturnType<typeof sourceIn>>;

/** Opens the store that a cell's file names, to copy the cell from it. */
export async function withSource<T>(options: CustodyOptions, work: (source: Source) => Promise<T>): Promise<T> {
  const config = await loadConfig(options.configPath);
  if (!isDatabaseUrl(config.store) && !existsSync(config.store)) {
    throw new FogaError(`There is no store at ${config.store}.`, { next: "Name the cell's own file with --cell." });
  }
  return withStore(config.store, options, async (store) => work(await sourceIn(store, options.configPath, config)));
}

async function sourceIn(store: Store, configPath: string, config: CellConfig) {
  const address = accountOf(configPath, config);
  const { cell, ...origin } = await store.origin();
  if (cell !== SHARED) await store.assertOrigin({ cell: address });
  if (!(await store.db.selectFrom("facts").select("name").where("cell", "=", address).limit(1).executeTakeFirst())) {
    throw new FogaError(`The store ${store.path} has nothing of the cell ${address}.`, {
      next: "Name the cell's own store in its file.",
    });
  }
  return { store, address, config, origin, names: namesOf(config, address, cell === SHARED) };
}
