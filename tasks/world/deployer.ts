import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { type Address, getAddress, isAddress, isHex } from "viem";
import { type Chain, openChain } from "../../core/chain/chain.ts";
import { refuseWellKnownKey } from "../../core/chain/keys.ts";
import { FogaError } from "../../core/errors.ts";
import { refuseDevelopmentKey } from "../../core/zk/verification-key.ts";
import { verificationKeyFor } from "../../node/keys/proving.ts";
import { withDeployer } from "../networks/deployer.ts";
import { networkOn } from "../networks/fork.ts";
import { endpointOf, networkOf } from "./network.ts";

type Parameters = Record<string, Record<string, unknown>>;

/** The task's network and its chain. `signing` gives a connection that has the deployer's account. */
export async function connectDeployer(hre: HardhatRuntimeEnvironment) {
  const named = networkOf(hre);
  const connection = await hre.network.create();
  const chain = await openChain({ endpoints: [endpointOf(connection)] });

  /** On a real chain, anyone could take over a world that was deployed from a well-known key. */
  async function signing(sender?: string) {
    const { provider, networkConfig } = chain.isDevelopment ? connection : await withDeployer(hre, connection);
    const [first = ""]: string[] = await provider.request({ method: "eth_accounts" });
    const deployer = addressOf(sender || first);
    if (!chain.isDevelopment) refuseWellKnownKey(deployer, "The deployer's key");
    return { provider, deployer, fees: networkConfig.ignition };
  }
  return { chain, named, network: networkOn(chain, named), signing };
}

function addressOf(sender: string): Address {
  if (isAddress(sender, { strict: false })) return getAddress(sender);
  throw new FogaError(
    sender ? `The sender ${sender} is not an address.` : "This network has no account to deploy from.",
    {
      next: "Give the network an account, or set FOGA_DEPLOYER_PK.",
    },
  );
}

/** On a real chain, the verifier gets the key of the user's own setup, unless it is given another that is not forgeable. */
export function withVerificationKey<Given extends Parameters | undefined>(chain: Chain, given: Given) {
  if (chain.isDevelopment) return given;
  const verificationKey = given?.Standing?.verificationKey ?? given?.$global?.verificationKey;
  if (!isHex(verificationKey)) {
    return { ...given, Standing: { ...given?.Standing, verificationKey: verificationKeyFor("credential", false) } };
  }
  refuseDevelopmentKey(verificationKey, false);
  return given;
}
