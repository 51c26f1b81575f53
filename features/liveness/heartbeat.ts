import { z } from "zod";
import { min } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import { type AnchorRecord, readAnchor, stateOf } from "../../core/standards/liveness/anchor.ts";
import { backingRegistry, inEachRegistry } from "../../core/standards/liveness/registries.ts";
import { attemptAt } from "../../core/store/attempts.ts";
import type { World } from "../../core/world/world.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address } from "../../node/fields.ts";

export const registriesOf = (world: World) => [world.liveness.registry, backingRegistry(world) ?? []].flat();

export const anchorsOf = ({ world, address }: Cell) =>
  Promise.all(registriesOf(world).map((registry) => readAnchor(registry, address)));

/** When the first of these windows is half over. After that a heartbeat is due. */
export const halfwayThrough = (anchors: readonly AnchorRecord[]) =>
  anchors.map(({ lastSeen, livenessWindow }) => lastSeen + livenessWindow / 2n).reduce((a, b) => min(a, b));

const statesOf = (cell: Cell) =>
  Promise.all(
    registriesOf(cell.world).map(async (registry) => ({
      registry: registry.address,
      state: await stateOf(registry, cell.address),
    })),
  );

export const aidHeartbeat = write({
  name: "aid_heartbeat",
  title: "Send a heartbeat",
  description:
    "Renews the cell's liveness, so that it is ACTIVE and may take work. A running node does this by itself; call it when cell_status says STALE.",
  ercs: [8434],
  visibility: "caller",
  input: z.strictObject({}),
  output: z.object({ registries: z.array(z.object({ registry: address, state: z.string(), txHash: z.string() })) }),

  async jobIdOf(_input, { cell }) {
    const lastSeen = await cell.world.liveness.registry.read("lastSeen", [cell.address]);
    return attemptAt(cell.store.jobs, `aid_heartbeat:${lastSeen}`, () => false);
  },

  async plan(_input, { cell }) {
    const [states, anchors, head] = await Promise.all([statesOf(cell), anchorsOf(cell), cell.world.reader.block()]);
    const lost = states.find(({ state }) => state === "RETIRED" || state === "DORMANT");
    if (lost) {
      const what = lost.state === "RETIRED" ? "retired" : "not bound to an agent";
      throw new FogaError(`The cell is ${what} in the registry ${lost.registry}, so no heartbeat can make it ACTIVE.`);
    }
    return { terms: { states }, effects: { isDue: head.timestamp > halfwayThrough(anchors) } };
  },

  *flow(_terms, { cell, by }) {
    yield { by, calls: inEachRegistry(cell.world, "heartbeat", (registry) => registry.call("heartbeat")) };
  },

  conclude: async (_terms, { cell, txHash }) => ({
    registries: (await statesOf(cell)).map((state) => ({ ...state, txHash })),
  }),
  preview: ({ states }) => ({ registries: states.map((state) => ({ ...state, txHash: "0x" })) }),
});
