import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { command, grouped } from "../terminal.ts";
import { importSpace } from "./transfer.ts";

export default (args: CellArguments & { space: string; file: string }, hre: HardhatRuntimeEnvironment) =>
  command(args.json, (terminal) =>
    withCell(args, hre, { role: "operator" }, async (_, catalog) => {
      const { space, file } = args;
      const onProgress = (done: number, all: number) =>
        terminal.line([`${grouped(done)} of ${grouped(all)}...`, "dim"]);
      const events = await importSpace(catalog, space, file, onProgress);
      terminal.line(`The space ${space} has all ${grouped(events)} events of the file.`);
      terminal.document({ space, events });
    }),
  );
