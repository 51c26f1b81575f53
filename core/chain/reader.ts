import { type Address, formatLog, type Hex, type Log, numberToHex, type RpcLog } from "viem";
import { Revert } from "./revert.ts";

export type BlockRange = { fromBlock?: bigint; toBlock?: bigint };
export type LogFilter = BlockRange & { address: Address; topics: (Hex | Hex[] | null)[] };
export type CallRequest = { from?: Address; to?: Address; data: Hex; value?: bigint; gas?: bigint };
export type BlockHeader = { number: bigint; hash: Hex; timestamp: bigint };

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
}

type Provider = { request(request: { method: string; params: unknown[] }): Promise<unknown> };

export function createReader(provider: Provider, chainId: number, block: Hex | "latest" = "latest"): Reader {
  const ask = <T>(method: string, ...params: unknown[]) => provider.request({ method, params }) as Promise<T>;
  const hex = (value?: bigint) => (value === undefined ? undefined : numberToHex(value));
  return {
    chainId,
    at: (blockNumber) => createReader(provider, chainId, numberToHex(blockNumber)),
    async block() {
      const { number, hash, timestamp } = await ask<Record<keyof BlockHeader, Hex>>(
        "eth_getBlockByNumber",
        block,
        false,
      );
      return { number: BigInt(number), hash, timestamp: BigInt(timestamp) };
    },
    call: ({ value, gas, ...request }) =>
      ask<Hex>("eth_call", { ...request, value: hex(value), gas: hex(gas) }, block).catch((error) => {
        throw typeof error.data === "string" ? new Revert(error.data) : error;
      }),
    balance: async (address) => BigInt(await ask<Hex>("eth_getBalance", address, block)),
    code: (address) => ask("eth_getCode", address, block),
    async logs({ fromBlock = 0n, toBlock, ...filter }) {
      const range = { fromBlock: hex(fromBlock), toBlock: hex(toBlock) ?? block };
      return (await ask<RpcLog[]>("eth_getLogs", { ...filter, ...range })).map((log) => formatLog(log));
    },
  };
}
