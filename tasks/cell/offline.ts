import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Address } from "viem";
import { FogaError } from "../../core/errors.ts";
import { type CellStore, openStore } from "../../core/store/store.ts";
import { assertInService } from "../../features/custody/retirement.ts";
import { FEATURES } from "../../features/index.ts";
import type { CellConfig } from "../../node/config.ts";
import { loadConfig } from "../../node/config-file.ts";
import { withHome } from "../../node/home.ts";
import { accountOf } from "../../node/open.ts";
import { migrationsOf, tenancyOf } from "../../node/tables.ts";
import { PROGRAM } from "../invocation.ts";
import { networkOf } from "../world/network.ts";
import { endpointsFor } from "./endpoints.ts";
import type { CellArguments } from "./options.ts";

export type StoredCell = { config: CellConfig; address: Address; store: CellStore };

type Work<T> = (cell: StoredCell) => Promise<T>;

/** Opens a born cell from its file and its store alone, so it works while the chain is away. */
export const withStoredCell = async <T>(configPath: string, work: Work<T>) =>
  withStoreOf(configPath, await loadConfig(configPath), work);

/** The same, but a chain that is named is asked what it is: access that is meant for a fork must not open the real cell. */
export async function withCellOnChain<T>(
  args: Pick<CellArguments, "cell" | "rpc">,
  hre: HardhatRuntimeEnvironment,
  work: Work<T>,
): Promise<T> {
  if (hre.globalOptions.network === "fork" && networkOf(hre).isEphemeral) {
    throw new FogaError("The network fork ends with this command, so no node would see the change.", {
      next: `Start a fork that stays up with \`${PROGRAM} node --network fork\`, and use --network localhost.`,
    });
  }
  const endpoints = await endpointsFor(args, hre);
  if (endpoints === undefined) return withStoredCell(args.cell, work);
  const { config } = await withHome({ configPath: args.cell, features: FEATURES, endpoints }, async (home) => home);
  return withStoreOf(args.cell, config, work);
}

async function withStoreOf<T>(configPath: string, config: CellConfig, work: Work<T>): Promise<T> {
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
