import type { Feature } from "../../node/feature.ts";
import { ledgerMigrations } from "./ledger.ts";
import { earningsReport } from "./report.ts";
import { tenderPayments, tenderSource } from "./tenders.ts";
import { withdraw } from "./withdraw.ts";

export const earningsFeature: Feature = {
  capabilities: [earningsReport, withdraw],
  projections: [tenderPayments],
  ledgerSources: [tenderSource],
  migrations: ledgerMigrations,
};
