import type { Address } from "viem";
import { FogaError } from "../errors.ts";
import { type Call, type Calls, type Landed, landedFrom, resolveLinks } from "./call.ts";

/** Someone who acts on chain: a bare key, or a cell account driven by one. */
export interface Actor {
  /** The address that the called contracts see. */
  readonly address: Address;
  /** Does the calls in order, once. Each is recorded under the key `<scope>.<its name>`. */
  send(scope: string, calls: Calls): Promise<Landed>;
  /** Tries the calls without sending them, and raises the `Revert` that they would meet. */
  simulate(calls: Calls): Promise<void>;
}

/** A key that signs transactions. */
export interface Signer {
  readonly address: Address;
  /** Sends one transaction, once. It answers to each of the keys; the first is its own. */
  send(keys: readonly string[], call: Call): Promise<Landed["receipts"][number]>;
  simulate(call: Call): Promise<void>;
}

/** A job's scope ends in its own separator. */
const keyOf = (scope: string, name: string) => (scope.endsWith(":") ? scope + name : `${scope}.${name}`);

export const keysOf = (scope: string, calls: Calls) => Object.keys(calls).map((name) => keyOf(scope, name));

/** A key acting in its own name. It has no batches, so each call is a transaction. */
export function bareActor(signer: Signer): Actor {
  return {
    address: signer.address,

    async send(scope, calls) {
      const landed = new Map<Call, Landed>();
      const landedOf = (call: Call) => {
        const found = landed.get(call);
        if (found === undefined)
          throw new FogaError(`A call in ${scope} needs the result of one that is not before it.`);
        return found;
      };
      for (const [name, call] of Object.entries(calls)) {
        landed.set(call, landedFrom([await signer.send([keyOf(scope, name)], resolveLinks(call, landedOf))]));
      }
      return landedFrom([...landed.values()].flatMap(({ receipts }) => receipts));
    },

    /** Later calls depend on a state that does not exist yet, so only the first can be tried. */
    async simulate(calls) {
      const [first] = Object.values(calls);
      if (first !== undefined) await signer.simulate(first);
    },
  };
}
