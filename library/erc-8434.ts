// ERC-8434: an identity that shows whether it is alive.

export { introduceCell } from "../core/flows/documents.ts";
export { handOver, retire, settleIn, takeOver } from "../core/flows/succession.ts";
export { bindTypedData, readAnchor, stateOf } from "../core/standards/liveness/anchor.ts";
export { aidDocument, setDocumentCall, withFacet } from "../core/standards/liveness/document.ts";
export { endpointsFacet, identityFacet, skillsFacet, standingFacet } from "../core/standards/liveness/facets.ts";
export { blockClock } from "../core/standards/liveness/resolver/clocks.ts";
export { acknowledges, resolveAnchor } from "../core/standards/liveness/resolver/resolve.ts";
export { aidDocumentSchema } from "../core/standards/liveness/schema.ts";
