import { setTimeout as sleep } from "node:timers/promises";
import { type Hex, isHex, numberToHex } from "viem";
import { max, min } from "../amounts.ts";
import type { Journal } from "../store/journal.ts";
import { askOnce, type Endpoint, EndpointError, isFault } from "./endpoints.ts";
import type { Pace } from "./pace.ts";
import type { Route } from "./route.ts";

/** Which parameter of each method names the block. */
const BLOCK_PARAMETER: Record<string, number> = {
  eth_getBlockByNumber: 0,
  eth_call: 1,
  eth_estimateGas: 1,
  eth_getBalance: 1,
  eth_getCode: 1,
  eth_getTransactionCount: 1,
  debug_traceCall: 1,
  eth_getStorageAt: 2,
};

/** Nodes keep the state of this many recent blocks, so one that is missing there is only late. */
const RECENT_BLOCKS = 128n;

/**
 * Keeps reads from going back in time. One URL can front several nodes, and "latest" on one that lags is a state
 * before our own last write. So "latest" is replaced by the pin: the highest block that we have seen.
 */
export async function openPin(route: Route, pace: Pace, note: Journal["append"]) {
  const ask = <T>(method: string, params: unknown[]) => route.ask((endpoint) => askOnce<T>(endpoint, method, params));
  const reportedHead = async () => BigInt(await ask<Hex>("eth_blockNumber", []));
  let pin = await reportedHead();
  let [reported, steady] = [pin, 0n];

  // Acts that run side by side ask the same things of one block, such as the cell's verdict and the base fee.
  const inFlight = new Map<string, Promise<unknown>>();
  function askOnceForAll<T>(method: string, params: unknown[], block: bigint): Promise<T> {
    const question = JSON.stringify([method, params]);
    const answer =
      inFlight.get(question) ?? askPatiently(method, params, block).finally(() => inFlight.delete(question));
    inFlight.set(question, answer);
    return answer as Promise<T>;
  }

  async function askAt<T>(endpoint: Endpoint, method: string, params: unknown[], block: bigint): Promise<T> {
    // An endpoint that lacks the end of a range answers with the part it has, and another may have vouched for that end.
    if (method === "eth_getLogs") await askAt(endpoint, "eth_getBlockByNumber", [numberToHex(block), false], block);

    const answer = await askOnce<T | null>(endpoint, method, params).catch((error) => {
      if (!isFault(error, "missingState") || pin - block <= RECENT_BLOCKS) throw error;
      throw new EndpointError(endpoint, method, error.fault, `Block ${block} is old: use an archive node to read it.`);
    });
    if (answer !== null) return answer;
    throw new EndpointError(endpoint, method, { kind: "missingBlock", wording: "it does not have the block" });
  }

  const askAnywhere = <T>(method: string, params: unknown[], block: bigint) =>
    route.ask((endpoint) => askAt<T>(endpoint, method, params, block), { method, block });

  async function askPatiently<T>(method: string, params: unknown[], block: bigint): Promise<T> {
    const deadline = Date.now() + pace.lagMs;
    for (let first = true; ; first = false) {
      try {
        return await askAnywhere<T>(method, params, block);
      } catch (error) {
        if (!isLag(error, block)) throw error;
        if (first) await note("pinned-read-refused", { method, block, reason: error.fault.wording });
        if (Date.now() >= deadline) throw error;
        await sleep(pace.pollMs);
      }
    }
  }

  const isLag = (error: unknown, block: bigint): error is EndpointError =>
    isFault(error, "missingBlock") || (isFault(error, "missingState") && pin - block <= RECENT_BLOCKS);

  async function askAtPin<T>(method: string, paramsAt: (block: Hex) => unknown[]): Promise<T> {
    const wanted = pin;
    try {
      return await askOnceForAll<T>(method, paramsAt(numberToHex(wanted)), wanted);
    } catch (error) {
      if (!isLag(error, wanted)) throw error;
      // A reorganization can leave the chain shorter. A head below the final block is a stale node instead.
      const head = await reportedHead();
      if (head >= wanted || wanted - head > pace.finalDepth) throw error;
      await note("pin-dropped", { from: wanted, to: head });
      pin = head;
      return askAnywhere<T>(method, paramsAt(numberToHex(head)), head);
    }
  }

  return {
    get block() {
      return pin;
    },

    /** The head as it was last reported. */
    get reported() {
      return reported;
    },

    /** The highest block that the last two reports agree on. */
    get steady() {
      return steady;
    },

    saw(block: bigint) {
      pin = max(pin, block);
    },

    /** The head that the endpoint reports now, which moves the pin if it is higher. */
    async poll(): Promise<bigint> {
      const head = await reportedHead();
      [pin, steady, reported] = [max(pin, head), min(reported, head), head];
      // Nobody waits for a spare that may be down.
      route.compareHeads(head).catch(() => {});
      return head;
    },

    async request<T>(method: string, ...params: unknown[]): Promise<T> {
      const { toBlock } = (method === "eth_getLogs" ? params[0] : {}) as { toBlock?: Hex };
      if (route.hasSpares && isHex(toBlock)) return askPatiently<T>(method, params, BigInt(toBlock));

      if (method === "eth_maxPriorityFeePerGas") return askOnceForAll<T>(method, params, pin);

      const index = BLOCK_PARAMETER[method];
      if (index === undefined) return ask<T>(method, params);

      const tag = params[index] ?? "latest";
      if (tag === "latest") return askAtPin<T>(method, (block) => params.toSpliced(index, 1, block));
      if (/^0x/.test(String(tag))) return askOnceForAll<T>(method, params, BigInt(String(tag)));
      return ask<T>(method, params);
    },
  };
}
