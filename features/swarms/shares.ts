import { type Address, getAddress, type Hex } from "viem";
import { z } from "zod";
import { sum } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import type { SwarmPack } from "../../core/standards/swarms/pack.ts";
import { address } from "../../node/fields.ts";

export const MAX_MEMBERS = 32;
export const MAX_TERMS = 2000;

export const weight = z.int().min(1).max(1_000_000);

export type Share = { account: Address; weight: number };

const RULE = "Each account gets its weight's part of the reward, rounded down. The lowest address gets the remainder.";
const weights = z.record(z.string().regex(/^0x[0-9a-f]{40}$/), weight);

export const sharesField = z.array(z.strictObject({ account: address, weight: weight.default(1) })).max(MAX_MEMBERS);

/** The part of a pack that binds its members: who gets what, and their terms in words. */
export function commitmentOf(shares: readonly Share[], terms: string): SwarmPack["commitment"] {
  const named = Object.fromEntries(shares.map((share) => [share.account.toLowerCase(), share.weight]));
  if (Object.keys(named).length < shares.length) throw new FogaError("An account is named twice among the members.");
  return { allocation: [{ phase: "execution", rule: "other", description: RULE, params: { weights: named } }], terms };
}

/** By address. Null for a pack that divides the reward in some other way. */
export function sharesIn({ commitment }: SwarmPack): Share[] | null {
  const named = Object.entries(weights.safeParse(commitment?.allocation?.[0]?.params?.weights).data ?? {});
  if (named.length === 0 || named.length > MAX_MEMBERS) return null;
  return named
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([account, weight]) => ({ account: getAddress(account), weight }));
}

/** A swarm's account passes on a token's answer unread. Some tokens answer nothing, and some fail by answering false. */
export const isPaid = (answer: Hex | null) => answer !== null && (answer === "0x" || BigInt(answer) !== 0n);

/** Divides an amount to the last unit. */
export function divide(total: bigint, shares: readonly Share[]): { account: Address; amount: bigint }[] {
  const whole = sum(shares.map((share) => BigInt(share.weight)));
  const partOf = (share: Share) => (total * BigInt(share.weight)) / whole;
  const remainder = total - sum(shares.map(partOf));
  return shares.map((share, index) => ({ account: share.account, amount: partOf(share) + (index ? 0n : remainder) }));
}

export const shareOf = (account: Address, total: bigint, shares: readonly Share[]) =>
  divide(total, shares).find((part) => part.account === account)?.amount ?? 0n;
