import { type Address, getAddress } from "viem";
import type { Actor } from "../chain/actor.ts";
import type { Call } from "../chain/call.ts";
import { FogaError } from "../errors.ts";
import type { Flow } from "./flow.ts";

/** One stage that sends a `deployment` from a bare key, and gives the new contract's address. */
export function* deploy(by: Actor, name: string, call: Call, later?: readonly string[]): Flow<Address> {
  const { receipts } = yield { by, calls: { [name]: call }, later };
  const address = receipts[0]?.contractAddress;
  if (!address) throw new FogaError(`The receipt of the deployment "${name}" names no contract.`);
  return getAddress(address);
}
