import { setTimeout as sleep } from "node:timers/promises";
import type { Hex } from "viem";
import { FogaError } from "../errors.ts";
import type { Journal, JournalDetail } from "../store/journal.ts";
import { askOnce, type Endpoint, type EndpointError, type Endpoints, isFault } from "./endpoints.ts";
import type { Pace } from "./pace.ts";

/** What Hardhat's node and Anvil say of themselves, and a real chain's node does not. */
export type DevelopmentNode = { instanceId: Hex; forkedNetwork?: { chainId: number; forkBlockNumber: number } | null };

/** Which chain an endpoint serves. */
type Served = { id: number; node: DevelopmentNode | null };

async function servedBy(endpoint: Endpoint): Promise<Served> {
  const id = Number(await askOnce<Hex>(endpoint, "eth_chainId", []));
  return { id, node: await askOnce<DevelopmentNode | null>(endpoint, "hardhat_metadata", []).catch(() => null) };
}

/** Finds the first endpoint that answers, and puts it in front. Its chain is the one that the others must serve. */
export async function reach(given: Endpoints): Promise<Served & { endpoints: Endpoints }> {
  const silences: string[] = [];
  for (const endpoint of given) {
    const served = await servedBy(endpoint).catch(({ fault }: EndpointError) => {
      silences.push(`The endpoint ${endpoint.name} does not answer (${fault.wording}).`);
    });
    if (served === undefined) continue;
    const spares = given.filter((other) => other !== endpoint).map((spare) => onlyFor(served, spare));
    return { ...served, endpoints: [endpoint, ...spares] };
  }
  throw new FogaError(silences.join(" "), { next: "Check the network's URL. A local chain starts with `foga node`." });
}

/** A spare is checked when it is first needed, so one that is down slows no command. */
function onlyFor({ id, node }: Served, spare: Endpoint): Endpoint {
  let isChecked = false;
  return {
    name: spare.name,
    async request(request) {
      if (!isChecked) {
        const found = await servedBy(spare);
        isChecked = found.id === id && found.node?.instanceId === node?.instanceId;
        if (!isChecked) throw new FogaError("it serves another chain");
      }
      return spare.request(request);
    },
  };
}

export type Route = ReturnType<typeof createRoute>;

type Question<T> = (endpoint: Endpoint) => Promise<T>;

/** Chooses among a chain's endpoints. One is in use until it fails or falls behind, and another does better. */
export function createRoute(endpoints: Endpoints, pace: Pace, note: Journal["append"]) {
  let [current] = endpoints;
  const spares = () => endpoints.filter((endpoint) => endpoint !== current);

  async function turnTo(spare: Endpoint, reason: string): Promise<void> {
    if (spare === current) return;
    const from = current.name;
    current = spare;
    await note("failed-over", { from, to: spare.name, reason });
  }

  /** Asks each in turn until one answers. If none does, it raises the failure of the one in use. */
  async function askEach<T>(question: Question<T>, about: JournalDetail = {}): Promise<T> {
    let failure: EndpointError | undefined;
    for (const endpoint of [current, ...spares()]) {
      let answer: T;
      try {
        answer = await question(endpoint);
      } catch (error) {
        if (!isFault(error, "other", "missingBlock", "missingState")) throw error;
        failure ??= error;
        continue;
      }
      // To have pruned old state is no fault.
      if (failure?.fault.kind === "missingState") await note("read-elsewhere", { ...about, endpoint: endpoint.name });
      else if (failure) await turnTo(endpoint, failure.fault.wording);
      return answer;
    }
    throw failure;
  }

  let comparedAt = Date.now();
  const sparesHeads = new Map<Endpoint, bigint>();

  return {
    hasSpares: endpoints.length > 1,
    askEach,

    /** As `askEach`, and again after a failure that the node did not explain, waiting twice as long each time. */
    async ask<T>(question: Question<T>, about?: JournalDetail): Promise<T> {
      for (let retries = 0; ; retries++) {
        try {
          return await askEach(question, about);
        } catch (error) {
          if (!isFault(error, "other") || retries === pace.retries) throw error;
          await sleep(pace.firstRetryMs * 2 ** retries);
        }
      }
    },

    /**
     * An endpoint that has stalled gives no error. So the spares are asked for their heads now and then, and one
     * takes over if `head` has still not reached what that spare reported the time before.
     */
    async compareHeads(head: bigint): Promise<void> {
      if (Date.now() - comparedAt < pace.lagMs) return;
      comparedAt = Date.now();

      const ahead = spares().find((spare) => head < (sparesHeads.get(spare) ?? 0n));
      sparesHeads.clear();
      if (ahead) return turnTo(ahead, `it has fallen behind, at block ${head}`);
      for (const spare of spares()) {
        sparesHeads.set(spare, BigInt(await askOnce<Hex>(spare, "eth_blockNumber", []).catch(() => 0)));
      }
    },
  };
}
