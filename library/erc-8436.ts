// ERC-8436: collective decisions.

export {
  appeal,
  deployTenderAdapter,
  executeCase,
  finalizeIssue,
  openCase,
  registerPolicy,
  settleRound,
  vote,
} from "../core/flows/council.ts";
export { ballotTypedData, relayBallots } from "../core/standards/decisions/ballots.ts";
export { policyDocument, resultReceipt } from "../core/standards/decisions/documents.ts";
export { readIssue } from "../core/standards/decisions/issues.ts";
export { councilPolicy, nextLineage, policyIdOf, readPolicy } from "../core/standards/decisions/policy.ts";
