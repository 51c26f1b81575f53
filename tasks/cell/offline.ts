import type { Address } from "viem";
import { type CellStore, openStore } from "../../core/store/store.ts";
import { assertInService } from "../../features/custody/retirement.ts";
import { FEATURES } from "../../features/index.ts";
import type { CellConfig } from "../../node/config.ts";
import { loadConfig } from "../../node/config-file.ts";
import { accountOf } from "../../node/open.ts";
import { migrationsOf, tenancyOf } from "../../node/tables.ts";

export type StoredCell = { config: CellConfig; address: Address; store: CellStore };

/** Opens a born cell from its file and its store alone, so it works while the chain is away. */
export async function withStoredCell<T>(configPath: string, work: (cell: StoredCell) => Promise<T>): Promise<T> {
  const config = await loadConfig(configPath);
  const address = accountOf(configPath, config);
  const database = await openStore(config.store, migrationsOf(FEATURES));
  try {
    await database.assertOrigin(tenancyOf(config, address));
    await assertInService(database.db, address);
    return await work({ config, address, store: database.cell(address) });
  } finally {
    await database.close();
  }
}
