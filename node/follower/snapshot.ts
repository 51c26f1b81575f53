import { setTimeout as sleep } from "node:timers/promises";
import { contains } from "ox/Bloom";
import { type Address, formatLog, type Hex, type Log, numberToHex, type RpcBlock, type RpcLog } from "viem";
import { min } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { isFault } from "../../core/chain/endpoints.ts";
import type { BlockHeader } from "../../core/chain/reader.ts";
import { FogaError } from "../../core/errors.ts";

type Block = BlockHeader & { parentHash: Hex; mayHaveLogs: boolean };

export type Snapshot = Awaited<ReturnType<typeof takeSnapshot>>;

/** The endpoint's answers came from more than one fork. A later snapshot will do. */
export class ChainUnsettled extends FogaError {
  constructor() {
    super("The chain kept changing while it was being read.", { next: "Try again." });
  }
}

const HEAD_SAMPLES = 16;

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
  async function readLogs({ number, hash, mayHaveLogs }: Block): Promise<Log[]> {
    if (!mayHaveLogs) return [];
    for (const deadline = Date.now() + chain.pace.lagMs; ; await sleep(chain.pace.pollMs)) {
      try {
        const logs = await chain.request<RpcLog[]>("eth_getLogs", { blockHash: hash, address: contracts });
        return logs.map((log) => formatLog(log));
      } catch (error) {
        if (!isFault(error, "missingBlock") || Date.now() >= deadline) throw error;
        if ((await chain.reader.at(number).block()).hash !== hash) throw new ChainUnsettled();
      }
    }
  }

  /** One URL can front many nodes. A range is safe to ask for only as far as the last of them has come. */
  const sampleHeads = async () =>
    min(
      head.number,
      ...(await Promise.all(Array.from({ length: chain.isDevelopment ? 0 : HEAD_SAMPLES }, chain.pin.poll))),
    );
  let lowestHead: Promise<bigint> | undefined;

  const head = await readBlock("latest");
  return {
    chain,
    head,
    blockAt: remembered(async (number: bigint) => (number === head.number ? head : readBlock(numberToHex(number)))),
    lowestHead: () => (lowestHead ??= sampleHeads()),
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
