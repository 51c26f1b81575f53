import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { formatUnits } from "viem";
import type { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { saveText } from "../../core/files.ts";
import { inUnits } from "../../core/tokens/amounts.ts";
import { ledgerCsv } from "../../features/earnings/csv.ts";
import { reportSchema } from "../../features/earnings/report.ts";
import { callerOf } from "../capabilities/caller.ts";
import { reportAnswer } from "../capabilities/print.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { columns, command, shown, type Terminal } from "../terminal.ts";

type Arguments = CellArguments & Partial<Record<"from" | "to" | "by" | "csv", string>>;
type Report = z.output<typeof reportSchema>;

const FIGURES = ["income", "spend", "refund", "gas", "net", "withdrawal"] as const;

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, (terminal) =>
    withCell(args, hre, {}, async (cell, catalog) => {
      const { csv, json } = args;
      // The file is replaced, and a slip must not cost the cell its own file or its store.
      if (csv !== undefined && !/\.csv$/i.test(csv)) throw new FogaError("--csv must name a file that ends in .csv.");

      const [from, to, by] = [args.from, args.to, args.by].map((typed) => typed?.trim().toLowerCase());
      const answer = await catalog.invoke("earnings_report", { from, to, by }, callerOf({}));
      if (!("output" in answer)) return reportAnswer(terminal, answer, { json });

      if (json) terminal.document(answer.output);
      else printReport(terminal, reportSchema.parse(answer.output));
      if (csv === undefined) return;

      await saveText(csv, await ledgerCsv(cell, { from, to }));
      terminal.line(`Wrote ${shown(csv)}.`);
    }),
  );

function printReport(terminal: Terminal, { rows, totals, balances }: Report): void {
  const figuresOf = (row: Report["totals"][number]) => [
    row.name,
    ...FIGURES.map((figure) => (row[figure] === 0n ? "-" : formatUnits(row[figure], row.decimals))),
  ];
  const table = columns([
    ["period", "skill", "asset", ...FIGURES],
    ...rows.map((row) => [row.period, row.skill ?? "", ...figuresOf(row)]),
    ...totals.map((total) => ["total", "", ...figuresOf(total)]),
  ]);
  if (rows.length === 0) terminal.line("Nothing was earned or spent in that time.");
  else
    for (const [index, line] of table.entries())
      terminal.line(index > 0 && index <= rows.length ? line : [line, "bold"]);

  const listed = (amounts: Report["balances"], field: "held" | "owed") =>
    amounts.map((balance) => inUnits(balance[field], balance)).join(", ");
  const owed = listed(
    balances.filter(({ owed }) => owed > 0n),
    "owed",
  );
  terminal.line();
  terminal.line(`The cell holds ${listed(balances, "held")}${owed && `, and is owed ${owed}`}.`);
}
