import { barChart } from "../chart.ts";
import { el } from "../dom.ts";
import { amount, shortened } from "../format.ts";
import { panel } from "../panel.ts";
import { card, choice, empty, figures, folded, table } from "../parts.ts";
import { type Earnings, readEarnings } from "../reads.ts";

type Row = Earnings["rows"][number];
type Total = Earnings["totals"][number];

const SPANS = { day: "30 days", month: "12 months" };

let span: keyof typeof SPANS = "day";

/** The span's periods as the report names them, oldest first, in UTC. */
function periodsOf(by: keyof typeof SPANS): string[] {
  const now = new Date();
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  const named = (time: number, length: number) => new Date(time).toISOString().slice(0, length);
  return by === "day"
    ? Array.from({ length: 30 }, (_, index) => named(Date.UTC(year, month, day - 29 + index), 10))
    : Array.from({ length: 12 }, (_, index) => named(Date.UTC(year, month - 11 + index), 7));
}

function flowsOf(rows: readonly Omit<Row, "period" | "skill">[]) {
  const sum = (kind: "income" | "refund" | "spend" | "gas") => rows.reduce((all, row) => all + BigInt(row[kind]), 0n);
  return { up: sum("income") + sum("refund"), down: sum("spend") + sum("gas") };
}

function assetSection(total: Total, rows: Row[], periods: string[]) {
  const show = (value: string | bigint) => amount(value, total);
  const flowsBy = (heading: string, keyOf: (row: Row) => string) =>
    table(
      {
        [heading]: ({ key }) => key,
        In: ({ up }) => show(up),
        Out: ({ down }) => show(down),
        Net: ({ up, down }) => show(up - down),
      },
      [...Map.groupBy(rows, keyOf)].map(([key, group]) => ({ key, ...flowsOf(group) })),
      "",
    );

  // A development chain's clock can be ahead of this one.
  const labels = [...new Set([...periods, ...rows.map(({ period }) => period)])].sort();
  const bars = labels.map((label) => ({ label, ...flowsOf(rows.filter(({ period }) => period === label)) }));
  return [
    figures(
      ["Net", show(total.net), total.withdrawal === "0" ? undefined : `${show(total.withdrawal)} withdrawn`],
      ["Earned", show(total.income)],
      ["Spent", show(total.spend), total.refund === "0" ? undefined : `${show(total.refund)} came back`],
      ["Gas", show(total.gas)],
    ),
    card(
      `${shortened(total.name)} in and out`,
      barChart(bars, show),
      flowsBy("Skill", ({ skill }) => skill ?? "Other"),
      folded(
        "As a table",
        flowsBy("Period", ({ period }) => period),
      ),
    ),
  ];
}

export default panel({
  id: "earnings",
  title: "Earnings",

  async load() {
    const by = span;
    const periods = periodsOf(by);
    const { rows, totals } = await readEarnings({ by, from: `${periods[0]}-01`.slice(0, 10) });
    return { by, periods, rows, totals };
  },

  render: ({ by, periods, rows, totals }) => [
    choice(SPANS, by, (value) => {
      span = value;
    }),
    totals.map((total) =>
      assetSection(
        total,
        rows.filter(({ asset }) => asset === total.asset),
        periods,
      ),
    ),
    totals.length === 0 && el("div", { class: "card" }, empty(`Nothing was earned or spent in these ${SPANS[by]}.`)),
  ],
});
