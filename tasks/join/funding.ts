import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "viem";
import { inEther } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { EndpointError } from "../../core/chain/endpoints.ts";
import { FogaError } from "../../core/errors.ts";
import { chainWithId } from "../../core/net/chains.ts";
import { columns, type Terminal } from "../terminal.ts";

type Patience = { everyMs: number; forMs: number };

export const PATIENCE: Patience = { everyMs: 15_000, forMs: 3_600_000 };
export const NO_PATIENCE: Patience = { everyMs: 0, forMs: 0 };

type Request = { address: Address; needed: bigint };

/** Returns once the address holds enough. Until then it says what to send, and where to get it. */
export async function awaitFunds(terminal: Terminal, chain: Chain, request: Request, patience: Patience) {
  const { address, needed } = request;
  const balance = () => chain.pin.poll().then(() => chain.reader.balance(address));
  let held = await balance();
  if (held >= needed) return;

  printRequest(terminal, chain.id, request, held);
  if (patience.forMs > 0) terminal.line("Waiting for it. You can also stop now, and run the same command later.");

  for (const deadline = Date.now() + patience.forMs; held < needed; ) {
    if (Date.now() >= deadline) {
      throw new FogaError(`The owner holds ${inEther(held)}, and needs ${inEther(needed)}.`, {
        next: `Send ${inEther(needed - held)} to ${address}, then run the same command again.`,
      });
    }
    await sleep(patience.everyMs);
    const before = held;
    held = await balance().catch((error) => (error instanceof EndpointError ? before : Promise.reject(error)));
    if (held !== before) terminal.line(`The owner now holds ${inEther(held)}.`);
  }
}

function printRequest(terminal: Terminal, chainId: number, { address, needed }: Request, held: bigint): void {
  const known = chainWithId(chainId);
  const rows = [
    ["Send", `${inEther(needed - held)} or more, on ${known?.name ?? `chain ${chainId}`}`],
    ["To", address],
    ...(known?.faucets ?? []).map((url) => ["Faucet", url]),
    ...(known ? [["Explorer", `${known.explorer}/address/${address}`]] : []),
  ];
  terminal.line(["The cell's owner needs ether.", "bold"]);
  for (const line of columns(rows)) terminal.line("  ", line);
}
