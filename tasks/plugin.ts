import { emptyTask } from "hardhat/config";
import type { HardhatPlugin } from "hardhat/types/plugins";
import accessTasks from "./access/tasks.ts";
import auditTasks from "./audit/tasks.ts";
import bundleTasks from "./bundle/tasks.ts";
import capabilitiesTasks from "./capabilities/tasks.ts";
import cellTasks from "./cell/tasks.ts";
import codeTasks from "./code/tasks.ts";
import consoleTasks from "./console/tasks.ts";
import doctorTasks from "./doctor/tasks.ts";
import documentsTasks from "./documents/tasks.ts";
import earningsTasks from "./earnings/tasks.ts";
import genesisTasks from "./genesis/tasks.ts";
import governanceTasks from "./governance/tasks.ts";
import hireTasks from "./hire/tasks.ts";
import joinTasks from "./join/tasks.ts";
import keysTasks from "./keys/tasks.ts";
import loopDTasks from "./loop-d/tasks.ts";
import mcpTasks from "./mcp/tasks.ts";
import memoryTasks from "./memory/tasks.ts";
import nodeTasks from "./node/tasks.ts";
import preflightTasks from "./preflight/tasks.ts";
import quickstartTasks from "./quickstart/tasks.ts";
import skillTasks from "./skill/tasks.ts";
import storeTasks from "./store/tasks.ts";
import verifyTasks from "./verify/tasks.ts";
import walletTasks from "./wallet/tasks.ts";
import worldTasks from "./world/tasks.ts";
import zkTasks from "./zk/tasks.ts";

/** The plugin only describes its tasks. Each one's code is loaded when it runs. */
const plugin: HardhatPlugin = {
  id: "foga",
  dependencies: () => [
    import("@nomicfoundation/hardhat-ignition"),
    import("@nomicfoundation/hardhat-keystore"),
    import("@nomicfoundation/hardhat-verify"),
  ],
  hookHandlers: {
    config: () => import("./networks/config-hooks.ts"),
    network: () => import("./networks/network-hooks.ts"),
  },
  tasks: [
    emptyTask("wallet", "Make and use a cell's three keys").build(),
    emptyTask("cell", "Make a cell, look after it, and call its capabilities").build(),
    ...quickstartTasks,
    ...joinTasks,
    ...genesisTasks,
    ...loopDTasks,
    ...doctorTasks,
    ...worldTasks,
    ...verifyTasks,
    ...bundleTasks,
    ...keysTasks,
    ...zkTasks,
    ...walletTasks,
    ...cellTasks,
    ...hireTasks,
    ...skillTasks,
    ...codeTasks,
    ...nodeTasks,
    ...accessTasks,
    ...consoleTasks,
    ...governanceTasks,
    ...capabilitiesTasks,
    ...earningsTasks,
    ...auditTasks,
    ...storeTasks,
    ...documentsTasks,
    ...mcpTasks,
    ...memoryTasks,
    ...preflightTasks,
  ],
};

export default plugin;
