import type { Address, Hex } from "viem";
import { inlineUri } from "../../formats/data-uri.ts";
import { keccakJcs } from "../../formats/json.ts";
import { type AgentRef, agentIdInJson } from "../identity/agent.ts";
import type { RegistrationFile, Service } from "../identity/registration.ts";
import { aidOf } from "./anchor.ts";
import type { Facet } from "./schema.ts";

export const IDENTITY_FACET = "aid:core/identity/v1";
const STANDING_FACET = "aid:core/kya/v1";
export const SKILLS_FACET = "aid:skills/erc8338/v1";
const ENDPOINTS_FACET = "aid:x/foga/endpoints/v1";

/** Every facet expires. What an anchor says of itself holds for a year, in seconds. */
const YEAR = 31_536_000;

type Identity = { anchor: Address; agent: AgentRef; registration: RegistrationFile; observedAt: bigint };

/** The anchor's word that this registration file is its agent's. `observedAt` must not precede the binding. */
export function identityFacet({ anchor, agent, registration, observedAt }: Identity): Facet {
  const { chainId, registry, agentId } = agent;
  return {
    facetType: IDENTITY_FACET,
    provenance: "SELF",
    issuer: aidOf(chainId, anchor),
    observedAt: Number(observedAt),
    validUntil: Number(observedAt) + YEAR,
    digest: keccakJcs(registration),
    access: { mode: "PUBLIC" },
    resolver: { kind: "erc8004-identity", chainId, registry, agentId: agentIdInJson(agentId) },
  };
}

/** An ERC-8419 assertion about the anchor, and the registry that holds it. */
export type Standing = {
  registry: Address;
  schemeId: Hex;
  issuer: Address;
  assertionId: Hex;
  level: number;
  expiresAt: bigint;
};

/** The content behind a standing facet: what the registry's `resolve` answers, so any reader can rebuild it. */
export function standingContent({
  assertionId,
  level,
  expiresAt,
}: Pick<Standing, "assertionId" | "level" | "expiresAt">) {
  return { assertionId, level, expiresAt: Number(expiresAt) };
}

/** Points readers at an issuer's assertion. It expires with the assertion, or in a year if that is as good as never. */
export function standingFacet(input: { chainId: number; standing: Standing; observedAt: bigint }): Facet {
  const { chainId, standing, observedAt } = input;
  const { registry, schemeId, issuer, expiresAt } = standing;
  return {
    facetType: STANDING_FACET,
    provenance: "ATTESTED",
    issuer: aidOf(chainId, issuer),
    observedAt: Number(observedAt),
    validUntil: expiresAt === 0n || expiresAt > Number.MAX_SAFE_INTEGER ? Number(observedAt) + YEAR : Number(expiresAt),
    digest: keccakJcs(standingContent(standing)),
    access: { mode: "PUBLIC" },
    resolver: { kind: "erc8419-assertion", chainId, registry, schemeId, issuers: [issuer] },
  };
}

export type HeldSkills = {
  chainId: number;
  anchor: Address;
  skillToken: Address;
  skills: readonly { tokenId: bigint; packageHash: Hex }[];
  observedAt: bigint;
};

/** The content behind a skills facet: the tokens held at `observedAt`, by rising id, so any reader can rebuild it. */
export function skillsContent({ chainId, anchor, skillToken, skills, observedAt }: HeldSkills) {
  const at = Number(observedAt);
  return {
    facetType: SKILLS_FACET,
    subject: aidOf(chainId, anchor),
    observedAt: at,
    openWindow: YEAR,
    historyWindow: YEAR,
    records: skills
      .toSorted((a, b) => Number(a.tokenId - b.tokenId))
      .map(({ tokenId, packageHash }) => ({
        chainId,
        contract: skillToken,
        tokenId: tokenId.toString(),
        packageHash,
        role: "owner",
        status: "open",
        at,
      })),
  };
}

/** Points readers at the ERC-8338 skills that the anchor holds. */
export function skillsFacet(held: HeldSkills): Facet {
  const { chainId, anchor, skillToken, observedAt } = held;
  return {
    facetType: SKILLS_FACET,
    provenance: "OBSERVED",
    issuer: aidOf(chainId, anchor),
    observedAt: Number(observedAt),
    validUntil: Number(observedAt) + YEAR,
    digest: keccakJcs(skillsContent(held)),
    access: { mode: "PUBLIC" },
    resolver: { kind: "erc8338", chainId, contracts: [skillToken], roles: ["owner"] },
  };
}

type Reachable = { chainId: number; anchor: Address; services: readonly Service[]; observedAt: bigint };

/** The anchor's word on where it can be called. The facet carries its own content. */
export function endpointsFacet({ chainId, anchor, services, observedAt }: Reachable): Facet {
  const content = Object.fromEntries(services.map(({ name, endpoint }) => [name, endpoint]));
  return {
    facetType: ENDPOINTS_FACET,
    provenance: "SELF",
    issuer: aidOf(chainId, anchor),
    observedAt: Number(observedAt),
    validUntil: Number(observedAt) + YEAR,
    digest: keccakJcs(content),
    access: { mode: "PUBLIC" },
    resolver: { kind: "uri" },
    uri: inlineUri(content),
  };
}

/**
 * A facet as of now, unless an earlier one says the same and has half its year left. So a document that is made again
 * changes only when its meaning does, or in good time before it expires.
 */
export function keptOrRenewed(make: (observedAt: bigint) => Facet, earlier: readonly Facet[], now: bigint): Facet {
  const kept = earlier.find((facet) => {
    const { observedAt = 0 } = facet;
    return Number(now) - observedAt < YEAR / 2 && keccakJcs(make(BigInt(observedAt))) === keccakJcs(facet);
  });
  return kept ?? make(now);
}
