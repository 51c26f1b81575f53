import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { command, grouped, shown } from "../terminal.ts";
import { exportSpace } from "./transfer.ts";

export default (args: CellArguments & { space: string; file: string }, hre: HardhatRuntimeEnvironment) =>
  command(args.json, (terminal) =>
    withCell(args, hre, {}, async (_, catalog) => {
      const { space, file } = args;
      const events = await exportSpace(catalog, space, file);
      terminal.line(`Wrote ${grouped(events)} events to ${shown(file)}.`);
      terminal.document({ space, file, events });
    }),
  );
