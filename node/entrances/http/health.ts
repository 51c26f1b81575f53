import { setTimeout as sleep } from "node:timers/promises";
import type { Handler } from "hono";
import { VERSION } from "../../../core/version.ts";
import type { Cell } from "../../cell.ts";
import type { Env } from "./exchange.ts";

/** Says who the cell is, and whether its chain answers within `waitMs`. */
export function health({ config, address, book, chain }: Cell, waitMs: number): Handler<Env> {
  const facts = { cell: config.name, account: address, worldId: book.worldId, chainId: chain.id, version: VERSION };

  // Probes that overlap share one question, so that they do not pile up on an endpoint in trouble.
  let asking: Promise<bigint | undefined> | undefined;
  const head = () => {
    asking ??= Promise.race([chain.pin.poll(), sleep(waitMs, undefined, { ref: false })])
      .catch(() => undefined)
      .finally(() => {
        asking = undefined;
      });
    return asking;
  };

  return async (exchange) => {
    const block = await head();
    if (block !== undefined) return exchange.json({ ok: true, ...facts, block: Number(block) });
    return exchange.json({ ok: false, ...facts, block: null, reason: "The chain does not answer." }, 503);
  };
}
