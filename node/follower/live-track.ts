import type { Address, Log } from "viem";
import type { BlockHeader } from "../../core/chain/reader.ts";
import type { Track, Trail } from "./track.ts";

/** What a round of following found. */
export type News = { head: BlockHeader; logs: readonly Log[]; isReorganized: boolean };

export type LiveTrack = ReturnType<typeof liveTrack>;

/**
 * A running node's own way through the chain, from the head at which it started. It is kept in memory, so the node
 * hears of every log and reorganization even when another process was the one to put them in the index.
 */
export function liveTrack(contracts: Address[], tell: (news: News) => void) {
  let trail: Trail = [];
  let logs: Log[] = [];
  let isReorganized = false;

  const track: Track = {
    contracts,
    firstBlock: async () => 0n,

    async trail(head) {
      if (trail.length === 0) trail = [head];
      return trail;
    },

    async take(step) {
      trail = step.trail;
      logs = step.logs ? logs.concat(step.logs) : [];
      isReorganized ||= step.logs === undefined;
      return true;
    },
  };

  return {
    ...track,

    report(head: BlockHeader) {
      tell({ head, logs, isReorganized });
      logs = [];
      isReorganized = false;
    },
  };
}
