// The library. The Hardhat plugin is `foga/plugin`, and the Ignition module is `foga/world`.

// A world, and acting in it.
export { cellActor } from "./core/cell/actor.ts";
export { type Actor, bareActor } from "./core/chain/actor.ts";
export { type Chain, openChain } from "./core/chain/chain.ts";
export type { Endpoint } from "./core/chain/endpoints.ts";
export { FogaError } from "./core/errors.ts";
export { type Flow, runFlow } from "./core/flows/flow.ts";
export { fulfilTender, type Work } from "./core/flows/fulfil-tender.ts";
export { postTender, type TenderOffer } from "./core/flows/post-tender.ts";
// ERC-8419: standing.
export { attest, registerScheme, revoke } from "./core/flows/standing.ts";
// ERC-8338: skills, confidential ones too, and ERC-8414's task packages.
export { type Cipher, sharedKeyCipher } from "./core/packages/cipher.ts";
export { readFolder } from "./core/packages/folder.ts";
export { openSkill, packSkill, type SkillPackage } from "./core/packages/skill.ts";
export { openTask } from "./core/packages/task.ts";
export { createQuickJsExecutor } from "./core/sandbox/quickjs.ts";
export { runSkill } from "./core/sandbox/run.ts";
export { createSender } from "./core/sender/sender.ts";
// ERC-8444: discovery.
export { endpointAnchor } from "./core/standards/discovery/anchors.ts";
export { domainClaimTypedData } from "./core/standards/discovery/domains.ts";
export { createGateway } from "./core/standards/discovery/gateway/gateway.ts";
export { readRecord, registerRecord } from "./core/standards/discovery/records.ts";
// ERC-8434: live identity.
export { bindTypedData } from "./core/standards/liveness/anchor.ts";
export { blockClock } from "./core/standards/liveness/resolver/clocks.ts";
export { acknowledges, resolveAnchor } from "./core/standards/liveness/resolver/resolve.ts";
export { readCommitment } from "./core/standards/skills/binding.ts";
export { discoveryDocument, kyaMetadata } from "./core/standards/standing/advertising.ts";
export { readStanding } from "./core/standards/standing/assertions.ts";
export { attestedDescriptor, ladder } from "./core/standards/standing/descriptors.ts";
export { present } from "./core/standards/standing/handshake.ts";
export { registryDomainOf, schemeIdOf } from "./core/standards/standing/identifiers.ts";
export { mirrorRequest, responseHashOf } from "./core/standards/standing/mirror.ts";
export { registerPolicyCall } from "./core/standards/standing/policies.ts";
export { createRelyingParty, PresentationRefused } from "./core/standards/standing/relying-party.ts";
export { readScheme } from "./core/standards/standing/schemes.ts";
export { accountSubject, agentSubject, didSubject, tokenSubject } from "./core/standards/standing/subjects.ts";
export { readTender, type Tender } from "./core/standards/tenders/tender.ts";
// ERC-8454: units, and what is asserted of them.
export { readAcknowledgments } from "./core/standards/units/acknowledgments.ts";
export { assertionTypedData } from "./core/standards/units/assertions.ts";
export { characterizationInput, readCharacterization } from "./core/standards/units/characterizations.ts";
export { claimsIn } from "./core/standards/units/claims.ts";
export { readUnitTree } from "./core/standards/units/containment.ts";
export { readObservation } from "./core/standards/units/observations.ts";
export { areComparable, readValuation } from "./core/standards/units/read-valuation.ts";
export { valuationInput } from "./core/standards/units/receipts.ts";
export { subjectOf } from "./core/standards/units/statements.ts";
export { readUnit } from "./core/standards/units/units.ts";
export {
  conditionalPayoff,
  finiteHorizonDcf,
  netEquity,
  realizedNetCashFlow,
  roundedTo,
} from "./core/standards/units/valuation.ts";
export { openStore } from "./core/store/store.ts";
export { VERSION } from "./core/version.ts";
export { type Book, readBook } from "./core/world/book.ts";
export { connectWorld, type World } from "./core/world/world.ts";
// A cell: making one, running it, and calling another's.
export { bearCell } from "./features/birth/birth.ts";
export { newCell } from "./features/birth/new-cell.ts";
export { serveEntrances } from "./features/entrances.ts";
export { FEATURES } from "./features/index.ts";
export { signRequest } from "./node/access/signing.ts";
export type { Caller } from "./node/caller.ts";
export type { Answer } from "./node/catalog/answer.ts";
export { type Catalog, createCatalog } from "./node/catalog/catalog.ts";
export type { Cell } from "./node/cell.ts";
export { endpointAt } from "./node/home.ts";
export { openCell } from "./node/open.ts";
export { startNode } from "./node/run.ts";
export { startHost } from "./tasks/node/cells.ts";
