import { type Address, formatLog, type Hex, type Log, numberToHex, type RpcLog } from "viem";
import { min } from "../amounts.ts";
import { isFault } from "./endpoints.ts";
import type { Request } from "./reader.ts";

export type LogQuery = { address: Address; topics: (Hex | Hex[] | null)[]; fromBlock: bigint; toBlock: bigint };

const WIDEST_WINDOW = 2000n;

/**
 * The logs of a range, a window at a time and in block order. A window that the endpoint refuses is halved.
 * Whoever keeps a cursor may move it to `toBlock` once it has dealt with a window.
 */
export async function* logWindows(request: Request, { fromBlock, toBlock, ...filter }: LogQuery) {
  // An endpoint that lacks the end of the range may answer with the part it has. This read waits for it, or fails.
  await request("eth_getBlockByNumber", numberToHex(toBlock), false);

  for (let from = fromBlock, width = WIDEST_WINDOW; from <= toBlock; ) {
    const to = min(from + width - 1n, toBlock);
    let logs: Log[];
    try {
      const range = { fromBlock: numberToHex(from), toBlock: numberToHex(to) };
      logs = (await request<RpcLog[]>("eth_getLogs", { ...filter, ...range })).map((log) => formatLog(log));
    } catch (error) {
      if (!isFault(error, "rangeTooWide") || from === to) throw error;
      width = (to - from + 1n) / 2n;
      continue;
    }
    yield { logs, toBlock: to };
    from = to + 1n;
  }
}
