import { setTimeout as sleep } from "node:timers/promises";
import { min } from "../../core/amounts.ts";
import type { BlockHeader } from "../../core/chain/reader.ts";
import type { Claim, Claims } from "../../core/store/claims.ts";
import type { Track } from "./track.ts";

const POLL_MS = 25;
const POLLS_A_LOOK = 40;
const STILL_LOOKS = 5;

/**
 * Waits until no other replica is writing the index. So whichever first learns of a block indexes it, the others find
 * that done, and there is no leader to replace. A holder that gets nowhere for five seconds is passed over, without a
 * claim: each step checks where its track stands, so two writers only waste work.
 */
export async function turnToIndex(
  claims: Claims,
  tracks: readonly Track[],
  head: BlockHeader,
  onReached: (block: bigint) => void,
): Promise<Claim | undefined> {
  let seen = "";
  for (let stillLooks = 0; stillLooks < STILL_LOOKS; ) {
    for (let polls = 0; polls < POLLS_A_LOOK; polls++) {
      const claim = await claims.take("index");
      if (claim) return claim;
      await sleep(POLL_MS);
    }

    const tips = await Promise.all(tracks.map(async (track) => (await track.trail(head)).at(-1)?.number ?? 0n));
    const reached = min(head.number, ...tips);
    if (reached === head.number) break;
    onReached(reached);
    stillLooks = String(tips) === seen ? stillLooks + 1 : 1;
    seen = String(tips);
  }
  return undefined;
}
