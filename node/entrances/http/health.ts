import { setTimeout as sleep } from "node:timers/promises";
import type { Handler } from "hono";
import { VERSION } from "../../../core/version.ts";
import type { Cell } from "../../cell.ts";
import type { Env } from "./exchange.ts";

/** Asks, and gives undefined on a failure or after `waitMs`. */
function probeOf<T>(ask: () => Promise<T>, waitMs: number) {
  // Probes that overlap share one question, so that they do not pile up on a server in trouble.
  let asking: Promise<T | undefined> | undefined;
  return () => {
    asking ??= Promise.race([ask(), sleep(waitMs, undefined, { ref: false })])
      .catch(() => undefined)
      .finally(() => {
        asking = undefined;
      });
    return asking;
  };
}

/** A chain that was started afresh has a head too, so its first block is asked for as well. */
export const headProbe = (chain: Cell["chain"], waitMs: number) =>
  probeOf(() => Promise.all([chain.pin.poll(), chain.firstBlockHash()]).then(([head]) => head), waitMs);

export const storeProbe = ({ db }: Cell["store"], waitMs: number) =>
  probeOf(() => db.selectFrom("origin").select("name").limit(1).execute(), waitMs);

/** Says who the cell is, and whether its chain and its store answer within `waitMs`. */
export function health({ config, address, book, chain, store }: Cell, waitMs: number): Handler<Env> {
  const facts = { cell: config.name, account: address, worldId: book.worldId, chainId: chain.id, version: VERSION };
  const [head, stored] = [headProbe(chain, waitMs), storeProbe(store, waitMs)];

  return async (exchange) => {
    const [block, rows] = await Promise.all([head(), stored()]);
    if (block !== undefined && rows) return exchange.json({ ok: true, ...facts, block: Number(block) });
    const reason = block === undefined ? "The cell's chain does not answer." : "The store does not answer.";
    return exchange.json({ ok: false, ...facts, block: null, reason }, 503);
  };
}
