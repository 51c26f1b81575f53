import { setTimeout as sleep } from "node:timers/promises";
import { type Hex, numberToHex } from "viem";
import { FogaError } from "../errors.ts";
import type { Journal } from "../store/journal.ts";
import type { Origin } from "../store/store.ts";
import { askOnce, type Endpoint, type EndpointError } from "./endpoints.ts";
import { DEVELOPMENT_PACE, type Pace, PUBLIC_PACE } from "./pace.ts";
import { openPin } from "./pin.ts";
import { createReader } from "./reader.ts";

export type Chain = Awaited<ReturnType<typeof openChain>>;

export type ChainOptions = {
  /** The first is used for everything; the others are asked for state that it lacks. */
  endpoints: readonly [Endpoint, ...Endpoint[]];
  note?: Journal["append"];
  pace?: Partial<Pace>;
};

/** What Hardhat's node and Anvil say of themselves, and a real chain's node does not. */
type DevelopmentNode = { instanceId: Hex; forkedNetwork?: { chainId: number; forkBlockNumber: number } | null };

function forkOf(id: number, node: DevelopmentNode | null) {
  if (!node?.forkedNetwork) return undefined;
  const { chainId, forkBlockNumber: block } = node.forkedNetwork;
  if (chainId !== id) return { chainId, block };
  throw new FogaError(`This fork has the id of its source, ${id}, so what is signed on it could be replayed there.`, {
    next: "Use --network fork, or give the fork an id of its own, as in `anvil --chain-id 31338`.",
  });
}

/** Connects to a chain, with reads pinned to its present head. */
export async function openChain({ endpoints, note = async () => {}, pace: givenPace }: ChainOptions) {
  const [primary] = endpoints;
  const id = Number(await askOnce<Hex>(primary, "eth_chainId", []).catch(unreachable));
  const node = await askOnce<DevelopmentNode | null>(primary, "hardhat_metadata", []).catch(() => null);
  const isDevelopment = node?.instanceId !== undefined;
  const fork = forkOf(id, node);
  const pace = { ...(isDevelopment ? DEVELOPMENT_PACE : PUBLIC_PACE), ...givenPace };
  const pin = await openPin(endpoints, pace, note);
  const reader = createReader(pin.request, id);

  function unreachable(error: EndpointError): never {
    throw new FogaError(`The endpoint ${primary.name} does not answer (${error.fault.wording}).`, {
      next: "Check the network's URL. A local chain starts with `foga node`.",
    });
  }

  let nextPoll: Promise<unknown> | undefined;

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

    /** What tells this chain from any other, also from itself after a reset and from the chain it forks. */
    async origin(): Promise<Origin> {
      return {
        "chain id": String(id),
        "first block": (await reader.at(0n).block()).hash,
        fork: node?.forkedNetwork ? node.instanceId : "none",
      };
    },

    /** Asked once: after a lost reply the caller must look for the transaction, not send it blindly. */
    broadcast: (bytes: Hex) => askOnce<Hex>(primary, "eth_sendRawTransaction", [bytes]),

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
      for (let sightings = 0; !isDevelopment && sightings < 2 && Date.now() < deadline; ) {
        sightings = (await pin.poll()) >= block + pace.confirmations ? sightings + 1 : 0;
        if (sightings === 0) await sleep(pace.pollMs);
      }
    },

    /** Waits for one poll of the head, or for up to `polls` until it passes `block`. All who wait share the polls. */
    async awaitBlockAfter(block: bigint, polls: number): Promise<void> {
      for (let left = polls; left > 0; left = pin.block > block ? 0 : left - 1) {
        nextPoll ??= sleep(pace.pollMs)
          .then(pin.poll)
          .finally(() => (nextPoll = undefined));
        await nextPoll;
      }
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
