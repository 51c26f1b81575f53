import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { Address } from "viem";
import { isFault } from "../../core/chain/endpoints.ts";
import type { BlockHeader } from "../../core/chain/reader.ts";
import { Revert } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import type { Claims } from "../../core/store/claims.ts";
import { backoffMs, describeFailure } from "../failures.ts";
import { type LiveTrack, liveTrack, type News } from "./live-track.ts";
import type { Projection } from "./projection.ts";
import { ChainUnsettled, takeSnapshot } from "./snapshot.ts";
import { type Sources, storedTrack } from "./stored-track.ts";
import { advance } from "./track.ts";
import { turnToIndex } from "./turn.ts";

export type Follower = ReturnType<typeof createFollower>;

type FollowerOptions = Sources & {
  claims: Claims;
  projections: readonly Projection[];
  /** One that is not wanted waits where it is, and goes on from there once it is. */
  isWanted?(projection: Projection): boolean;
  log: Logger;
  /** Told every few seconds how far a long catch-up has come. */
  onProgress(line: string): void;
};

type Following = { contracts: Address[]; pollMs: number; onNews(news: News): void; signal: AbortSignal };

const PROGRESS_EVERY_MS = 2000;
/** How late a poll may be before the followed head no longer counts as the chain's. */
const LATE_POLL_MS = 5000;

/** Keeps the index at the chain's head: when asked to, and by itself while a node follows. */
export function createFollower({
  projections,
  isWanted = () => true,
  claims,
  log,
  onProgress,
  ...sources
}: FollowerOptions) {
  const { chain } = sources;
  const stored = projections.map((projection) => ({ ...storedTrack(projection, sources), projection }));
  const live = new Set<LiveTrack>();
  let head: BlockHeader | undefined;
  let followed: typeof stored = [];
  let round: Promise<BlockHeader> | undefined;
  let trustedUntil = 0;
  let isClosed = false;

  const wanted = () => stored.filter(({ projection }) => isWanted(projection));

  async function readToHead(): Promise<BlockHeader> {
    const listeners = [...live];
    const indexed = wanted();
    const tracks = [...indexed, ...listeners];
    const snapshot = await takeSnapshot(chain, [...new Set(tracks.flatMap(({ contracts }) => contracts))]);
    const { number, hash, timestamp } = snapshot.head;

    let toldAt = Date.now();
    function onReached(reached: bigint): void {
      if (isClosed) throw new FogaError("The cell was closed while its index was catching up.");
      if (Date.now() - toldAt < PROGRESS_EVERY_MS) return;
      toldAt = Date.now();
      onProgress(`Reading the chain's history: block ${reached} of ${number}.`);
    }

    const turn = claims.isShared ? await turnToIndex(claims, indexed, snapshot.head, onReached) : undefined;
    try {
      for (const track of tracks.filter(({ contracts }) => contracts.length > 0)) {
        for await (const reached of advance(track, snapshot)) onReached(reached);
      }
    } finally {
      await turn?.release(false);
    }

    head = { number, hash, timestamp };
    followed = indexed;
    for (const listener of listeners) listener.report(head);
    return head;
  }

  /** A lagging node, or a fork in mid-round (which can make a read of what a log names revert), is given time to pass. */
  async function readPatiently(): Promise<BlockHeader> {
    for (let deadline: number | undefined; ; await sleep(chain.pace.pollMs)) {
      try {
        return await readToHead();
      } catch (error) {
        deadline ??= Date.now() + chain.pace.lagMs;
        const isPassing = error instanceof ChainUnsettled || error instanceof Revert || isFault(error, "missingBlock");
        if (!isPassing || isClosed || Date.now() >= deadline) throw error;
      }
    }
  }

  const roundEnded = () => round?.catch(() => {});

  /** One round at a time. Those who wait for the same one share the next, which begins after all of them asked. */
  async function sync(): Promise<BlockHeader> {
    await roundEnded();
    round ??= readPatiently().finally(() => {
      round = undefined;
    });
    return round;
  }

  /** Asks for the chain's head, and brings the index there. */
  async function catchUp(): Promise<BlockHeader> {
    await chain.pin.poll();
    return sync();
  }

  const isWhole = () => wanted().every((track) => followed.includes(track));
  const followedHead = () =>
    head && head.number >= chain.pin.block && Date.now() < trustedUntil && isWhole() ? head : undefined;

  /** A lower head is a lagging node, except on a local chain, which can be set back. */
  const isNew = (reported: bigint) =>
    head === undefined || chain.pin.block > head.number || (chain.isDevelopment && reported < head.number);

  return {
    catchUp,

    /** Empties the index, and reads it again from the chain. */
    async rebuild(): Promise<BlockHeader> {
      for (const track of stored) {
        for (let isEmpty = false; !isEmpty; ) isEmpty = await track.take({ trail: [] }, await track.trail());
      }
      return catchUp();
    },

    /** The last head that the index was brought to by this process. */
    get head() {
      return head;
    },

    /** The head, with the index brought to it and to every receipt seen. While a node follows, this asks nothing. */
    async current(): Promise<BlockHeader> {
      if (followedHead() === undefined) await roundEnded();
      return followedHead() ?? catchUp();
    },

    /** Follows the chain until `signal` says to stop. An endpoint that fails is asked again, ever more slowly. */
    async follow({ contracts, pollMs, onNews, signal }: Following): Promise<void> {
      const track = liveTrack(contracts, onNews);
      live.add(track);
      signal.addEventListener("abort", () => live.delete(track));

      for (let failures = 0, isFirst = true; !signal.aborted; ) {
        try {
          const reported = await chain.pin.poll();
          if (isFirst || isNew(reported)) await sync();
          if (failures > 0) log.info("The chain is followed again");
          [failures, isFirst] = [0, false];
          trustedUntil = Date.now() + pollMs + LATE_POLL_MS;
        } catch (error) {
          failures++;
          trustedUntil = 0;
          if (!signal.aborted) log.warn(describeFailure(error), "The chain cannot be followed");
        }
        await sleep(backoffMs(pollMs, failures, 30_000), undefined, { signal }).catch(() => {});
      }
      trustedUntil = 0;
    },

    /** Ends a catch-up at its next step. What it has read is kept. */
    async close(): Promise<void> {
      isClosed = true;
      await roundEnded();
    },
  };
}
