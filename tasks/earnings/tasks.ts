import { cellTask } from "../cell/options.ts";
import { optional } from "../options.ts";

export default [
  cellTask(["cell", "earnings"], "Show income, spend and gas by period, skill and token")
    .addOption(optional("from", "The first UTC day, such as 2026-03-01"))
    .addOption(optional("to", "The last UTC day"))
    .addOption(optional("by", "The length of a period: day, month, year or all (default: month)"))
    .addOption(optional("csv", "Also write every entry to this file"))
    .setAction(() => import("./task.ts"))
    .build(),
];
