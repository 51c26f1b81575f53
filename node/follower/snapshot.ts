import { contains } from "ox/Bloom";
import { type Address, formatLog, type Hex, type Log, numberToHex, type RpcBlock, type RpcLog } from "viem";
import type { Chain } from "../../core/chain/chain.ts";
import type { BlockHeader } from "../../core/chain/reader.ts";

export type Block = BlockHeader & { parentHash: Hex; mayHaveLogs: boolean };

export type Snapshot = Awaited<ReturnType<typeof takeSnapshot>>;

/** The chain up to its pinned head, as one round of following sees it. Nothing in it is asked for twice. */
export async function takeSnapshot(chain: Chain, contracts: Address[]) {
  async function readBlock(tag: string): Promise<Block> {
    const block = await chain.request<RpcBlock<"latest">>("eth_getBlockByNumber", tag, false);
    const { hash, parentHash, logsBloom, transactions } = block;
    // Some chains leave every bloom empty, so an empty one rules nothing out.
    const mayHaveLogs =
      BigInt(logsBloom) === 0n ? transactions.length > 0 : contracts.some((address) => contains(logsBloom, address));
    return { number: BigInt(block.number), timestamp: BigInt(block.timestamp), hash, parentHash, mayHaveLogs };
  }

  /** Asked by hash: a node that lacks the block must refuse, where for a range it may answer with nothing. */
  async function readLogs({ hash, mayHaveLogs }: Block): Promise<Log[]> {
    if (!mayHaveLogs) return [];
    const logs = await chain.request<RpcLog[]>("eth_getLogs", { blockHash: hash, address: contracts });
    return logs.map((log) => formatLog(log));
  }

  const head = await readBlock("latest");
  return {
    chain,
    head,
    blockAt: remembered(async (number: bigint) => (number === head.number ? head : readBlock(numberToHex(number)))),
    logsIn: remembered(readLogs),
  };
}

function remembered<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}
