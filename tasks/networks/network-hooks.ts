import { HardhatPluginError } from "hardhat/plugins";
import type { HardhatConfig, NetworkConfig } from "hardhat/types/config";
import type { NetworkHooks } from "hardhat/types/hooks";
import { FogaError } from "../../core/errors.ts";
import { CHAINS } from "../../core/net/chains.ts";

/**
 * Hardhat would fork well below the head, and so from before what a working cell did last. And it runs no call on a
 * block of the source, as an index needs, unless it knows that chain's hardforks.
 */
async function prepareFork({ networks: { fork }, chainDescriptors }: HardhatConfig): Promise<void> {
  if (fork?.type !== "edr-simulated" || fork.forking === undefined) return;

  const { chainId, head } = await sourceAt(await fork.forking.url.get());
  fork.forking.blockNumber ??= head;
  const known = chainDescriptors.get(chainId);
  if (known?.hardforkHistory !== undefined) return;
  chainDescriptors.set(chainId, {
    name: "the fork's source",
    blockExplorers: {},
    ...known,
    chainType: fork.chainType ?? "generic",
    hardforkHistory: new Map([[fork.hardfork, { blockNumber: 0 }]]),
  });
}

async function sourceAt(url: string) {
  const [{ askOnce }, { endpointAt }] = await Promise.all([
    import("../../core/chain/endpoints.ts"),
    import("../../node/endpoints.ts"),
  ]);
  const ask = async (method: string) => BigInt(await askOnce<string>(endpointAt(url), method, []));
  try {
    return { chainId: await ask("eth_chainId"), head: await ask("eth_blockNumber") };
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
      if (context.globalOptions.network === "fork") await prepareFork(context.config);
      const connection = await next(context);
      // Until the fork has a block of its own, a call runs under the source's last header, which may lack fields.
      if (connection.networkName === "fork" && connection.networkConfig.type === "edr-simulated") {
        await connection.provider.request({ method: "evm_mine" });
      }
      announcing ??= announceSharedEndpoint(connection.networkName, connection.networkConfig);
      await announcing;
      return connection;
    },
  };
};
