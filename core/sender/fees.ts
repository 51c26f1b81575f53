import type { Hex } from "viem";
import { max, min } from "../amounts.ts";
import type { Chain } from "../chain/chain.ts";

export type Fees = { maxFeePerGas: bigint; maxPriorityFeePerGas: bigint };

/** A tenth of a gwei. */
const DEFAULT_FLOOR = 100_000_000n;

/** The chain's present price, with room for the base fee to double. Quiet chains drop what pays their own quote. */
export async function quoteFees(chain: Chain, floor = DEFAULT_FLOOR): Promise<Fees> {
  const [head, tip] = await Promise.all([
    chain.request<{ baseFeePerGas: Hex }>("eth_getBlockByNumber", "latest", false),
    chain.request<Hex>("eth_maxPriorityFeePerGas"),
  ]);
  return { maxFeePerGas: max(2n * BigInt(head.baseFeePerGas) + BigInt(tip), floor), maxPriorityFeePerGas: BigInt(tip) };
}

export function clampFees(fees: Fees, cap: bigint): Fees {
  return { maxFeePerGas: min(fees.maxFeePerGas, cap), maxPriorityFeePerGas: min(fees.maxPriorityFeePerGas, cap) };
}

/** Both fees a third higher, since a pool takes a replacement only if both rise; and no lower than the quote. */
export function raiseFees(fees: Partial<Fees>, quote: Fees): Fees {
  const raise = (fee = 0n) => fee + fee / 3n + 1n;
  return {
    maxFeePerGas: max(raise(fees.maxFeePerGas), quote.maxFeePerGas),
    maxPriorityFeePerGas: max(raise(fees.maxPriorityFeePerGas), quote.maxPriorityFeePerGas),
  };
}
