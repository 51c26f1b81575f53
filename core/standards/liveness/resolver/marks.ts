import type { Hex } from "viem";
import { isSameHex } from "../../../formats/hex.ts";
import type { Facet } from "../schema.ts";
import { isSurelyBefore, type ProvenTime, toleranceOf } from "./clocks.ts";
import type { AuthorityInterval } from "./intervals.ts";
import type { Exclusivity, LogEntry } from "./issuer-log.ts";

/** A well-formed facet, with what its timestamp proof and its issuer's log came to. */
export type Examined = { facet: Facet; proven?: ProvenTime; exclusivity: Exclusivity; replacement?: LogEntry };

/** Evidence of these kinds belongs to an agent, and so to whichever anchor held the agent at the time. */
export const isAgentKeyed = ({ resolver }: Facet) => resolver.kind.startsWith("erc8004-");

/** Whether the anchor had authority when the facet was observed: over that very agent, if the facet is an agent's. */
export function attributionOf(facet: Facet, chainId: number, intervals: readonly AuthorityInterval[]) {
  const { resolver } = facet;
  const isItsAgent = ({ registry, agentId }: AuthorityInterval) =>
    resolver.chainId === chainId &&
    resolver.agentId !== undefined &&
    BigInt(resolver.agentId) === agentId &&
    (resolver.kind !== "erc8004-identity" || isSameHex(resolver.registry, registry));

  const time = facet.observedAt ?? facet.validFrom;
  const covering = intervals.filter(
    ({ from, until }) => time !== undefined && from <= time && time < (until ?? Infinity),
  );
  const covered = isAgentKeyed(facet) ? covering.some(isItsAgent) : covering.length > 0;
  return covered ? "in-interval" : "outside-interval";
}

type Timing = { timing: "none" | "pre-outcome" | "integrity-only"; timingReason?: string };

/** Whether the claim was provably made before its outcome could be known. */
export function timingOf({ facet, proven, exclusivity }: Examined): Timing {
  const integrityOnly = (timingReason: string): Timing => ({ timing: "integrity-only", timingReason });
  if (facet.committedAt === undefined) return { timing: "none" };
  if (proven === undefined) return integrityOnly("the timestamp proof was not verified");

  const outcome = facet.subjectWindow?.until;
  if (outcome === undefined) return integrityOnly("the facet names no period that it is about");
  if (proven.at >= outcome) return integrityOnly("it was committed after the period ended");
  if (!isSurelyBefore(proven, outcome)) {
    return integrityOnly(
      `it was committed within the clock's tolerance (${toleranceOf(proven)} s) of the period's end`,
    );
  }
  if (["undeclared", "missing", "duplicate"].includes(exclusivity)) {
    return integrityOnly(`the issuer's log does not show it to be the only claim (${exclusivity})`);
  }
  return { timing: "pre-outcome" };
}

export type Supersession = {
  supersededBy: Hex;
  supersessionTiming: "before-outcome" | "not-before-outcome" | "unknown";
  /** The issuer stood by a final claim until the outcome was known, and then took it back. */
  reversedAfterOutcome: boolean;
};

/** The other facets of a document that claim to replace this one, whoever issued them. */
export const claimantsOf = (facet: Facet, all: readonly Examined[]) =>
  all.filter((other) => other.facet !== facet && isSameHex(other.facet.supersedes, facet.digest));

/** How the facet's own issuer replaced it, in the document or in its log. */
export function supersessionOf(examined: Examined, all: readonly Examined[]): Supersession | undefined {
  const { facet } = examined;
  const inDocument = claimantsOf(facet, all).find((other) => isSameHex(other.facet.issuer, facet.issuer));
  // The log comes first, because the subject chooses what the document shows.
  const replacement =
    examined.replacement ?? (inDocument && { content: inDocument.facet.digest, proven: inDocument.proven });
  if (replacement === undefined) return undefined;

  const supersessionTiming = whenReplaced(replacement.proven, facet.subjectWindow?.until);
  const wasFirm = facet.finality !== "provisional" && timingOf(examined).timing === "pre-outcome";
  return {
    supersededBy: replacement.content,
    supersessionTiming,
    reversedAfterOutcome: wasFirm && supersessionTiming === "not-before-outcome",
  };
}

function whenReplaced(proven: ProvenTime | undefined, outcome: number | undefined): Supersession["supersessionTiming"] {
  if (proven === undefined || outcome === undefined) return "unknown";
  return isSurelyBefore(proven, outcome) ? "before-outcome" : "not-before-outcome";
}

/** Whether a provisional claim's issuer still has time to confirm it. */
export function finalizationOf({ finality, finalizeBy }: Facet, now: number) {
  if (finality !== "provisional" || finalizeBy === undefined) return undefined;
  return now < finalizeBy ? "open" : "overdue";
}
