import { join } from "node:path";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { NetworkConnection } from "hardhat/types/network";
import type { Endpoint } from "../../core/chain/endpoints.ts";
import { FogaError } from "../../core/errors.ts";

/** The network that a task was given, and where the project keeps that network's files. */
export type Network = ReturnType<typeof networkOf>;

export function networkOf(hre: HardhatRuntimeEnvironment, name = hre.globalOptions.network || "default") {
  const { networks, paths } = hre.config;
  if (networks[name] === undefined) {
    throw new FogaError(`There is no network named ${name}.`, {
      next: `Choose one of ${Object.keys(networks).join(", ")}, or add it to hardhat.config.ts.`,
    });
  }
  return {
    name,
    /** It lives inside this process, and is gone with it. */
    isEphemeral: networks[name].type === "edr-simulated",
    bookPath: join(paths.root, "deployments", `${name}.json`),
    /** For stores and evidence. */
    workDir: join(paths.root, ".foga", name),
  };
}

/** Named after the network, because its URL may hold a key. */
export const endpointOf = ({ networkName, provider }: NetworkConnection): Endpoint => ({
  name: networkName,
  request: (request) => provider.request(request),
});
