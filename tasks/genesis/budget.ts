import { type Hex, parseEther, parseGwei } from "viem";
import { sum } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { DEFAULT_FEE_FLOOR, quoteFees } from "../../core/sender/fees.ts";
import type { Role } from "./roles.ts";
import type { Step } from "./steps.ts";
import type { Terms } from "./terms.ts";

/**
 * The thousands of gas that each role needs in each step, at Osaka's prices and on the dearest kind of world: one with
 * a backing registry and another's escrow. A fixed gas limit counts for more than is used, since it must be covered.
 */
export const STEP_GAS: Record<Step, Partial<Record<Role, number>>> = {
  T0: { W: 10_000 },
  T1: {
    W: 800,
    "owner.A": 2000,
    "owner.B": 2000,
    "owner.C": 2000,
    "operator.A": 2200,
    "operator.B": 1600,
    "operator.C": 1600,
  },
  T2: { W: 50, "operator.A": 2400 },
  T3: { W: 50, "operator.A": 1100, "operator.B": 1200 },
  T4: { W: 6000, "owner.B": 100, "operator.A": 350, "operator.B": 2300, "operator.C": 350 },
  T5: { W: 2600, "operator.A": 150, "operator.B": 1700, "operator.C": 150, J1: 150, J2: 100 },
  T6: { W: 800, "owner.A": 150, "owner.C": 150, "operator.A": 800, "operator.C": 1700, J1: 100, J2: 100 },
  T7: { W: 150, G: 200, "owner.A": 550, "operator.A": 2500, "operator.B": 850, "operator.C": 100 },
  T8: { W: 50, E: 1900 },
  T9: { W: 100, "owner.A": 2300, "operator.A": 1700 },
};

/** The ether that a role gives away in these steps: the cells' capital, and the rewards of W's two tenders. */
export function giftsOf(role: Role, steps: readonly Step[], { capital, successorCapital }: Terms): bigint {
  const gifts: Partial<Record<Step, Partial<Record<Role, bigint>>>> = {
    T1: { W: 3n * capital },
    T4: { W: parseEther("0.002") },
    T5: { W: parseEther("0.001") },
    T9: { "owner.A": successorCapital },
  };
  return sum(steps.map((step) => gifts[step]?.[role] ?? 0n));
}

/** Creation code that leaves 2,600 bytes on chain. Keeping bytes is most of the story's gas, and differs most by chain. */
const YARDSTICK = { data: "0x610a286000f3", gasAtOsaka: 573_400n };

/** What a chain asks at present. */
export type Tariff = Awaited<ReturnType<typeof tariffOf>>;

export async function tariffOf(chain: Chain, feeFloor: bigint) {
  const [{ maxFeePerGas: price }, estimate] = await Promise.all([
    quoteFees(chain, feeFloor),
    chain.request<Hex>("eth_estimateGas", { data: YARDSTICK.data }, "latest"),
  ]);
  return {
    price,
    setBy: price > feeFloor ? "quote" : "floor",
    /** How many times Osaka's gas this chain takes. */
    gasFactor: Math.max(1, Math.round(Number((BigInt(estimate) * 100n) / YARDSTICK.gasAtOsaka) / 10) / 10),
  };
}

/** The wei that pay for this much of the chain's gas, with a margin of one half. */
export const costOf = (gas: bigint, { price }: Tariff) => (gas * price * 3n) / 2n;

/** What a role should hold for gas, to get through these steps. */
export function floorOf(role: Role, steps: readonly Step[], tariff: Tariff): bigint {
  const thousands = steps.reduce((total, step) => total + (STEP_GAS[step][role] ?? 0), 0);
  return costOf(BigInt(Math.round(thousands * 1000 * tariff.gasFactor)), tariff);
}

/** The least that the genesis offers, and budgets, for a unit of gas. */
export function feeFloorIn(env: Record<string, string | undefined> = process.env): bigint {
  const gwei = env.FOGA_FEE_FLOOR_GWEI?.trim();
  if (!gwei) return DEFAULT_FEE_FLOOR;
  if (/^\d{0,4}\.?\d{1,9}$/.test(gwei) && Number(gwei) <= 1000) return parseGwei(gwei);
  throw new FogaError(`FOGA_FEE_FLOOR_GWEI cannot be "${gwei}".`, { next: "Give gwei up to 1000, such as 0.1." });
}
