import {
  type Address,
  formatTransactionReceipt,
  type Hex,
  type Log,
  numberToHex,
  type RpcTransactionReceipt,
  type TransactionReceipt,
} from "viem";
import { type LogQuery, logWindows } from "./logs.ts";
import { Revert } from "./revert.ts";

export type BlockRange = { fromBlock?: bigint; toBlock?: bigint };
export type LogFilter = BlockRange & Pick<LogQuery, "address" | "topics">;
export type CallRequest = { from?: Address; to?: Address; data: Hex; value?: bigint; gas?: bigint };
export type BlockHeader = { number: bigint; hash: Hex; timestamp: bigint };

/** One JSON-RPC request. It raises a `Revert` or an `EndpointError`. */
export type Request = <T>(method: string, ...params: unknown[]) => Promise<T>;

/** Reads of one chain. A refusal by the chain is a `Revert`; any other error is the endpoint's. */
export interface Reader {
  readonly chainId: number;
  /** The same reads, all at one block. */
  at(blockNumber: bigint): Reader;
  /** The block that reads are made at. */
  block(): Promise<BlockHeader>;
  call(request: CallRequest): Promise<Hex>;
  balance(address: Address): Promise<bigint>;
  code(address: Address): Promise<Hex>;
  logs(filter: LogFilter): Promise<Log[]>;
  /** Null unless the transaction is in a block. */
  receipt(hash: Hex): Promise<TransactionReceipt | null>;
}

export function toRpcCall({ from, to, data, value, gas }: CallRequest) {
  const hex = (quantity?: bigint) => (quantity === undefined ? undefined : numberToHex(quantity));
  return { from, to, data, value: hex(value), gas: hex(gas) };
}

export function createReader(request: Request, chainId: number, tag: Hex | "latest" = "latest"): Reader {
  async function block(): Promise<BlockHeader> {
    const header = await request<Record<keyof BlockHeader, Hex>>("eth_getBlockByNumber", tag, false);
    return { number: BigInt(header.number), hash: header.hash, timestamp: BigInt(header.timestamp) };
  }

  return {
    chainId,
    block,
    at: (blockNumber) => createReader(request, chainId, numberToHex(blockNumber)),
    balance: async (address) => BigInt(await request<Hex>("eth_getBalance", address, tag)),
    code: (address) => request("eth_getCode", address, tag),

    async call(call) {
      try {
        return await request<Hex>("eth_call", toRpcCall(call), tag);
      } catch (error) {
        if (error instanceof Revert) error.call = call;
        throw error;
      }
    },

    async receipt(hash) {
      const receipt = await request<RpcTransactionReceipt | null>("eth_getTransactionReceipt", hash);
      // Some rollups answer with a receipt before there is a block.
      return receipt?.blockHash && BigInt(receipt.blockHash) !== 0n ? formatTransactionReceipt(receipt) : null;
    },

    async logs({ fromBlock = 0n, toBlock, ...filter }) {
      const query = { ...filter, fromBlock, toBlock: toBlock ?? (await block()).number };
      return (await Array.fromAsync(logWindows(request, query))).flatMap(({ logs }) => logs);
    },
  };
}
