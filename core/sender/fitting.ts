import type { Address } from "viem";
import type { Call } from "../chain/call.ts";
import { isOutOfGas, Revert } from "../chain/revert.ts";
import { gasLimitOf } from "./dispatch.ts";
import { TooLarge } from "./errors.ts";
import type { Sending, Write } from "./write.ts";

/**
 * A divisible batch with its gas limit, or `TooLarge`. That verdict is stored: once a part is out, the whole might fit
 * a later state, and must still never be sent.
 */
export async function fitted({ chain, store }: Sending, from: Address, keys: Write["keys"], call: Call): Promise<Call> {
  const verdict = `too large ${keys.join(" ")}`;
  if (await store.facts.get<boolean>(verdict)) throw new TooLarge(keys);
  if (await store.operations.find(keys[0])) return call;

  try {
    return { ...call, gas: await gasLimitOf(chain, from, call) };
  } catch (error) {
    if (!(error instanceof Revert)) throw error;
    // Any other refusal is met again, and recorded, when the batch is sent.
    if (!isOutOfGas(error)) return call;
  }
  await store.facts.set(verdict, true);
  await store.journal.append("divided", { keys });
  throw new TooLarge(keys);
}
