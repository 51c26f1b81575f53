import { FogaError } from "../../core/errors.ts";
import { openStore } from "../../core/store/store.ts";
import { FEATURES } from "../../features/index.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { loadConfig } from "../../node/config-file.ts";
import { migrationsOf } from "../../node/home.ts";
import { accountOf } from "../../node/open.ts";

export type KeyArguments = { cell: string; json: boolean };

/** Opens a cell's keys from its file and its store alone, so that a key can be revoked while the chain is away. */
export async function withKeys<T>(configPath: string, work: (keys: ReturnType<typeof apiKeys>) => Promise<T>) {
  const config = await loadConfig(configPath);
  const account = accountOf(configPath, config);
  const store = await openStore(config.store, migrationsOf(FEATURES));
  try {
    await store.assertOrigin({ cell: account });
    return await work(apiKeys(store.cell(account)));
  } finally {
    await store.close();
  }
}

export function requireId(id: string | undefined): string {
  if (id === undefined) throw new FogaError("The key has to be named.", { next: "Give --id, as in --id agent." });
  return id;
}
