import * as z from "zod";
import { isSameHex } from "../../../formats/hex.ts";
import { type Facet, facetSchema } from "../schema.ts";
import { consultLog, type Exclusivity } from "./issuer-log.ts";
import {
  attributionOf,
  claimantsOf,
  type Examined,
  finalizationOf,
  isAgentKeyed,
  type Supersession,
  supersessionOf,
  timingOf,
} from "./marks.ts";
import type { Snapshot } from "./snapshot.ts";
import { contentAt, hasDigest, type Sources } from "./sources.ts";
import { type Verification, verify } from "./verification.ts";

/** A facet with the resolver's marks. */
type MarkedFacet = Facet &
  Partial<Supersession> &
  ReturnType<typeof timingOf> & {
    observedAt: number;
    attribution: ReturnType<typeof attributionOf>;
    exclusivity: Exclusivity;
    finality: "provisional" | "final";
    finalization?: "open" | "overdue";
    /** Only a current facet is verified. */
    verification?: Verification;
  };

type SortedFacets = {
  current: MarkedFacet[];
  /** Expired or superseded. */
  history: MarkedFacet[];
  /** An agent's evidence from a time when this anchor did not speak for that agent. */
  unattributable: MarkedFacet[];
  invalid: { facet: unknown; reason: string }[];
};

/** Sorts a document's facets, each list in the document's order. `reasons` reports claims that were overlooked. */
export async function sortFacets(listed: readonly unknown[], snapshot: Snapshot, sources: Sources) {
  const facets: SortedFacets = { current: [], history: [], unattributable: [], invalid: [] };
  const reasons: string[] = [];

  const valid: Examined[] = [];
  for (const facet of listed) {
    const examined = await examine(facet, snapshot, sources);
    if (typeof examined === "string") facets.invalid.push({ facet, reason: examined });
    else valid.push(examined);
  }

  for (const examined of valid) {
    const { facet } = examined;
    const marked = mark(examined, valid, snapshot);
    if (claimantsOf(facet, valid).some((other) => !isSameHex(other.facet.issuer, facet.issuer))) {
      reasons.push(`Another issuer claims to supersede ${facet.digest}, which only its own issuer can do.`);
    }

    if (isAgentKeyed(facet) && marked.attribution === "outside-interval") facets.unattributable.push(marked);
    else if (marked.supersededBy !== undefined || facet.validUntil <= snapshot.now) facets.history.push(marked);
    else {
      const verification = await verify(facet, snapshot.assertionBehind);
      facets.current.push({ ...marked, finalization: finalizationOf(facet, snapshot.now), verification });
    }
  }
  return { facets, reasons };
}

/** Gives the reason in its place, for a facet that is invalid. */
async function examine(listed: unknown, snapshot: Snapshot, sources: Sources): Promise<Examined | string> {
  const { data: facet, error } = facetSchema.safeParse(listed);
  if (error) return `it is malformed: ${z.prettifyError(error)}`;
  if ((facet.validFrom ?? 0) > snapshot.now) return "it is not yet valid";

  const recorded = facet.provenance === "SELF" ? await snapshot.recordedDigest(facet.facetType) : undefined;
  if (recorded !== undefined && !isSameHex(recorded, facet.digest))
    return "the registry records another digest for its type";

  const content = await contentOf(facet, snapshot, sources);
  if (content !== null && !hasDigest(content, facet.digest, facet.digestAlg)) return "its content has another digest";

  const log = (await sources.logOf?.(facet.issuer)) ?? null;
  return { facet, proven: await provenTimeOf(facet, sources), ...consultLog(snapshot.aid, facet, log) };
}

/** Public content, where it can be had. That of the bound agent's identity facet is its registration file. */
async function contentOf({ access, uri, resolver }: Facet, { record, registration }: Snapshot, sources: Sources) {
  if (access.mode !== "PUBLIC") return null;
  if (resolver.kind === "erc8004-identity" && `${resolver.agentId}` === `${record.binding?.agentId}`)
    return registration;
  return uri === undefined ? null : contentAt(uri, sources);
}

async function provenTimeOf({ committedAt, digest }: Facet, { clocks }: Sources) {
  if (committedAt === undefined) return undefined;

  const proven = await clocks?.[committedAt.anchor]?.(committedAt.proof, digest);
  return proven ? { ...proven, clock: committedAt.anchor } : undefined;
}

function mark(examined: Examined, all: readonly Examined[], { chainId, intervals, now }: Snapshot): MarkedFacet {
  const { facet, exclusivity } = examined;
  return {
    ...facet,
    observedAt: facet.observedAt ?? facet.validFrom ?? now,
    finality: facet.finality ?? "final",
    attribution: attributionOf(facet, chainId, intervals ?? []),
    exclusivity,
    ...timingOf(examined),
    ...supersessionOf(examined, all),
  };
}
