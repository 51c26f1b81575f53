import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { withCellOnChain } from "../cell/offline.ts";

export type KeyArguments = { cell: string; rpc?: string; json: boolean };

/** Opens a cell's keys. Unless a chain is named it needs none, so that a key can be revoked while the chain is away. */
export const withKeys = <T>(
  args: KeyArguments,
  hre: HardhatRuntimeEnvironment,
  work: (keys: ReturnType<typeof apiKeys>) => Promise<T>,
) => withCellOnChain(args, hre, ({ store }) => work(apiKeys(store)));

export function requireId(id: string | undefined): string {
  if (id === undefined) throw new FogaError("The key has to be named.", { next: "Give --id, as in --id agent." });
  return id;
}
