// ERC-8414: tenders, and the packages that describe their tasks.

export { fulfilTender, submitWork, type Work } from "../core/flows/fulfil-tender.ts";
export {
  acceptSubmission,
  cancelTender,
  reclaimTender,
  rejectSubmission,
  releaseSubmission,
} from "../core/flows/judge-tender.ts";
export { postTender, type TenderOffer } from "../core/flows/post-tender.ts";
export { openTask, packTask, type TaskPackage } from "../core/packages/task.ts";
export { SubmissionStatus } from "../core/standards/tenders/contracts.ts";
export { precheck } from "../core/standards/tenders/precheck.ts";
export { readSubmission, readTender, type Tender } from "../core/standards/tenders/tender.ts";
