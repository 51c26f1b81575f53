import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FEATURES } from "../../features/index.ts";
import { tickOnce } from "../../node/run.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { columns, command, EXIT } from "../terminal.ts";
import { createLog } from "./log.ts";

export default (args: CellArguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    const opening = { role: "operator", isNode: true, log: createLog() } as const;
    const { block, watchers } = await withCell(args, hre, opening, (_cell, catalog) => tickOnce(catalog, FEATURES));

    terminal.line(`At block ${block}:`);
    for (const row of columns(watchers.map(({ name, reason = "done" }) => [name, reason]))) terminal.line(`  ${row}`);

    const ok = watchers.every(({ ok }) => ok);
    terminal.document({ ok, block, watchers });
    if (!ok) process.exitCode = EXIT.error;
  });
