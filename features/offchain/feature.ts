import type { Feature } from "../../node/feature.ts";
import { inGroup } from "../../node/groups.ts";
import { commandRun } from "./command.ts";
import { requestRoute } from "./route.ts";
import { toolCall, toolList } from "./tools.ts";

/** Acts that no chain sees, under the same gates as those that it does. */
export const offChainFeature: Feature = {
  capabilities: [
    ...inGroup("commands", [commandRun]),
    ...inGroup("tools", [toolList, toolCall]),
    // Agents are known only while that group is open.
    ...inGroup("peers", [requestRoute]),
  ],
};
