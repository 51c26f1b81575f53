import type { Address } from "viem";
import { z } from "zod";
import { sum } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import type { Unit } from "../../core/tokens/amounts.ts";
import { balanceIn } from "../../core/tokens/token.ts";
import { assetsOf } from "../../node/assets.ts";
import { read } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address, integer } from "../../node/fields.ts";
import { creditsOf, findTender } from "../market/queries.ts";
import { completeLedger, totalsIn } from "./entries.ts";
import type { Kind } from "./ledger.ts";
import type { Total } from "./totals.ts";

/** How much of an ISO date names each kind of period. */
const PERIODS = { day: 10, month: 7, year: 4, all: 0 };

const day = z.iso.date("must be a day such as 2026-03-31");
const signed = z.codec(z.string().regex(/^-?\d+$/), z.bigint(), { decode: (text) => BigInt(text), encode: String });
const unit = {
  asset: address.describe("Zero for ether"),
  name: z.string().describe("As the cell's file names it. A token that it does not name goes by its address."),
  decimals: z.int(),
};
const totals = {
  income: integer,
  spend: integer,
  refund: integer,
  gas: integer,
  net: signed.describe("Income and refunds, less spend and gas"),
  withdrawal: integer,
};

export const reportSchema = z.object({
  rows: z.array(z.object({ period: z.string(), skill: z.string().nullable(), ...unit, ...totals })),
  totals: z.array(z.object({ ...unit, ...totals })),
  balances: z
    .array(z.object({ ...unit, held: integer, owed: integer.describe("Earned, and waiting as a tender's credit") }))
    .describe("As they are now"),
});

export const earningsReport = read({
  name: "earnings_report",
  title: "What the cell earned and spent",
  description:
    "Income, spend, refunds, gas and withdrawals by period, skill and asset, each in the asset's smallest unit, with " +
    "what the cell holds now. Use it to learn whether a skill pays.",
  ercs: [8414],
  visibility: "operator",
  input: z.strictObject({
    from: day.optional().describe("The first UTC day (default: the beginning)"),
    to: day.optional().describe("The last UTC day (default: no end)"),
    by: z.enum(["day", "month", "year", "all"]).default("month").describe("The length of a period"),
  }),
  output: reportSchema,

  async read({ by, ...period }, context) {
    const { cell } = context;
    if (period.from && period.to && period.from > period.to) throw new FogaError("`from` is later than `to`.");

    await completeLedger(context);
    const unitOf = await unitsOf(cell);
    const days = await totalsIn(cell, period);
    const periodOf = ({ at }: Total) => new Date(Number(at)).toISOString().slice(0, PERIODS[by]) || "all";

    return {
      rows: groups(days, (total) => `${periodOf(total)} ${total.asset} ${total.skill}`).map((group) => {
        const [first] = group;
        return { period: periodOf(first), skill: first.skill || null, ...unitOf(first.asset), ...totalOf(group) };
      }),
      totals: groups(days, ({ asset }) => asset).map((group) => ({ ...unitOf(group[0].asset), ...totalOf(group) })),
      balances: await balancesOf(cell),
    };
  },
});

/** A token that the file does not name is counted in its smallest unit, and is not asked what it calls itself. */
export async function unitsOf(cell: Cell): Promise<(asset: Address) => Unit & { asset: Address }> {
  const known = await assetsOf(cell);
  return (asset) => {
    const { name = asset, decimals = 0 } = known.find(({ address }) => address === asset) ?? {};
    return { asset, name, decimals };
  };
}

/** In the order of their keys. */
const groups = (days: Total[], keyOf: (total: Total) => string) =>
  [...Map.groupBy(days, keyOf)].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group as [Total, ...Total[]]);

function totalOf(days: Total[]) {
  const total: Record<Kind, bigint> = { income: 0n, spend: 0n, refund: 0n, gas: 0n, withdrawal: 0n };
  for (const { kind, amount } of days) total[kind] += BigInt(amount);
  return { ...total, net: total.income + total.refund - total.spend - total.gas };
}

async function balancesOf(cell: Cell) {
  const { store, chain, address: account } = cell;
  const credits = await Promise.all(
    (await creditsOf(store, account)).map(async ({ tokenId, amount }) => {
      return { amount, asset: (await findTender(store, tokenId))?.terms.asset };
    }),
  );
  return Promise.all(
    (await assetsOf(cell)).map(async ({ address: asset, name, decimals }) => ({
      asset,
      name,
      decimals,
      held: await balanceIn(chain.reader, asset, account),
      owed: sum(credits.filter((credit) => credit.asset === asset).map(({ amount }) => amount)),
    })),
  );
}
