/** The standard's four methods. Amounts, rates and probabilities have 18 decimals, and division truncates. */
import { max, min, sum } from "../../amounts.ts";
import { FogaError } from "../../errors.ts";
import type { ClaimGroup, Claims } from "./claims.ts";

const ONE = 10n ** 18n;

/** Nine claims can be merged in 21,147 ways, and each further one multiplies that by five or more. */
const MAX_UNRESOLVED_CLAIMS = 9;

type Equity =
  | { kind: "monetary"; value: bigint }
  | { kind: "interval"; low: bigint; high: bigint }
  | { kind: "insufficient-evidence"; reason: string };

/** What passed through the ports in a window. It is a flow, and never the unit's value. */
export const realizedNetCashFlow = (inflows: readonly bigint[], outflows: readonly bigint[]) =>
  sum(inflows) - sum(outflows);

/** The cash flows fall at the end of periods 1 to n, and the terminal value with the last. */
export function finiteHorizonDcf(cashFlows: readonly bigint[], rate: bigint, terminalValue: bigint): bigint {
  const flows = cashFlows.map((flow, index) => discounted(flow, rate, index + 1));
  return sum(flows) + discounted(terminalValue, rate, cashFlows.length);
}

export function conditionalPayoff(
  scenarios: readonly { probability: bigint; payoff: bigint }[],
  rate: bigint,
  periods: number,
): bigint {
  const probabilities = scenarios.map(({ probability }) => probability);
  if (sum(probabilities) !== ONE || probabilities.some((probability) => probability < 0n)) {
    throw new FogaError("The scenarios' probabilities must add up to 1, and none may be negative.");
  }
  return discounted(sum(scenarios.map(({ probability, payoff }) => (probability * payoff) / ONE)), rate, periods);
}

/**
 * Assets less liabilities, each claim once. `amounts` gives each position at the unit's share, negative where owed.
 * Where two positions may be one claim, the result is the range over every way of merging them.
 */
export function netEquity({ groups, unresolved, contradictory }: Claims, amounts: ReadonlyMap<string, bigint>): Equity {
  const amountsOf = (group: ClaimGroup) => group.flatMap((id) => amounts.get(id) ?? []);
  const isOneSided = (claim: readonly bigint[]) => claim.every((n) => n >= 0n) || claim.every((n) => n <= 0n);
  const open = new Set(unresolved.flat());

  if (groups.some((group) => amountsOf(group).length === 0)) return insufficient("A claim has no amount.");
  if (contradictory.length > 0) return insufficient("Two positions are declared both one claim and distinct.");
  if (!groups.map(amountsOf).every(isOneSided)) return insufficient("One claim is both held and owed.");
  if (open.size > MAX_UNRESOLVED_CLAIMS) return insufficient(`${open.size} claims are unresolved: too many to merge.`);

  const mayMerge = (one: ClaimGroup, other: ClaimGroup) =>
    unresolved.some((pair) => pair.includes(one) && pair.includes(other)) && isOneSided(amountsOf([...one, ...other]));
  const settled = groups.filter((group) => !open.has(group)).map(amountsOf);
  const readings = mergings([...open], mayMerge).map((claims) => claims.map((merged) => amountsOf(merged.flat())));

  // The references to one claim may differ in amount: the least counts towards `low`, the greatest towards `high`.
  const bound = (pick: typeof least) => sum(settled.map(pick)) + pick(readings.map((claims) => sum(claims.map(pick))));
  const [low, high] = [bound(least), bound(greatest)];
  return open.size === 0 && low === high ? { kind: "monetary", value: low } : { kind: "interval", low, high };
}

/** An amount as a valuation's core holds it: times 10^decimals, with a half rounded away from zero. */
export function roundedTo(decimals: number, amount: bigint): bigint {
  return (amount * 10n ** BigInt(decimals) + (amount < 0n ? -ONE : ONE) / 2n) / ONE;
}

function discounted(amount: bigint, rate: bigint, periods: number): bigint {
  if (rate <= -ONE) throw new FogaError("A discount rate must be above -1.");

  let factor = ONE;
  for (let period = 0; period < periods; period++) factor = (factor * ONE) / (ONE + rate);
  return (amount * factor) / ONE;
}

/** Every partition of `items` in whose parts each pair may merge. */
function mergings<T>([first, ...rest]: readonly T[], mayMerge: (one: T, other: T) => boolean): T[][][] {
  if (first === undefined) return [[]];
  return mergings(rest, mayMerge).flatMap((parts) => [
    [[first], ...parts],
    ...parts.flatMap((part, i) =>
      part.every((item) => mayMerge(first, item)) ? [parts.with(i, [first, ...part])] : [],
    ),
  ]);
}

const insufficient = (reason: string): Equity => ({ kind: "insufficient-evidence", reason });
const least = ([first = 0n, ...rest]: readonly bigint[]) => min(first, ...rest);
const greatest = ([first = 0n, ...rest]: readonly bigint[]) => max(first, ...rest);
