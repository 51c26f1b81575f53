import type { Address } from "viem";
import { type Actor, keysOf, type Signer } from "../chain/actor.ts";
import { type Calls, type Landed, landedFrom } from "../chain/call.ts";
import { isOutOfGas } from "../chain/revert.ts";
import { TooLarge } from "../sender/errors.ts";
import { throughAccount } from "./batch.ts";

/**
 * A cell, driven by its operator's key or its owner's. Each stage is one transaction, which succeeds or fails whole.
 * Only a stage that has a `seam` and is too large for the chain goes in several, one after the other.
 *
 * @example
 * await cellActor(operator, account).send("renew", { heartbeat: world.liveness.registry.call("heartbeat") });
 */
export function cellActor(signer: Signer, account: Address): Actor {
  async function send(scope: string, calls: Calls): Promise<Landed> {
    const halves = halvesOf(calls);
    const batch = throughAccount(account, calls);
    try {
      return landedFrom([await signer.send(keysOf(scope, calls), halves ? { ...batch, isDivisible: true } : batch)]);
    } catch (error) {
      if (!(halves && error instanceof TooLarge)) throw error;
      const first = await send(scope, halves[0]);
      const second = await send(scope, halves[1]);
      return landedFrom([...first.receipts, ...second.receipts]);
    }
  }

  /** Of a stage that must be divided only the first part can be tried, since the rest builds on it. */
  async function simulate(calls: Calls): Promise<void> {
    const halves = halvesOf(calls);
    await signer
      .simulate(throughAccount(account, calls))
      .catch((error) => (halves && isOutOfGas(error) ? simulate(halves[0]) : Promise.reject(error)));
  }

  return { address: account, send, simulate };
}

/** The calls, cut at their middle seam, if they have one. */
function halvesOf(calls: Calls): [Calls, Calls] | undefined {
  const entries = Object.entries(calls);
  const seams = entries.flatMap(([, { isSeam }], index) => (isSeam && index > 0 ? index : []));
  const cut = seams[Math.floor(seams.length / 2)];
  if (cut === undefined) return undefined;
  return [Object.fromEntries(entries.slice(0, cut)), Object.fromEntries(entries.slice(cut))];
}
