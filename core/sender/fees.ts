import type { Hex } from "viem";
import { max, min } from "../amounts.ts";
import type { Chain } from "../chain/chain.ts";

export type Fees = { maxFeePerGas: bigint; maxPriorityFeePerGas: bigint };

/** A tenth of a gwei. */
export const DEFAULT_FEE_FLOOR = 100_000_000n;

/** The chain's present price, with room for the base fee to double. Quiet chains drop what pays their own quote. */
export async function quoteFees(chain: Chain, floor = DEFAULT_FEE_FLOOR): Promise<Fees> {
  const [head, tip] = await Promise.all([
    chain.request<{ baseFeePerGas: Hex }>("eth_getBlockByNumber", "latest", false),
    chain.request<Hex>("eth_maxPriorityFeePerGas"),
  ]);
  return { maxFeePerGas: max(2n * BigInt(head.baseFeePerGas) + BigInt(tip), floor), maxPriorityFeePerGas: BigInt(tip) };
}

export function clampFees(fees: Fees, cap: bigint): Fees {
  return { maxFeePerGas: min(fees.maxFeePerGas, cap), maxPriorityFeePerGas: min(fees.maxPriorityFeePerGas, cap) };
}

/**
 * Both fees a third higher, since a pool takes a replacement only if both rise. They follow a higher quote as far as
 * double, so that neither a spike nor an endpoint's word can make a write cost many times what was reserved for it.
 */
export function raiseFees({ maxFeePerGas = 0n, maxPriorityFeePerGas = 0n }: Partial<Fees>, quote: Fees): Fees {
  const raise = (fee: bigint, quoted: bigint) => max(fee + fee / 3n + 1n, min(quoted, 2n * fee));
  return {
    maxFeePerGas: raise(maxFeePerGas, quote.maxFeePerGas),
    maxPriorityFeePerGas: raise(maxPriorityFeePerGas, quote.maxPriorityFeePerGas),
  };
}
