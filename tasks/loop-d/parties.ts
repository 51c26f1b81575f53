import type { Provider } from "../../core/chain/endpoints.ts";
import type { Demander } from "./demander-process.ts";
import type { NodeProcess } from "./node-process.ts";
import type { Options } from "./options.ts";
import { startParty } from "./party.ts";
import { openRelay } from "./relay.ts";

export type Parties = Awaited<ReturnType<typeof openParties>>;

/** The run's other processes and their way to the chain. `successor` has no key and no cell until `node` is killed. */
export async function openParties(provider: Provider, { dir, isKilled }: Options) {
  const relay = await openRelay(provider);
  const demander = startParty<Demander>("demander", dir);
  const node = startParty<NodeProcess>("node", dir);
  const successor = isKilled ? startParty<NodeProcess>("node", dir) : undefined;

  return {
    relay,
    demander,
    node,
    successor,
    async close() {
      await Promise.all([demander.kill(), node.kill(), successor?.kill()]);
      relay.close();
    },
  };
}
