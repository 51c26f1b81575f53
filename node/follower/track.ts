import { type Address, isAddressEqual, type Log } from "viem";
import { min } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { logWindows } from "../../core/chain/logs.ts";
import type { BlockHeader } from "../../core/chain/reader.ts";
import { ChainUnsettled, type Snapshot } from "./snapshot.ts";

/** The last blocks at which a reader stood, oldest first. It has read everything up to the last of them. */
export type Trail = readonly BlockHeader[];

/** A move to the end of `trail`: forward over `logs` or, without them, back to before a reorganization. */
export type Step = { trail: Trail; logs?: Log[] };

/** One reader of some contracts' logs. */
export type Track = {
  contracts: Address[];
  /** Where it begins when it has no trail. */
  firstBlock(): Promise<bigint>;
  trail(head: BlockHeader): Promise<Trail>;
  /** False if it no longer stood at `from`, because another process had moved it. */
  take(step: Step, from: Trail): Promise<boolean>;
};

const BLOCKS_A_STEP = 16n;
/** Narrow, since nothing is known yet of how many logs a block holds. */
const FIRST_WINDOW = 16n;

/** Brings a track to the snapshot's head, and yields each block that it reaches on the way. */
export async function* advance(track: Track, snapshot: Snapshot): AsyncGenerator<bigint> {
  for (let isMoving = true; isMoving; ) {
    isMoving = false;
    let trail = await track.trail(snapshot.head);
    for await (const step of stepsFrom(trail, track, snapshot)) {
      isMoving = true;
      if (!(await track.take(step, trail))) break;
      trail = step.trail;
      yield trail.at(-1)?.number ?? 0n;
    }
  }
}

/** The next stretch of the way: back to the fork, or through final history, or over a few recent blocks. */
async function* stepsFrom(trail: Trail, track: Track, snapshot: Snapshot): AsyncGenerator<Step> {
  const { chain, head } = snapshot;
  const tip = trail.at(-1);
  if (tip && (await isOrphaned(tip, snapshot))) {
    yield { trail: await survivingPart(trail, snapshot) };
    return;
  }

  const extend = (blocks: Trail) => {
    const headers = blocks.map(({ number, hash, timestamp }) => ({ number, hash, timestamp }));
    trail = [...trail, ...headers].slice(-Number(chain.pace.finalDepth) - 1);
    return trail;
  };
  const fromBlock = tip ? tip.number + 1n : await track.firstBlock();
  let final = head.number - chain.pace.finalDepth;
  if (fromBlock <= final) final = min(final, await snapshot.lowestHead());

  if (fromBlock <= final) {
    for await (const { logs, toBlock } of history(chain, track.contracts, fromBlock, final)) {
      yield { logs, trail: extend([await snapshot.blockAt(toBlock)]) };
    }
  } else if (fromBlock <= head.number) {
    const blocks = await linkedBlocks(fromBlock, min(head.number - fromBlock + 1n, BLOCKS_A_STEP), snapshot);
    const logs = (await Promise.all(blocks.map(snapshot.logsIn))).flat();
    yield { logs: logsOf(track.contracts, logs), trail: extend(blocks) };
  }
}

/**
 * Final history, a window at a time. A node that is far behind answers a range with the part that it has, so the
 * quiet end of each window, of which no log proves that the node had it, is asked for a second time.
 */
async function* history({ request, reader, pin }: Chain, address: Address[], fromBlock: bigint, toBlock: bigint) {
  const filter = { address, topics: [] };
  let proven = fromBlock - 1n;
  for await (const window of logWindows(request, { ...filter, fromBlock, toBlock }, FIRST_WINDOW)) {
    proven = window.logs.at(-1)?.blockNumber ?? proven;
    const end = { ...filter, fromBlock: proven + 1n, toBlock: window.toBlock };
    // History can take longer to read than a state is kept, so the reads that go with it need a fresh pin.
    await pin.poll();
    yield { ...window, logs: window.logs.concat(proven < window.toBlock ? await reader.logs(end) : []) };
    proven = window.toBlock;
  }
}

export const logsOf = (contracts: readonly Address[], logs: readonly Log[]) =>
  logs.filter((log) => contracts.some((address) => isAddressEqual(address, log.address)));

async function isOrphaned(tip: BlockHeader, { chain, head, blockAt }: Snapshot): Promise<boolean> {
  if (tip.number === head.number) return tip.hash !== head.hash;
  if (tip.number < head.number) return tip.hash !== (await blockAt(tip.number + 1n)).parentHash;
  // Another process has seen further, or the endpoint lags. Only a local chain can be set back and stay there.
  return chain.isDevelopment && (await chain.pin.poll()) < tip.number;
}

/** What is left of a trail on this chain. If nothing is, the track starts over, unless it is another chain altogether. */
async function survivingPart(trail: Trail, { chain, head, blockAt }: Snapshot): Promise<Trail> {
  for (const [index, { number, hash }] of [...trail.entries()].reverse()) {
    if (number > head.number || (await blockAt(number)).hash !== hash) continue;
    if (index === trail.length - 1) throw new ChainUnsettled();
    return trail.slice(0, index + 1);
  }
  await chain.firstBlockHash();
  return [];
}

async function linkedBlocks(first: bigint, count: bigint, { blockAt }: Snapshot) {
  const blocks = await Promise.all(Array.from({ length: Number(count) }, (_, index) => blockAt(first + BigInt(index))));
  if (blocks.slice(1).some(({ parentHash }, index) => parentHash !== blocks[index]?.hash)) throw new ChainUnsettled();
  return blocks;
}
