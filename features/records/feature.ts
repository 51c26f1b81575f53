import type { Feature } from "../../node/feature.ts";
import { evidenceExport } from "./evidence.ts";
import { recordsMigrations } from "./indexes.ts";
import { decisionList, operationList } from "./listings.ts";
import { jobStatus, operationStatus } from "./lookups.ts";

export const recordsFeature: Feature = {
  capabilities: [operationStatus, jobStatus, operationList, decisionList, evidenceExport],
  migrations: recordsMigrations,
};
