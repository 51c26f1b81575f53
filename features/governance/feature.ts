import type { Feature } from "../../node/feature.ts";
import { holdList, holdStatus } from "./holds.ts";
import { leaseList, leaseRevoke } from "./leases.ts";
import { planRun } from "./plans.ts";
import { leaseRequest } from "./request-lease.ts";
import { holdApprove, holdVeto } from "./rulings.ts";

const capabilities = [holdList, holdStatus, holdApprove, holdVeto, leaseList, leaseRequest, leaseRevoke, planRun];

/** The cell's own model reads strangers' words, so it has no hand in its leases, and no plan to get round its limits. */
export const governanceFeature: Feature = {
  capabilities: capabilities.map((capability) => ({ ...capability, isBeyondRunner: true })),
};
