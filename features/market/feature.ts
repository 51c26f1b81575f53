import type { Feature } from "../../node/feature.ts";
import { discoveryWatcher } from "./discovery.ts";
import { tenderProjection } from "./projection.ts";
import { tenderInspect, tenderList } from "./reads.ts";
import { migrations } from "./tables.ts";

/** The world's tenders, from a local index. */
export const marketFeature: Feature = {
  capabilities: [tenderList, tenderInspect],
  watchers: [discoveryWatcher],
  projections: [tenderProjection],
  migrations,
};
