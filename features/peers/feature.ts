import type { Feature } from "../../node/feature.ts";
import { inGroup } from "../../node/groups.ts";
import { agentCall } from "./call.ts";
import { registrationWatcher } from "./files.ts";
import { peerProjection } from "./projection.ts";
import { agentRate, ratingWatcher } from "./rate.ts";
import { agentInspect, agentSearch, skillSearch, tenderSearch } from "./search.ts";
import { agentIntroduce } from "./signing.ts";
import { migrations } from "./tables.ts";

/** Finding, calling and rating other agents. */
export const peersFeature: Feature = {
  capabilities: inGroup("peers", [
    agentSearch,
    agentInspect,
    skillSearch,
    tenderSearch,
    agentCall,
    agentIntroduce,
    agentRate,
  ]),
  watchers: [registrationWatcher, ratingWatcher],
  projections: [peerProjection],
  migrations,
};
