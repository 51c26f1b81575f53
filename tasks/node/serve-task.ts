import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { CellArguments } from "../cell/options.ts";
import { host } from "./host.ts";
import { serveCell } from "./serve.ts";

export default (args: CellArguments & { listen?: string; noWatch: boolean }, hre: HardhatRuntimeEnvironment) =>
  host(args, hre, {
    isKeyOptional: true,
    start: (catalog) => serveCell(catalog, { listen: args.listen, watch: !args.noWatch }),
  });
