import { task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";

export default [
  task("doctor", "Judge the evidence of a Loop D run, from the file alone")
    .addOption(optional("loopD", "The evidence that `loop-d` wrote"))
    .addOption(optional("compare", "Another run's evidence, whose verdicts must be the same"))
    .addFlag(jsonFlag)
    .setAction(() => import("./task.ts"))
    .build(),
];
