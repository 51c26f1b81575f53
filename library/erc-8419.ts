// ERC-8419: standing. The prover is `foga/zk`.

export { openCredentialScheme, openPredicateScheme } from "../core/flows/proved-schemes.ts";
export { attest, attestWithProof, registerScheme, revoke, sponsor } from "../core/flows/standing.ts";
export { discoveryDocument, kyaMetadata } from "../core/standards/standing/advertising.ts";
export { readStanding } from "../core/standards/standing/assertions.ts";
export { attestedDescriptor, ladder } from "../core/standards/standing/descriptors.ts";
export { present } from "../core/standards/standing/handshake.ts";
export { assertionIdOf, registryDomainOf, schemeIdOf } from "../core/standards/standing/identifiers.ts";
export { mirrorRequest, responseHashOf } from "../core/standards/standing/mirror.ts";
export { policyDocument, policyIdOf, registerPolicyCall } from "../core/standards/standing/policies.ts";
export { createRelyingParty, PresentationRefused } from "../core/standards/standing/relying-party.ts";
export { readScheme } from "../core/standards/standing/schemes.ts";
export {
  accountSubject,
  agentSubject,
  didSubject,
  subjectKeyOf,
  tokenSubject,
} from "../core/standards/standing/subjects.ts";
