import { overrideTask } from "hardhat/config";
import { onFreshBundle } from "./fresh-bundle.ts";

export default [
  overrideTask(["ignition", "deploy"])
    .setAction(onFreshBundle(() => import("./deploy-task.ts")))
    .build(),
];
