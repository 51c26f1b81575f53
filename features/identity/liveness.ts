import { type Address, isAddressEqual } from "viem";
import { z } from "zod";
import { readAnchor } from "../../core/standards/liveness/anchor.ts";
import { backingRegistry } from "../../core/standards/liveness/registries.ts";
import type { World } from "../../core/world/world.ts";
import { address, integer } from "../../node/fields.ts";

export const livenessView = z
  .array(
    z.object({
      registry: address,
      state: z.string().describe("DORMANT, ACTIVE, STALE or RETIRED"),
      agentId: integer.nullable().describe("Null unless it is bound in this world's identity registry"),
      lastSeen: integer.describe("Unix time"),
      windowSeconds: integer,
      successor: address.nullable(),
    }),
  )
  .describe("In each liveness registry, the world's own first");

export function livenessOf(world: World, anchor: Address): Promise<z.output<typeof livenessView>> {
  const registries = [world.liveness.registry, backingRegistry(world) ?? []].flat();
  return Promise.all(
    registries.map(async (registry) => {
      const { state, binding, lastSeen, livenessWindow, successor } = await readAnchor(registry, anchor);
      const agentId =
        binding && isAddressEqual(binding.registry, world.identity.registry.address) ? binding.agentId : null;
      return { registry: registry.address, state, agentId, lastSeen, windowSeconds: livenessWindow, successor };
    }),
  );
}
