import { connectWorld } from "../../core/world/world.ts";
import World from "../../ignition/modules/World.ts";
import { ignite } from "../../tasks/world/ignite.ts";
import { startChain } from "./chain.ts";

/** A fresh in-process chain with the whole world on it. */
export async function startWorld() {
  const chain = await startChain();
  const book = { worldId: "test-31337", contracts: await ignite(chain.provider, World) };
  return { chain, book, world: connectWorld(book, chain.reader) };
}
