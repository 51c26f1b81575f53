import type { Address } from "viem";
import { type Actor, keysOf, type Signer } from "../chain/actor.ts";
import { landedFrom } from "../chain/call.ts";
import { throughAccount } from "./batch.ts";

/**
 * A cell, driven by its operator's key or its owner's. Each stage is one transaction, which succeeds or fails whole.
 *
 * @example
 * await cellActor(operator, account).send("renew", { heartbeat: world.liveness.registry.call("heartbeat") });
 */
export function cellActor(signer: Signer, account: Address): Actor {
  return {
    address: account,
    send: async (scope, calls) => landedFrom([await signer.send(keysOf(scope, calls), throughAccount(account, calls))]),
    simulate: async (calls) => signer.simulate(throughAccount(account, calls)),
  };
}
