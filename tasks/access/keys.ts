import { FogaError } from "../../core/errors.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { withStoredCell } from "../cell/offline.ts";

export type KeyArguments = { cell: string; json: boolean };

/** Opens a cell's keys from its file and its store alone, so that a key can be revoked while the chain is away. */
export const withKeys = <T>(configPath: string, work: (keys: ReturnType<typeof apiKeys>) => Promise<T>) =>
  withStoredCell(configPath, ({ store }) => work(apiKeys(store)));

export function requireId(id: string | undefined): string {
  if (id === undefined) throw new FogaError("The key has to be named.", { next: "Give --id, as in --id agent." });
  return id;
}
