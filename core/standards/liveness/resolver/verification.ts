import { type Address, type Hex, zeroHash } from "viem";
import { unlessReverted } from "../../../chain/revert.ts";
import { isSameHex } from "../../../formats/hex.ts";
import { keccakJcs } from "../../../formats/json.ts";
import type { StandingContracts } from "../../standing/contracts.ts";
import { readScheme } from "../../standing/schemes.ts";
import { accountSubject } from "../../standing/subjects.ts";
import { aidOf } from "../anchor.ts";
import { standingContent } from "../facets.ts";
import type { Facet } from "../schema.ts";
import type { Sources } from "./sources.ts";

/** A live ERC-8419 assertion about the anchor, by an issuer that the reader trusts. */
export type FoundAssertion = {
  assertionId: Hex;
  level: number;
  expiresAt: bigint;
  claimDigest: Hex;
  isProved: boolean;
};

/** A facet's `issuer` and `provenance` are only its subject's word. This is what became of checking them. */
export type Verification = {
  status: "verified" | "unverified" | "self-asserted";
  reason?: string;
  assertion?: FoundAssertion;
};

/** Looks in the world's own registry, whichever the facet names: any other could answer as its subject likes. */
export async function findAssertion(
  { registry, schemes }: Pick<StandingContracts, "registry" | "schemes">,
  anchor: Address,
  { resolver, issuer: claimed }: Facet,
  sources: Sources,
): Promise<FoundAssertion | null> {
  const { chainId } = registry.reader;
  const { schemeId } = resolver;
  const issuer = sources.trustedIssuers?.find((trusted) => isSameHex(aidOf(chainId, trusted), claimed));
  if (issuer === undefined || schemeId === undefined) return null;

  const resolved = await unlessReverted(
    registry.read("resolve", [accountSubject(chainId, anchor), schemeId, [issuer]]),
  );
  if (resolved === null || resolved[2] === zeroHash) return null;

  const [level, expiresAt, assertionId] = resolved;
  const [{ claimDigest }, { mode, descriptor }] = await Promise.all([
    registry.read("getAssertion", [assertionId]),
    readScheme({ schemes }, schemeId),
  ]);
  // Credit must expire, so an endless assertion counts only under a scheme that can be seen to be of another kind.
  if (expiresAt === 0n && (descriptor === null || descriptor.kind === "credit")) return null;

  return { assertionId, level, expiresAt, claimDigest, isProved: mode === "proved" };
}

export async function verify(
  facet: Facet,
  assertionBehind: (facet: Facet) => Promise<FoundAssertion | null>,
): Promise<Verification> {
  const { provenance, resolver, digest } = facet;
  if (provenance === "SELF") return { status: "self-asserted" };
  if (provenance === "OBSERVED" && resolver.schemeId === undefined) {
    return { status: "self-asserted", reason: "no scheme pins how it was observed" };
  }
  if (resolver.kind !== "erc8419-assertion") return { status: "unverified", reason: "it cites no ERC-8419 assertion" };

  const assertion = await assertionBehind(facet);
  if (assertion === null)
    return { status: "unverified", reason: "no trusted issuer has an assertion behind it that counts" };
  if (provenance === "PROVED" && !assertion.isProved) {
    return { status: "unverified", reason: "the assertion was attested, not proved", assertion };
  }
  if (!isSameHex(digest, assertion.claimDigest) && !isSameHex(digest, keccakJcs(standingContent(assertion)))) {
    return { status: "unverified", reason: "the assertion does not vouch for this content", assertion };
  }
  return { status: "verified", assertion };
}
