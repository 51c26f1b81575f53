import type { BlockHeader } from "../../core/chain/reader.ts";
import type { Cell } from "../cell.ts";
import { createPursuer, type Due, safetyBindings } from "./dues.ts";
import type { Watcher } from "./watcher.ts";

/** Something that code cannot decide, and that somebody must between two times. `event` is its kind in the journal. */
export type Deadline = {
  key: string;
  event: string;
  says: string;
  from: bigint;
  until: bigint;
  detail: Record<string, string>;
};

export type Duty = Due | Deadline;

/** A deadline is told when it is first seen, and again once this share of its time has gone. */
const URGENT_PERCENT = 80n;

/**
 * A watcher that turns cranks and warns of deadlines. `dutiesOf` reads the index alone, since it is asked at each turn.
 *
 * @example
 * dutyWatcher("rounds", async (cell, now) => [{ key: `settle:${id}`, capability: "issue_advance", input: { id } }]);
 */
export function dutyWatcher(
  name: string,
  dutiesOf: (cell: Cell, now: bigint) => Promise<Duty[]>,
  concerns?: Watcher["concerns"],
): Watcher {
  return {
    name,
    concerns,
    contracts: safetyBindings,

    start(watching) {
      const { cell } = watching;
      const { notice, pursue } = createPursuer(watching);
      const clock = chainClock();
      let told = new Set<string>();

      return async (tick) => {
        notice(tick);
        clock.set(tick.head);
        const duties = await dutiesOf(cell, tick.head.timestamp);

        const standing = new Set<string>();
        for (const { key, event, says, from, until, detail } of duties.filter((duty) => "until" in duty)) {
          const isUrgent = (clock.now() - from) * 100n > (until - from) * URGENT_PERCENT;
          const mark = `${key} ${isUrgent}`;
          standing.add(mark);
          if (told.has(mark)) continue;

          const warning = { ...detail, deadline: String(until), isUrgent };
          await cell.store.journal.append(event, warning);
          cell.log.warn(warning, says);
        }
        told = standing;
        await Promise.all(duties.filter((duty) => "capability" in duty).map(pursue));
      };
    },
  };
}

/** The chain's time. A window goes on closing while no block comes. */
export function chainClock() {
  let seen = { hash: "", timestamp: 0n, at: 0 };
  return {
    set({ hash, timestamp }: BlockHeader): void {
      if (hash !== seen.hash) seen = { hash, timestamp, at: Date.now() };
    },
    now: () => seen.timestamp + BigInt(Math.floor((Date.now() - seen.at) / 1000)),
  };
}
