import { min } from "../../core/amounts.ts";
import type { Cell } from "../../node/cell.ts";
import { Refusal } from "../../node/gate.ts";
import { mentions, type Watcher } from "../../node/watchers/watcher.ts";
import { anchorsOf, halfwayThrough, registriesOf } from "./heartbeat.ts";

/** Sends a heartbeat once less than half of a liveness window remains. It reads the anchor only when that may be so. */
export const heartbeatWatcher: Watcher = {
  name: "heartbeat",
  contracts: ({ world }) => registriesOf(world).map(({ address }) => address),

  start({ cell, invoke }) {
    let nextLookAt = 0n;

    return async ({ head, logs, isAfresh }) => {
      const hasChanged = isAfresh || logs.some((log) => mentions(log, [cell.address]));
      if (!hasChanged && head.timestamp <= nextLookAt) return;

      const dueAfter = await halfwayOf(cell);
      if (dueAfter !== undefined && head.timestamp > dueAfter) {
        const answer = await invoke("aid_heartbeat", {});
        if (!answer.ok) throw new Refusal(answer.gate, answer.reason);
        cell.log.info("A heartbeat was sent");
      }
      const routineLookAt = head.timestamp + BigInt(cell.config.runtime.heartbeatEverySeconds);
      nextLookAt = min(routineLookAt, dueAfter ?? routineLookAt);
    };
  },
};

/** When the first of the cell's windows is half over. A cell that is retired or unbound has none. */
async function halfwayOf(cell: Cell): Promise<bigint | undefined> {
  const anchors = await anchorsOf(cell);
  const lost = anchors.find(({ binding }) => binding === null);
  if (lost) {
    cell.log.warn({ state: lost.state }, "The cell has no live identity, so no heartbeat is sent");
    return undefined;
  }
  return halfwayThrough(anchors);
}
