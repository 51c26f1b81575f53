import { configVariable } from "hardhat/config";
import type { NetworkUserConfig } from "hardhat/types/config";
import type { ConfigHooks } from "hardhat/types/hooks";
import { CHAINS, type PublicChain } from "../../core/net/chains.ts";

/** No real chain's id, nor a local node's, so that nothing signed on a fork is valid on its source. */
const FORK_CHAIN_ID = 31_338;

function ourNetworks(): Record<string, NetworkUserConfig> {
  const accounts = process.env.FOGA_DEPLOYER_PK ? [configVariable("FOGA_DEPLOYER_PK")] : "remote";
  const named = CHAINS.map((chain) => [
    chain.name,
    { type: "http", chainId: chain.chainId, url: urlOf(chain), accounts },
  ]);
  return {
    ...Object.fromEntries(named),
    rpc: { type: "http", url: configVariable("FOGA_RPC_URL"), accounts },
    fork: { type: "edr-simulated", chainId: FORK_CHAIN_ID, forking: { url: configVariable("FOGA_FORK_URL") } },
  };
}

/** The chain's own variable, from the environment or the keystore; else FOGA_RPC_URL; else a public endpoint. */
function urlOf({ variable, endpoints }: PublicChain) {
  const fallback = process.env.FOGA_RPC_URL || endpoints[0];
  // To Hardhat, an empty variable is a URL.
  return process.env[variable] === "" ? fallback : configVariable(variable, { default: fallback });
}

/** Gives every project the known public chains, `rpc` and `fork`. A project's own entry of the same name stands. */
export default async (): Promise<Partial<ConfigHooks>> => ({
  async extendUserConfig(given, next) {
    const config = await next(given);
    return { ...config, networks: { ...ourNetworks(), ...config.networks } };
  },
});
