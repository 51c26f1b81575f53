import type { Feature } from "../../node/feature.ts";
import { safetyGate } from "./gate.ts";
import { guardianResume, guardianSuspend } from "./guardian.ts";
import { bindingPresent } from "./present.ts";
import { safetyStatus } from "./status.ts";

export const safetyFeature: Feature = {
  capabilities: [safetyStatus, guardianSuspend, guardianResume, bindingPresent],
  gates: [safetyGate],
};
