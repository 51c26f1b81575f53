import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import type { Callee } from "../../node/access/envelope.ts";
import { loadConfig } from "../../node/config-file.ts";
import { isLoopback } from "../../node/entrances/http/sites.ts";
import { address } from "../../node/fields.ts";
import { bookOf } from "../../node/home.ts";
import { accountOf } from "../../node/open.ts";
import { cellOption } from "../cell/options.ts";

const HEALTH_WAIT_MS = 15_000;

const health = z.object({ account: address, chainId: z.int().positive() });

/** A stranger's server could say that it is the signer's own cell, and then use the signature there. */
export const localUrl = z
  .url({ protocol: /^https?$/, error: "must begin with http:// or https://", abort: true })
  .refine(
    (url) => isLoopback(new URL(url).hostname),
    "must be on this machine. Name a cell elsewhere with --account and --chain-id",
  );

/** The cell that a signature is for, named in one of three ways. */
export async function calleeOf(named: Partial<Callee> & { cell?: string; url?: string }): Promise<Callee> {
  const { cell, url, account, chainId } = named;
  const ways = [cell, url, account ?? chainId].filter((way) => way !== undefined);
  if (ways.length > 1 || (account === undefined) !== (chainId === undefined)) {
    throw new FogaError("The cell to call must be named in one way.", {
      next: "Give --cell, or --url, or both --account and --chain-id.",
    });
  }

  if (account !== undefined && chainId !== undefined) return { account, chainId };
  return url === undefined ? fromFile(cell ?? cellOption.defaultValue) : fromHealth(url);
}

async function fromFile(path: string): Promise<Callee> {
  const config = await loadConfig(path);
  return { account: accountOf(path, config), chainId: (await bookOf(path, config)).chainId };
}

async function fromHealth(url: string): Promise<Callee> {
  const refuse = (why: string) =>
    new FogaError(`${new URL(url).host} ${why}.`, { next: "Check --url, or give --account and --chain-id." });

  const signal = AbortSignal.timeout(HEALTH_WAIT_MS);
  const response = await fetch(`${url.replace(/\/+$/, "")}/healthz`, { signal }).catch(() => {
    throw refuse("does not answer");
  });
  const { data } = health.safeParse(await response.json().catch(() => undefined));
  if (data === undefined) throw refuse(`answers /healthz with status ${response.status}, and not as a cell does`);
  return data;
}
