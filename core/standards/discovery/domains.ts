import type { Address } from "viem";
import * as z from "zod";
import { keccakText } from "../../formats/json.ts";
import type { DiscoveryContracts } from "./contracts.ts";
import { controllerDid } from "./descriptors.ts";
import type { DiscoveryRecord } from "./records.ts";

type DomainClaim = { domain: string; controller: Address; nonce: bigint; deadline: bigint };

/** How far a record's controller is tied to the domain in its URN, and whether that URN is the record's true name. */
export type DomainBinding = {
  binding: "none" | "third-party" | "claimed" | "contested" | "verified";
  canonical: boolean;
};

/** What a domain serves at `/.well-known/ard.json`. A member of the wrong shape acknowledges nobody. */
const manifestSchema = z
  .object({
    "value:controllers": z.array(z.unknown()).catch([]),
    entries: z.array(z.record(z.string(), z.unknown()).catch({})).catch([]),
  })
  .catch({ "value:controllers": [], entries: [] });

/** What a controller signs for `claimDomainBySig`. Only its deadline or the use of its nonce ends it: keep it short. */
export function domainClaimTypedData(chainId: number, registry: Address, claim: DomainClaim) {
  return {
    domain: { name: "ARD Onchain Registry", version: "1", chainId, verifyingContract: registry },
    types: {
      DomainClaim: [
        { name: "domain", type: "string" },
        { name: "controller", type: "address" },
        { name: "nonce", type: "uint256" },
        { name: "deadline", type: "uint256" },
      ],
    },
    primaryType: "DomainClaim",
    message: claim,
  } as const;
}

/** The publisher's domain in an identifier, or null where it is not of the form `urn:air:<domain>:...`. */
export const publisherOf = (urn: string): string | null => /^urn:air:([^:]+):/.exec(urn)?.[1]?.toLowerCase() ?? null;

/** `manifestOf` gives the JSON that a domain serves, if any. It is asked only about a claimed, and so valid, name. */
export async function domainBindingOf(
  { registry }: DiscoveryContracts,
  { urn, controller }: Pick<DiscoveryRecord, "urn" | "controller">,
  manifestOf: (domain: string) => Promise<unknown>,
): Promise<DomainBinding> {
  const domain = publisherOf(urn);
  if (domain === null) return { binding: "none", canonical: false };

  const domainHash = keccakText(domain);
  if (!(await registry.read("hasClaim", [domainHash, controller]))) return { binding: "third-party", canonical: false };

  const { entries, "value:controllers": controllers } = manifestSchema.parse(await manifestOf(domain));
  const did = controllerDid(registry.reader.chainId, controller);
  const acknowledged = [...controllers, ...entries.map((entry) => entry["value:controller"])];
  if (acknowledged.some((named) => typeof named === "string" && named.trim().toLowerCase() === did)) {
    return { binding: "verified", canonical: entries.some(({ identifier }) => identifier === urn) };
  }

  // Claims are unlimited, so this list is read last: a crowd of them cannot keep an owner from being verified.
  const claimants = await registry.read("claimsOf", [domainHash]);
  return { binding: claimants.length > 1 ? "contested" : "claimed", canonical: false };
}
