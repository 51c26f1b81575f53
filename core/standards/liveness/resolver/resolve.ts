import type { Address } from "viem";
import * as z from "zod";
import { isSameHex } from "../../../formats/hex.ts";
import type { AnchorStateName } from "../anchor.ts";
import { type Envelope, envelopeSchema } from "../schema.ts";
import { sortFacets } from "./facets.ts";
import { type ResolverWorld, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { hasDigest, type Sources } from "./sources.ts";

type Resolution = Awaited<ReturnType<typeof resolveSnapshot>>;

/**
 * Works out, at one block, whether an anchor is alive and which of its claims count. All text in the answer is the
 * anchor's own.
 *
 * @example
 * const { resolvedState, facets } = await resolveAnchor(world, address, { trustedIssuers: [auditor] });
 * const vouchedFor = facets.current.filter(({ verification }) => verification?.status === "verified");
 */
export async function resolveAnchor(world: ResolverWorld, anchor: Address, sources: Sources = {}): Promise<Resolution> {
  return resolveSnapshot(await takeSnapshot(world, anchor, sources), sources);
}

export async function resolveSnapshot(snapshot: Snapshot, sources: Sources) {
  const { aid, now, record, intervals } = snapshot;
  const { state, document: _, ...anchor } = record;

  const doubt = state === "ACTIVE" ? doubtOfLife(snapshot) : undefined;
  const resolvedState: AnchorStateName = doubt === undefined ? state : "STALE";
  const { document, rejection } = acceptedDocument(snapshot);
  const { facets, reasons } = await sortFacets(document?.facets ?? [], snapshot, sources);
  const voided =
    intervals === null
      ? "The identity registry's logs and views disagree, so no agent's evidence is attributed."
      : undefined;

  return {
    aid,
    observedAt: now,
    onChainState: state,
    resolvedState,
    reasons: [doubt, voided, rejection, ...reasons].filter((reason) => reason !== undefined),
    ...anchor,
    authorityIntervals: intervals ?? [],
    registration: snapshot.registration?.value ?? null,
    document: document ?? null,
    facets,
    links: await Promise.all((document?.alsoKnownAs ?? []).map((link) => linkStatus(aid, link, sources))),
  };
}

const inactive = z.object({ active: z.literal(false) });

function doubtOfLife({ isForeign, registration }: Snapshot): string | undefined {
  if (isForeign) return "The anchor is bound in an identity registry that is not this world's.";
  if (inactive.safeParse(registration?.value).success)
    return "The agent's registration file says that it is not active.";
  return undefined;
}

function acceptedDocument({ aid, record, document }: Snapshot): { document?: Envelope; rejection?: string } {
  if (record.state === "RETIRED") return { rejection: "The anchor has retired, so its claims no longer count." };
  if (record.document === null) return {};
  if (document === null) return { rejection: "The AID Document could not be read." };
  if (!hasDigest(document, record.document.digest))
    return { rejection: "The AID Document does not have the digest on chain." };

  const { data, error } = envelopeSchema.safeParse(document.value);
  if (error) return { rejection: `The AID Document is malformed: ${z.prettifyError(error)}` };
  return isSameHex(data.aid, aid) ? { document: data } : { rejection: "The AID Document is another anchor's." };
}

/** Anyone can claim to be also known as anyone. Only a link that is returned may join two profiles. */
async function linkStatus(aid: string, link: string, sources: Sources) {
  const other = await sources.documentOf?.(link);
  if (!other) return { link, status: "unchecked" } as const;

  const isReturned = other.alsoKnownAs?.some((name) => isSameHex(name, aid) || isSameHex(name, `did:aid:${aid}`));
  return { link, status: isReturned ? "confirmed" : "unconfirmed" } as const;
}

const servicesSchema = z.object({
  services: z.array(z.object({ endpoint: z.unknown(), value: z.unknown() }).partial()),
});

/** Whether the anchor itself points to a discovery entry, named by its URL or identifier. Anyone can write one about it. */
export function acknowledges({ document, registration, authorityIntervals }: Resolution, entry: string): boolean {
  // Once the agent is sold, its registration file is the buyer's word.
  const holdsAgent = authorityIntervals.some(({ until }) => until === null);
  const services = (holdsAgent && servicesSchema.safeParse(registration).data?.services) || [];
  return [...(document?.alsoKnownAs ?? []), ...services.flatMap(({ endpoint, value }) => [endpoint, value])].includes(
    entry,
  );
}
