import type { Feature } from "../../node/feature.ts";
import { inGroup } from "../../node/groups.ts";
import { memoryWatcher } from "./experience.ts";
import { outcomeProjection } from "./outcomes.ts";
import * as reads from "./reads.ts";
import { migrations } from "./tables.ts";
import * as writes from "./writes.ts";

/** Claims, evidence and lineage. The cell learns whether or not the group is open. There is no gate here, by design. */
export const memoryFeature: Feature = {
  capabilities: inGroup("memory", [...Object.values(reads), ...Object.values(writes)]),
  watchers: [memoryWatcher],
  projections: [outcomeProjection],
  migrations,
  console: { panels: ["memory/page/contradictions"], acts: { memory_resolve: "act" } },
};
