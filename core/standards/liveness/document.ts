import type { Address } from "viem";
import type { Call } from "../../chain/call.ts";
import { inlineUri } from "../../formats/data-uri.ts";
import { keccakJcs } from "../../formats/json.ts";
import { type AgentRef, agentIdInJson } from "../identity/agent.ts";
import type { Service } from "../identity/registration.ts";
import { aidOf, didOf } from "./anchor.ts";
import type { LivenessRegistry } from "./contracts.ts";
import type { AidDocument, Facet } from "./schema.ts";

/** What an anchor publishes about itself. Its digest is `keccakJcs(document)`. */
export function aidDocument(anchor: Address, agent: AgentRef, facets: Facet[]): AidDocument {
  return {
    version: "aid-document/v1",
    aid: aidOf(agent.chainId, anchor),
    binding: { registry: agent.registry, agentId: agentIdInJson(agent.agentId) },
    facets,
  };
}

/** The document with this facet in place of any of the same type. */
export function withFacet(document: AidDocument, facet: Facet): AidDocument {
  return { ...document, facets: [...document.facets.filter(({ facetType }) => facetType !== facet.facetType), facet] };
}

/** Commits to a document. It goes on chain whole, unless `uri` says where it is served. */
export function setDocumentCall(registry: LivenessRegistry, document: AidDocument, uri = inlineUri(document)): Call {
  return registry.call("setDocumentURI", [uri, keccakJcs(document)]);
}

/** How a registration file points back at its anchor. ERC-8004 and ERC-8434 name the members differently. */
export function didService(chainId: number, anchor: Address): Service {
  const did = didOf(chainId, anchor);
  return { name: "DID", endpoint: did, type: "DID", value: did };
}

/** The ERC-8004 metadata by which an agent names its anchor to other contracts. */
export const anchorMetadata = (anchor: Address) => ({ metadataKey: "aid", metadataValue: anchor });
