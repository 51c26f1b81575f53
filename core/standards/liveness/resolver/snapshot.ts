import { type Address, type Hex, isAddressEqual } from "viem";
import { unlessReverted } from "../../../chain/revert.ts";
import { keccakText } from "../../../formats/json.ts";
import type { World } from "../../../world/world.ts";
import { type AnchorRecord, aidOf, readAnchor } from "../anchor.ts";
import type { Facet } from "../schema.ts";
import { type AuthorityInterval, authorityIntervals } from "./intervals.ts";
import { type Content, contentAt, type Sources } from "./sources.ts";
import { type FoundAssertion, findAssertion } from "./verification.ts";

export type ResolverWorld = Pick<World, "chainId" | "reader" | "identity" | "liveness" | "standing">;

/** What the chain says of an anchor at one block, and what the URIs there lead to. Nothing in it has been judged. */
export type Snapshot = {
  chainId: number;
  aid: string;
  now: number;
  record: AnchorRecord;
  /** The anchor is bound in an identity registry that is not the world's. Such a one may say anything, and is not asked. */
  isForeign: boolean;
  registration: Content | null;
  document: Content | null;
  /** Null where the identity registry's logs disagree with its views. */
  intervals: AuthorityInterval[] | null;
  /** The digest that `setFacet` recorded for a type, if any. */
  recordedDigest(facetType: string): Promise<Hex | undefined>;
  assertionBehind(facet: Facet): Promise<FoundAssertion | null>;
};

export async function takeSnapshot(world: ResolverWorld, anchor: Address, sources: Sources): Promise<Snapshot> {
  const block = await world.reader.block();
  const liveness = world.liveness.registry.at(block.number);
  const identity = world.identity.registry.at(block.number);
  const standing = {
    registry: world.standing.registry.at(block.number),
    schemes: world.standing.schemes.at(block.number),
  };

  const record = await readAnchor(liveness, anchor);
  const { binding } = record;
  const isForeign = binding !== null && !isAddressEqual(binding.registry, identity.address);
  const agentUri = binding && !isForeign ? await unlessReverted(identity.read("tokenURI", [binding.agentId])) : null;

  const [registration, document, intervals] = await Promise.all([
    agentUri ? contentAt(agentUri, sources) : null,
    record.document && contentAt(record.document.uri, sources),
    authorityIntervals({ liveness, identity }, anchor, sources.fromBlock),
  ]);

  return {
    chainId: world.chainId,
    aid: aidOf(world.chainId, anchor),
    now: Number(block.timestamp),
    record,
    isForeign,
    registration,
    document,
    intervals,
    assertionBehind: (facet) => findAssertion(standing, anchor, facet, sources),
    async recordedDigest(facetType) {
      const { digest, validUntil } = await liveness.read("getFacet", [anchor, keccakText(facetType)]);
      return validUntil === 0n ? undefined : digest;
    },
  };
}
