import { setTimeout as sleep } from "node:timers/promises";
import type { Handler } from "hono";
import { VERSION } from "../../../core/version.ts";
import type { Cell } from "../../cell.ts";
import type { Env } from "./exchange.ts";

/** Asks for the chain's head, and gives undefined after `waitMs`. */
export function headProbe(chain: Cell["chain"], waitMs: number) {
  // Probes that overlap share one question, so that they do not pile up on an endpoint in trouble.
  let asking: Promise<bigint | undefined> | undefined;
  return () => {
    asking ??= Promise.race([chain.pin.poll(), sleep(waitMs, undefined, { ref: false })])
      .catch(() => undefined)
      .finally(() => {
        asking = undefined;
      });
    return asking;
  };
}

/** Says who the cell is, and whether its chain answers within `waitMs`. */
export function health({ config, address, book, chain }: Cell, waitMs: number): Handler<Env> {
  const facts = { cell: config.name, account: address, worldId: book.worldId, chainId: chain.id, version: VERSION };
  const head = headProbe(chain, waitMs);

  return async (exchange) => {
    const block = await head();
    if (block !== undefined) return exchange.json({ ok: true, ...facts, block: Number(block) });
    return exchange.json({ ok: false, ...facts, block: null, reason: "The chain does not answer." }, 503);
  };
}
