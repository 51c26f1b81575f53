import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Endpoints } from "../../core/chain/endpoints.ts";
import { FogaError } from "../../core/errors.ts";
import { endpointAt } from "../../node/endpoints.ts";
import { endpointOf, networkOf } from "../world/network.ts";

/** The chain that `--rpc` or `--network` names. Undefined leaves it to the cell's file. */
export async function endpointsFor(
  { rpc }: { rpc?: string },
  hre: HardhatRuntimeEnvironment,
): Promise<Endpoints | undefined> {
  if (!hre.globalOptions.network) return rpc === undefined ? undefined : [endpointAt(rpc)];
  if (rpc !== undefined) throw new FogaError("Both --rpc and --network name a chain.", { next: "Keep one of them." });

  const { name, isEphemeral } = networkOf(hre);
  // On a fork a cell is only rehearsed, and one command may be all that is wanted.
  if (isEphemeral && name !== "fork") {
    throw new FogaError(`The network ${name} ends with this command, so no cell can live on it.`, {
      next: "Start a chain with `foga node`, and use --network localhost.",
    });
  }
  return [endpointOf(await hre.network.create())];
}
