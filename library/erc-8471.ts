// ERC-8471: paid calls in escrow, and disputes about them.

export { decideDispute, enactRefund, fileDispute, finalizeDispute } from "../core/flows/dispute.ts";
export { bindEscrow, deliverCall, deployEscrow, openCall, releaseCall } from "../core/flows/service-call.ts";
export { readCase, readFinding, readRuling } from "../core/standards/disputes/cases.ts";
export { refundClaim } from "../core/standards/disputes/claims.ts";
export {
  declaredVersionQuestion,
  duplicateSettlementQuestion,
  exclusivityKeyOf,
  objectKeyOf,
  obligationRefOf,
} from "../core/standards/disputes/identifiers.ts";
export { policyIdOf, readPolicy } from "../core/standards/disputes/policy.ts";
export { readRecourse, timeToFile } from "../core/standards/disputes/recourse.ts";
export { readCall } from "../core/standards/disputes/service-calls.ts";
export { servicePolicyOf } from "../core/standards/disputes/service-policy.ts";
