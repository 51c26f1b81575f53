// ERC-8444: records by which agents, skills and tasks are found.

export { aliasOf, anchorRef, endpointAnchor, kindId, recordIdOf } from "../core/standards/discovery/anchors.ts";
export {
  agentDescriptor,
  descriptorHash,
  skillDescriptor,
  taskDescriptor,
} from "../core/standards/discovery/descriptors.ts";
export { domainBindingOf, domainClaimTypedData } from "../core/standards/discovery/domains.ts";
export { createGateway } from "../core/standards/discovery/gateway/gateway.ts";
export {
  commitDescriptor,
  findTasks,
  RecordStatus,
  readRecord,
  registerRecord,
} from "../core/standards/discovery/records.ts";
export { isListed, servedEntry } from "../core/standards/discovery/served-entry.ts";
