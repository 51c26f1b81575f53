import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { MINUTE_MS } from "../../../core/time.ts";
import { accessTables } from "../../access/tables.ts";
import type { Cell } from "../../cell.ts";
import { createBuckets } from "./rate.ts";

const REST_MS = 100;
/** Bounds the memory, and the statement, when the store is slow. */
const MOST_CLIENTS = 5000;

/**
 * Buckets that a cell's replicas draw on together. No request waits for the store: each replica answers from its own
 * copy, and reports what it let through ten times a second at most. What the others let through meanwhile becomes the
 * client's debt. A refusal draws nothing, so a flood never reaches the store.
 */
export function sharedBuckets({ store, log }: Pick<Cell, "store" | "log">, kind: string, perMinute: number) {
  const own = createBuckets(perMinute);
  if (!store.claims.isShared) return own;

  const db = accessTables(store);
  const cell = store.name;
  let unreported = new Map<string, number>();
  let isReporting = false;
  let sweptAt = 0;

  async function report(drawnMs: Map<string, number>): Promise<void> {
    const now = Date.now();
    // In one order, so that two replicas' statements cannot deadlock.
    const rows = [...drawnMs.keys()].sort().map((client) => {
      return { cell, kind, client, full_at: now + Math.ceil(drawnMs.get(client) ?? 0) };
    });
    const full_at = sql<number>`excluded.full_at + greatest(0, rate_buckets.full_at - ${now})`;
    const common = await db
      .insertInto("rate_buckets")
      .values(rows)
      .onConflict((conflict) => conflict.columns(["cell", "kind", "client"]).doUpdateSet({ full_at }))
      .returning(["client", "full_at"])
      .execute();
    for (const { client, full_at } of common) own.drain(client, full_at - Date.now() + (unreported.get(client) ?? 0));

    if (now - sweptAt < MINUTE_MS) return;
    sweptAt = now;
    await db.deleteFrom("rate_buckets").where("cell", "=", cell).where("full_at", "<", now).execute();
  }

  async function keepReporting(): Promise<void> {
    for (isReporting = true; unreported.size > 0; await sleep(REST_MS, undefined, { ref: false })) {
      const drawnMs = unreported;
      unreported = new Map();
      await report(drawnMs).catch(({ message: reason }) => log.debug({ reason }, "Rates are counted here alone"));
    }
    isReporting = false;
  }

  function draw(client: string, tokens: number): void {
    if (tokens === 0 || unreported.size >= MOST_CLIENTS) return;
    unreported.set(client, (unreported.get(client) ?? 0) + (tokens * MINUTE_MS) / perMinute);
    if (!isReporting) void keepReporting();
  }

  return {
    charge(client: string, tokens: number): void {
      own.charge(client, tokens);
      draw(client, tokens);
    },

    take(client: string): number {
      const wait = own.take(client);
      if (wait === 0) draw(client, 1);
      return wait;
    },
  };
}
