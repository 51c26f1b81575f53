import type { Cell } from "../../node/cell.ts";
import { backoffMs } from "../../node/failures.ts";
import { createPursuer, safetyBindings } from "../../node/watchers/dues.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import { balanceOf, isWanted, wantedCalls } from "./balance.ts";
import { callRows, callsOf, findCall, heldUntil, lastEnding, listCalls } from "./calls.ts";
import { findOrder, type Order, ordersToServe, rowsToServe } from "./orders.ts";
import { collect } from "./provider.ts";

const FIRST_ASK_MS = 500;
const LAST_ASK_MS = 60_000;

/** Runs the skill for each order that the cell has taken, and delivers it. */
export const servingWatcher: Watcher = {
  name: "serving",
  contracts: safetyBindings,
  concerns: ({ db, cell, now }) => [rowsToServe({ db, name: cell }, now)],

  start(watching) {
    const { cell } = watching;
    const { notice, pursue } = createPursuer(watching);

    async function serve({ callId, requestHash }: Order): Promise<void> {
      const call = await findCall(cell.store.db, callId);
      if (call?.state !== "Open") return;

      const due = (capability: string) => {
        const key = `${capability}:${callId}:${requestHash.slice(2, 10)}`;
        return pursue({ key, capability, input: { callId: String(callId) } });
      };
      const isAnswered = async () => (await findOrder(cell, call))?.answerHash !== undefined;
      if (!(await isAnswered())) await due("service_run");
      if (await isAnswered()) await due("service_deliver");
    }

    return async (tick) => {
      notice(tick);
      await Promise.all((await ordersToServe(cell, tick.head.timestamp)).map(serve));
    };
  },
};

/** Asks providers for the answers that the cell waits for or has been charged for, ever more seldom. */
export const collectingWatcher: Watcher = {
  name: "collecting",
  concerns: (asked) => [callRows(asked, "client", ["Open", "Held"])],

  start({ cell }) {
    let asked = new Map<string, { times: number; nextAt: number }>();

    return async ({ head: { timestamp: now } }) => {
      const [earlier, asking] = [asked, [] as Promise<unknown>[]];
      asked = new Map();
      for (const call of await callsOf(cell, "client", "Open", "Held")) {
        const order = await findOrder(cell, call);
        if (order === undefined || order.answerHash) continue;
        if (call.deliveredAt > 0n ? now > heldUntil(call) : !isWanted(call, order, now)) continue;

        // A delivery starts the asking afresh.
        const key = `${call.callId}:${call.deliveredAt}`;
        const { times = 0, nextAt = 0 } = earlier.get(key) ?? {};
        const isTime = Date.now() >= nextAt;
        const next = { times: times + 1, nextAt: Date.now() + backoffMs(FIRST_ASK_MS, times, LAST_ASK_MS) };
        asked.set(key, isTime ? next : { times, nextAt });
        if (isTime) asking.push(collect(cell, call, order, now));
      }
      await Promise.all(asking);
    };
  },
};

/** It differs whenever some of the cell's balance may have come free. Undefined for a cell that has had none. */
async function markOf(cell: Cell, now: bigint): Promise<string | undefined> {
  const [newest] = await listCalls(cell, "client", { limit: 1 });
  const endings = [await lastEnding(cell, "client"), await lastEnding(cell, "provider")];
  if (newest === undefined && !endings.some(Boolean)) return undefined;
  return [newest?.callId, ...endings, ...(await wantedCalls(cell, now)).map(({ callId }) => callId)].join();
}

/** Takes whatever is free out of the escrow. That has no event for a balance, so it is asked only after a change. */
export const withdrawingWatcher: Watcher = {
  name: "withdrawing",
  contracts: safetyBindings,
  concerns: (asked) => [callRows(asked, "client"), callRows(asked, "provider")],

  start(watching) {
    const { cell } = watching;
    const { notice, pursue } = createPursuer(watching);
    let clearedAt: string | undefined;
    let open: { mark: string; key: string } | undefined;

    return async (tick) => {
      notice(tick);
      const mark = await markOf(cell, tick.head.timestamp);
      if (mark === undefined || (mark === clearedAt && !tick.isAfresh)) return;

      const { balance, reserved } = await balanceOf(cell);
      if (open?.mark !== mark) open = { mark, key: `service_withdraw:${tick.head.number}:${balance - reserved}` };
      const isClear =
        balance <= reserved || (await pursue({ key: open.key, capability: "service_withdraw", input: {} }));
      if (isClear) [clearedAt, open] = [mark, undefined];
    };
  },
};
