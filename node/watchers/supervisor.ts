import type { Log } from "viem";
import type { BlockHeader } from "../../core/chain/reader.ts";
import type { Claim } from "../../core/store/claims.ts";
import type { Caller } from "../caller.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { backoffMs, describeFailure } from "../failures.ts";
import type { News } from "../follower/live-track.ts";
import { logsOf } from "../follower/track.ts";
import { isConcerned } from "./concerns.ts";
import { paced } from "./pacing.ts";
import type { Watcher } from "./watcher.ts";

export const WATCHER: Caller = { id: "watcher", entrance: "watcher", level: "act", visibility: "operator" };

const IDLE_TURN_MS = 5000;
/** Bounds the harm of `concerns` that overlook something. */
const LONGEST_REST_MS = 300_000;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 300_000;
/** A watcher that falls further behind than this starts afresh instead. */
const MAX_WAITING_LOGS = 10_000;

/** Gives one watcher its turns, apart from all others, so that it can be slow or fail by itself. */
export function supervise(watcher: Watcher, catalog: Catalog, claim?: Claim) {
  const { cell } = catalog;
  const contracts = watcher.contracts?.(cell) ?? [];
  const caller = { ...WATCHER, watcher: watcher.name };
  const takeTurn = watcher.start({ cell, invoke: (name, input) => catalog.invoke(name, input, caller) }, claim?.lost);

  let latest: BlockHeader | undefined;
  let logs: Log[] = [];
  let isAfresh = true;
  let failures = 0;
  let failure: string | undefined;
  let running: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;
  let since = 0n;
  let restsUntil = 0;

  const isOver = () => isStopped || claim?.lost.aborted;

  function fail(error: unknown): undefined {
    const described = describeFailure(error);
    [failures, failure, isAfresh] = [failures + 1, described.reason, true];
    cell.log.warn({ watcher: watcher.name, ...described }, "A watcher failed");
  }

  async function turn(head: BlockHeader): Promise<void> {
    const tick = { head, logs, isAfresh };
    [logs, isAfresh, since, restsUntil] = [[], false, head.number, Date.now() + LONGEST_REST_MS];
    try {
      await (claim ? claim.guard(() => takeTurn(tick)) : takeTurn(tick));
      [failures, failure] = [0, undefined];
    } catch (error) {
      fail(error);
    }
  }

  /** Gives the head that it has dealt with, by a turn or by finding that none is needed. */
  async function attendTo(head: BlockHeader): Promise<BlockHeader> {
    const { concerns } = watcher;
    if (concerns && !isAfresh && logs.length === 0 && Date.now() < restsUntil && !watcher.neverRests?.(cell)) {
      const moment = { block: Number(head.number), now: Number(head.timestamp), since: Number(since) };
      if (!(await isConcerned(cell.store, concerns, moment).catch(fail))) {
        since = head.number;
        return head;
      }
    }

    async function turnIfStillDue(): Promise<void> {
      head = latest ?? head;
      if (!isOver()) await turn(head);
    }
    await (claim && cell.store.claims.isShared ? paced(turnIfStillDue) : turnIfStillDue());
    return head;
  }

  function begin(): void {
    if (running || isOver() || latest === undefined) return;

    clearTimeout(timer);
    running = attendTo(latest).then((head) => {
      running = undefined;
      if (isStopped) return;
      const restMs = latest === head ? IDLE_TURN_MS : 0;
      timer = setTimeout(begin, failures > 0 ? backoffMs(FIRST_RETRY_MS, failures - 1, LAST_RETRY_MS) : restMs);
    });
  }

  return {
    tell(news: News): void {
      if (news.head.hash === latest?.hash && !news.isReorganized) return;
      latest = news.head;
      logs = logs.concat(logsOf(contracts, news.logs));
      if (news.isReorganized || logs.length > MAX_WAITING_LOGS) [logs, isAfresh] = [[], true];
      if (failures === 0) begin();
    },

    /** Lets the present turn end, and tells how the last one went. */
    async stop(): Promise<{ name: string; ok: boolean; reason?: string }> {
      isStopped = true;
      clearTimeout(timer);
      await running;
      return { name: watcher.name, ok: failure === undefined, reason: failure };
    },
  };
}
