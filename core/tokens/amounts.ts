import { formatUnits, parseUnits } from "viem";
import { FogaError } from "../errors.ts";

/** What amounts are counted in. The name is one that we or the cell's file gave, and never the token's own. */
export type Unit = { name: string; decimals: number };

export const inUnits = (amount: bigint, { name, decimals }: Unit) => `${formatUnits(amount, decimals)} ${name}`;

/** A decimal number of whole units, such as `2.5`, in the smallest ones. It is never rounded. */
export function toSmallest(decimal: string, { name, decimals }: Unit): bigint {
  const [, fraction = ""] = decimal.split(".");
  if (fraction.replace(/0+$/, "").length <= decimals) return parseUnits(decimal, decimals);
  throw new FogaError(`${decimal} ${name} cannot be paid, since ${name} has ${decimals} decimals.`);
}
