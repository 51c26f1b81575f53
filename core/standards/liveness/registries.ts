import type { Address } from "viem";
import type { Call, Calls } from "../../chain/call.ts";
import { Contract } from "../../chain/contract.ts";
import type { LivenessContracts, LivenessRegistry } from "./contracts.ts";

/** The world id of a second registry, which some worlds' ERC-8444 agent records depend on. */
export const BACKING_REGISTRY = "8434/AIDRegistry(ard-fixture)";

type LivenessWorld = { liveness: LivenessContracts; addresses: Readonly<Record<string, Address | undefined>> };

export function backingRegistry({ liveness: { registry }, addresses }: LivenessWorld): LivenessRegistry | undefined {
  const address = addresses[BACKING_REGISTRY];
  return address && new Contract(registry.reader, registry.abi, address);
}

/**
 * One call for each registry that a cell must stay alive in, named `<name>` and `<name>.backing`.
 *
 * @example
 * await cell.send("daily", inEachRegistry(world, "heartbeat", (registry) => registry.call("heartbeat")));
 */
export function inEachRegistry(
  world: LivenessWorld,
  name: string,
  callTo: (registry: LivenessRegistry) => Call,
): Calls {
  const backing = backingRegistry(world);
  return { [name]: callTo(world.liveness.registry), ...(backing && { [`${name}.backing`]: callTo(backing) }) };
}
