import type { Feature } from "../node/feature.ts";
import { auditFeature } from "./audit/feature.ts";
import { budgetFeature } from "./budget/feature.ts";
import { codingFeature } from "./coding/feature.ts";
import { consoleFeature } from "./console/feature.ts";
import { contentFeature } from "./content/feature.ts";
import { custodyFeature } from "./custody/feature.ts";
import { decisionsFeature } from "./decisions/feature.ts";
import { documentsFeature } from "./documents/feature.ts";
import { earningsFeature } from "./earnings/feature.ts";
import { governanceFeature } from "./governance/feature.ts";
import { groupsFeature } from "./groups/feature.ts";
import { hiringFeature } from "./hiring/feature.ts";
import { identityFeature } from "./identity/feature.ts";
import { livenessFeature } from "./liveness/feature.ts";
import { marketFeature } from "./market/feature.ts";
import { measurementFeature } from "./measurement/feature.ts";
import { memoryFeature } from "./memory/feature.ts";
import { offChainFeature } from "./offchain/feature.ts";
import { peersFeature } from "./peers/feature.ts";
import { recordsFeature } from "./records/feature.ts";
import { safetyFeature } from "./safety/feature.ts";
import { servicesFeature } from "./services/feature.ts";
import { skillsFeature } from "./skills/feature.ts";
import { standingFeature } from "./standing/feature.ts";
import { swarmsFeature } from "./swarms/feature.ts";
import { tendersFeature } from "./tenders/feature.ts";
import { worldFeature } from "./world/feature.ts";
import { x402Feature } from "./x402/feature.ts";

/** Everything that a cell can do. Gates are asked in this order. */
export const FEATURES: readonly Feature[] = [
  custodyFeature,
  safetyFeature,
  skillsFeature,
  tendersFeature,
  swarmsFeature,
  servicesFeature,
  budgetFeature,
  consoleFeature,
  codingFeature,
  contentFeature,
  decisionsFeature,
  documentsFeature,
  governanceFeature,
  groupsFeature,
  hiringFeature,
  identityFeature,
  livenessFeature,
  marketFeature,
  earningsFeature,
  x402Feature,
  peersFeature,
  memoryFeature,
  measurementFeature,
  standingFeature,
  offChainFeature,
  recordsFeature,
  auditFeature,
  worldFeature,
];
