import { type Address, formatLog, type Hex, type Log, numberToHex, type RpcLog } from "viem";
import { max, min } from "../amounts.ts";
import { type EndpointError, isFault } from "./endpoints.ts";
import type { Request } from "./reader.ts";

export type LogQuery = {
  address: Address | Address[];
  topics: (Hex | Hex[] | null)[];
  fromBlock: bigint;
  toBlock: bigint;
};

const WIDEST_WINDOW = 2000n;
const LOGS_A_WINDOW = 1000n;

/**
 * The logs of a range, a window at a time and in block order. Windows widen where logs are few, and narrow where they
 * are many or the endpoint refuses. Whoever keeps a cursor may move it to `toBlock` once it has dealt with a window.
 */
export async function* logWindows(request: Request, query: LogQuery, firstWidth = WIDEST_WINDOW) {
  const { fromBlock, toBlock, ...filter } = query;
  // An endpoint that lacks the end of the range may answer with the part it has. This read waits for it, or fails.
  await request("eth_getBlockByNumber", numberToHex(toBlock), false);

  for (let from = fromBlock, width = firstWidth, widest = WIDEST_WINDOW; from <= toBlock; ) {
    const to = min(from + min(width, widest) - 1n, toBlock);
    const asked = to - from + 1n;
    let logs: Log[];
    try {
      const range = { fromBlock: numberToHex(from), toBlock: numberToHex(to) };
      logs = (await request<RpcLog[]>("eth_getLogs", { ...filter, ...range })).map((log) => formatLog(log));
    } catch (error) {
      if (!isFault(error, "rangeTooWide") || from === to) throw error;
      widest = narrower(asked, error);
      continue;
    }
    yield { logs, toBlock: to };
    from = to + 1n;
    width = max(1n, min(2n * asked, (asked * LOGS_A_WINDOW) / BigInt(logs.length || 1)));
  }
}

/** The width of the range that a refusal suggests, or else half of what was asked. */
function narrower(asked: bigint, { fault }: EndpointError): bigint {
  const [, from, to] = /\[(0x[\da-f]+), ?(0x[\da-f]+)\]/i.exec(fault.wording) ?? [];
  const suggested = from && to ? BigInt(to) - BigInt(from) + 1n : 0n;
  return suggested > 0n && suggested < asked ? suggested : asked / 2n;
}
