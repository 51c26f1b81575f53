import { HardhatPluginError } from "hardhat/plugins";
import type { NetworkConfig } from "hardhat/types/config";
import type { NetworkHooks } from "hardhat/types/hooks";
import { FogaError } from "../../core/errors.ts";
import { CHAINS } from "../../core/net/chains.ts";

/** Hardhat would fork well below the head, and so from before what a working cell did last. */
async function forkAtHead(config: NetworkConfig | undefined): Promise<void> {
  if (config?.type !== "edr-simulated" || config.forking === undefined) return;

  const [{ askOnce }, { endpointAt }] = await Promise.all([
    import("../../core/chain/endpoints.ts"),
    import("../../node/endpoints.ts"),
  ]);
  const url = await config.forking.url.get();
  try {
    config.forking.blockNumber ??= BigInt(await askOnce<string>(endpointAt(url), "eth_blockNumber", []));
  } catch (error) {
    if (!(error instanceof FogaError)) throw error;
    throw new HardhatPluginError("foga", `${error.message} FOGA_FORK_URL must name the chain to fork.`);
  }
}

async function announceSharedEndpoint(name: string, config: NetworkConfig): Promise<void> {
  const chain = CHAINS.find((known) => known.name === name);
  if (chain === undefined || config.type !== "http" || (await config.url.get()) !== chain.endpoints[0]) return;
  console.error(`Using the public endpoint ${chain.endpoints[0]}. Set ${chain.variable} to use one of your own.`);
}

export default async (): Promise<Partial<NetworkHooks>> => {
  let announcing: Promise<void> | undefined;
  return {
    async newConnection(context, next) {
      if (context.globalOptions.network === "fork") await forkAtHead(context.config.networks.fork);
      const connection = await next(context);
      // Calls run only on the fork's own blocks, unless Hardhat knows the history of the source's hardforks.
      if (connection.networkName === "fork" && connection.networkConfig.type === "edr-simulated") {
        await connection.provider.request({ method: "evm_mine" });
      }
      announcing ??= announceSharedEndpoint(connection.networkName, connection.networkConfig);
      await announcing;
      return connection;
    },
  };
};
