import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FEATURES } from "../../features/index.ts";
import { startNode } from "../../node/run.ts";
import type { CellArguments } from "../cell/options.ts";
import { host } from "./host.ts";

export default (args: CellArguments, hre: HardhatRuntimeEnvironment) =>
  host(args, hre, { start: (catalog) => startNode({ catalog, features: FEATURES }) });
