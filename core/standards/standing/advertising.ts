import { type Address, encodeAbiParameters, type Hex, parseAbiParameters } from "viem";
import { accountRef } from "../../formats/references.ts";
import type { StandingContracts } from "./contracts.ts";

const METADATA = parseAbiParameters("address kyaRegistry, bytes32[] schemeIds");

/** The ERC-8004 metadata entry that tells others where an agent's standing is, and under which schemes. */
export const kyaMetadata = (kyaRegistry: Address, schemeIds: readonly Hex[]) => ({
  metadataKey: "kya",
  metadataValue: encodeAbiParameters(METADATA, [kyaRegistry, schemeIds]),
});

/** The document to serve at `/.well-known/kya.json`. */
export function discoveryDocument(
  { registry, schemes }: StandingContracts,
  offer: { presentableSchemes?: readonly Hex[]; acceptedPolicies?: readonly Hex[]; challengeEndpoint?: string },
) {
  const { chainId } = registry.reader;
  return {
    type: "https://eips.ethereum.org/EIPS/eip-8419#kya-discovery-v1",
    kyaRegistry: accountRef(chainId, registry.address),
    schemeRegistry: accountRef(chainId, schemes.address),
    ...offer,
  };
}
