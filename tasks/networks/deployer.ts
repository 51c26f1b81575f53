import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { NetworkConnection } from "hardhat/types/network";
import { parseKey } from "../../node/keys/key-file.ts";
import { privateKeysOf } from "../genesis/roles.ts";
import { fromKeystore } from "../wallet/keys.ts";

/**
 * Gives a network that has no account the deployer's: the keystore's FOGA_DEPLOYER_PK, or else the genesis's W.
 * Every later connection has it too, such as the one that Ignition's task makes.
 */
export async function withDeployer(hre: HardhatRuntimeEnvironment, connection: NetworkConnection) {
  const { networkName, networkConfig, provider } = connection;
  if (networkConfig.type !== "http") return connection;
  // Many public endpoints do not know the method.
  if ((await provider.request({ method: "eth_accounts" }).catch(() => [])).length > 0) return connection;

  const stored = await fromKeystore(hre, "FOGA_DEPLOYER_PK");
  const key = stored ? parseKey(stored, "The keystore's FOGA_DEPLOYER_PK") : privateKeysOf(false).W;
  const signing = await hre.network.create({ network: networkName, override: { accounts: [key] } });
  hre.config.networks[networkName] = signing.networkConfig;
  return signing;
}
