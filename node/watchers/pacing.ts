import { takingTurns } from "../../core/turns.ts";

const AT_ONCE = 4;
const LONG_TURN_MS = 500;

const inTurn = takingTurns(AT_ONCE);

/**
 * A block wakes every watcher of every cell. If all asked the database at once, each statement of a caller's would wait
 * behind theirs, so a process takes a few turns at a time. One that goes on long is waiting for the chain, and makes way.
 */
export async function paced(turn: () => Promise<void>): Promise<void> {
  let running: Promise<void> | undefined;
  await inTurn(
    () =>
      new Promise<void>((makeWay) => {
        const timer = setTimeout(makeWay, LONG_TURN_MS);
        running = turn().finally(() => {
          clearTimeout(timer);
          makeWay();
        });
      }),
  );
  return running;
}
