import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { invokeAndReport } from "../capabilities/invoke-task.ts";
import type { CellArguments } from "../cell/options.ts";

type Arguments = CellArguments & { status?: string; holdId?: string; leaseId?: string };

/** The action of a command that is one capability under a shorter name. */
export const asking = (name: string) => (args: Arguments, hre: HardhatRuntimeEnvironment) => {
  const { status, holdId, leaseId } = args;
  const given = Object.entries({ status: status?.trim().toLowerCase(), holdId, leaseId });
  return invokeAndReport(name, args, hre, () => Object.fromEntries(given.filter(([, value]) => value !== undefined)));
};
