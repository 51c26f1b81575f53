import { setTimeout as sleep } from "node:timers/promises";
import { type Hex, numberToHex } from "viem";
import { FogaError } from "../errors.ts";
import type { Journal } from "../store/journal.ts";
import type { Origin } from "../store/store.ts";
import { askOnce, EndpointError, type Endpoints } from "./endpoints.ts";
import { DEVELOPMENT_PACE, type Pace, PUBLIC_PACE } from "./pace.ts";
import { openPin } from "./pin.ts";
import { createReader } from "./reader.ts";
import { createRoute, type DevelopmentNode, reach } from "./route.ts";

export type Chain = Awaited<ReturnType<typeof openChain>>;

export type ChainOptions = {
  /** The first is used until it fails or falls behind. */
  endpoints: Endpoints;
  note?: Journal["append"];
  pace?: Partial<Pace>;
};

function forkOf(id: number, node: DevelopmentNode | null) {
  if (!node?.forkedNetwork) return undefined;
  const { chainId, forkBlockNumber: block } = node.forkedNetwork;
  if (chainId !== id) return { chainId, block };
  throw new FogaError(`This fork has the id of its source, ${id}, so what is signed on it could be replayed there.`, {
    next: "Use --network fork, or give the fork an id of its own, as in `anvil --chain-id 31338`.",
  });
}

/** Connects to a chain, with reads pinned to its present head. */
export async function openChain({ endpoints: given, note = async () => {}, pace: givenPace }: ChainOptions) {
  const { id, node, endpoints } = await reach(given);
  const isDevelopment = node?.instanceId !== undefined;
  const fork = forkOf(id, node);
  const pace = { ...(isDevelopment ? DEVELOPMENT_PACE : PUBLIC_PACE), ...givenPace };
  const route = createRoute(endpoints, pace, note);
  const pin = await openPin(route, pace, note);
  const reader = createReader(pin.request, id);

  let firstSeen: Hex | undefined;

  /** Asked anew each time, and refused if it has changed: nothing that was read or sent before holds on this chain. */
  async function firstBlockHash(): Promise<Hex> {
    const { hash } = await reader.at(0n).block();
    firstSeen ??= hash;
    if (hash === firstSeen) return hash;
    const fault = { kind: "other", wording: "it has another chain than when this process began" } as const;
    const next = "If a local chain was restarted, its world and cells are gone. Start this process again.";
    throw new EndpointError(endpoints[0], "eth_getBlockByNumber", fault, next);
  }

  let nextPoll: Promise<unknown> | undefined;

  /** All who wait for the head share one poll. */
  function sharedPoll(afterMs: number): Promise<unknown> {
    nextPoll ??= sleep(afterMs)
      .then(pin.poll)
      .finally(() => (nextPoll = undefined));
    return nextPoll;
  }

  async function now(): Promise<bigint> {
    await pin.poll();
    return (await reader.block()).timestamp;
  }

  return {
    id,
    /** A local chain or fork: its money is not real and its clock can be moved. */
    isDevelopment,
    instanceId: node?.instanceId,
    /** The chain and block that this one was forked from. */
    fork,
    pace,
    pin,
    reader,
    request: pin.request,
    now,
    firstBlockHash,

    /** What tells this chain from any other, also from itself after a reset and from the chain it forks. */
    async origin(): Promise<Origin> {
      return {
        "chain id": String(id),
        "first block": await firstBlockHash(),
        fork: node?.forkedNetwork ? node.instanceId : "none",
      };
    },

    /** No endpoint is asked twice: after a lost reply the caller must look for the transaction. */
    broadcast: (bytes: Hex) => route.askEach((endpoint) => askOnce<Hex>(endpoint, "eth_sendRawTransaction", [bytes])),

    /** A receipt moves the pin, so that what is read next includes its transaction. */
    async receipt(hash: Hex) {
      const receipt = await reader.receipt(hash);
      if (receipt !== null) pin.saw(receipt.blockNumber);
      return receipt;
    },

    /**
     * Waits, within limits, until a block can be built on: it has its confirmations, and the endpoint has said so
     * twice running. Behind one URL, nodes learn of a block one by one.
     */
    async awaitConfirmed(block: bigint): Promise<void> {
      const deadline = Date.now() + pace.lagMs;
      const wanted = block + pace.confirmations;
      // The first look costs no wait: on a quick chain the next block is there by the time a receipt is read.
      for (let afterMs = 0; !isDevelopment && pin.steady < wanted && Date.now() < deadline; ) {
        await sharedPoll(afterMs);
        afterMs = pin.reported < wanted ? pace.pollMs : 0;
      }
    },

    /** Waits for one poll of the head, or for up to `polls` until it passes `block`. */
    async awaitBlockAfter(block: bigint, polls: number): Promise<void> {
      for (let left = polls; left > 0; left = pin.block > block ? 0 : left - 1) await sharedPoll(pace.pollMs);
    },

    /** Returns once a block has this time or a later one. A development chain's clock is moved there. */
    async waitUntil(timestamp: bigint, reason: string, onWait?: (seconds: bigint) => void): Promise<void> {
      const seconds = timestamp - (await now());
      if (seconds <= 0n) return;

      await note(isDevelopment ? "clock-moved" : "waiting", { reason, until: timestamp, seconds });
      if (isDevelopment) await pin.request("evm_mine", numberToHex(timestamp));
      else onWait?.(seconds);
      while ((await now()) < timestamp) await sleep(pace.clockPollMs);
    },
  };
}
