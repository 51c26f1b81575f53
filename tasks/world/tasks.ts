import { overrideTask } from "hardhat/config";

export default [
  overrideTask(["ignition", "deploy"])
    .setAction(() => import("./deploy-task.ts"))
    .build(),
];
