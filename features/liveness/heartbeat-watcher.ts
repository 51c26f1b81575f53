import { min } from "../../core/amounts.ts";
import { readAnchor } from "../../core/standards/liveness/anchor.ts";
import type { Cell } from "../../node/cell.ts";
import { Refusal } from "../../node/gate.ts";
import { mentions, type Watcher } from "../../node/watchers/watcher.ts";
import { registriesOf } from "./heartbeat.ts";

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
async function halfwayOf({ world, address, log }: Cell): Promise<bigint | undefined> {
  const anchors = await Promise.all(registriesOf(world).map((registry) => readAnchor(registry, address)));
  const lost = anchors.find(({ binding }) => binding === null);
  if (lost) {
    log.warn({ state: lost.state }, "The cell has no live identity, so no heartbeat is sent");
    return undefined;
  }
  return anchors.map(({ lastSeen, livenessWindow }) => lastSeen + livenessWindow / 2n).reduce((a, b) => min(a, b));
}
