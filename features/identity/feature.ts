import type { Feature } from "../../node/feature.ts";
import { identityResolve } from "./resolve.ts";
import { operatorRotate } from "./rotate.ts";
import { scopeOpen } from "./scope.ts";
import { kyaCheck } from "./standing.ts";
import { cellStatus } from "./status.ts";
import { identityTransfer } from "./transfer.ts";

export const identityFeature: Feature = {
  capabilities: [cellStatus, identityResolve, kyaCheck, operatorRotate, identityTransfer, scopeOpen],
};
