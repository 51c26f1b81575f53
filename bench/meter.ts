import { AsyncLocalStorage } from "node:async_hooks";
import { StatementSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import type { Endpoint } from "../core/chain/endpoints.ts";
import type { Cell } from "../node/cell.ts";
import { ratioOf } from "./rows.ts";

const QUIET_MS = 200;

export type Meter = ReturnType<typeof createMeter>;

/** Counts this process's SQLite statements, and the requests that go through its `endpoint`, head polls aside. */
export function createMeter(real: Endpoint) {
  const aside = new AsyncLocalStorage<true>();
  let counts = { requests: 0, statements: 0 };

  const { all, run } = StatementSync.prototype;
  const counted = (execute: (...values: never[]) => unknown) =>
    function (this: StatementSync, ...values: never[]) {
      if (!aside.getStore()) counts.statements++;
      return execute.apply(this, values);
    };
  Object.assign(StatementSync.prototype, { all: counted(all), run: counted(run) });

  const endpoint: Endpoint = {
    name: real.name,
    request(request) {
      if (request.method !== "eth_blockNumber") counts.requests++;
      return real.request(request);
    },
  };

  return {
    endpoint,
    aside: <T>(work: () => Promise<T>) => aside.run(true, work),
    stop: () => void Object.assign(StatementSync.prototype, { all, run }),

    /** Waits until the cell has followed the chain to its head, and nothing more is being counted. */
    async settle({ follower, chain }: Cell): Promise<void> {
      const head = await chain.pin.poll();
      while (follower.head?.number !== head) await sleep(QUIET_MS / 4);
      for (let seen = ""; seen !== JSON.stringify(counts); await sleep(QUIET_MS)) seen = JSON.stringify(counts);
    },

    /** The counts since the last time, for each of so many units of work. */
    take(units: number) {
      const { requests, statements } = counts;
      counts = { requests: 0, statements: 0 };
      return { requests: ratioOf(requests, units), statements: ratioOf(statements, units) };
    },
  };
}
