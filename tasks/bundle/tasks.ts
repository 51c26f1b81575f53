import { emptyTask, task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";

export default [
  emptyTask("bundle", "Describe the compiled contracts, and check them against their sources").build(),

  task(["bundle", "info"], "Show the bundle's hash, compiler, contracts and ERC-165 ids")
    .addFlag(jsonFlag)
    .setAction(() => import("./info-task.ts"))
    .build(),

  task(["bundle", "verify"], "Check every source's hash, compile the sources again, and compare with the bundle")
    .addOption(optional("only", "Compile only these contracts, files or folders, with commas between"))
    .addOption(optional("sample", "Compile only this many files, picked by the bundle's hash"))
    .addFlag(jsonFlag)
    .setAction(() => import("./verify-task.ts"))
    .build(),
];
