import { isAddressEqual } from "viem";
import { cellDocuments } from "../../core/flows/documents.ts";
import type { Standing } from "../../core/standards/liveness/facets.ts";
import { contentAt } from "../../core/standards/liveness/resolver/sources.ts";
import { aidDocumentSchema, type Facet } from "../../core/standards/liveness/schema.ts";
import { readStanding } from "../../core/standards/standing/assertions.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import type { Cell } from "../../node/cell.ts";
import { identityOf } from "../birth/identity.ts";
import { heldSkills } from "../skills/held.ts";
import { agentCardOf } from "./agent-card.ts";
import { lastBuild } from "./build.ts";
import { type Commitments, readCommitments } from "./commitments.ts";
import { mcpServerOf } from "./mcp-server.ts";
import { endpointsOf, profileOf } from "./profile.ts";

/** The documents as the cell's file and the chain make them now, and what the chain commits to. It changes nothing. */
export async function draftDocuments(cell: Cell) {
  const { config, world, address, store } = cell;
  const identity = await identityOf(store);
  const observedAt = await cell.chain.now();
  const [onChain, standing, skills] = await Promise.all([
    readCommitments(cell, identity),
    standingOf(cell),
    ownedSkills(cell),
  ]);

  const profile = profileOf(config, { ...identity, chainId: world.chainId, account: address });
  const earlier = await earlierFacets(cell, onChain);
  const documents = {
    ...cellDocuments(world, address, { agentId: identity.agentId, profile, standing, skills, observedAt, earlier }),
    agentCard: await agentCardOf(cell),
    mcpServer: mcpServerOf(config),
  };
  return { draft: { identity, documents, endpoints: endpointsOf(config) }, onChain };
}

/** The best assertion that counts, under the scheme and the issuers of the cell's file. */
async function standingOf({ config, world, address }: Cell): Promise<Standing | undefined> {
  if (config.identity.standing === undefined) return undefined;
  const { schemeId, issuers } = config.identity.standing;
  const assertions = await readStanding(world.standing, accountSubject(world.chainId, address), schemeId, issuers);
  const [best] = assertions.sort((a, b) => b.level - a.level);
  return best && { ...best, registry: world.standing.registry.address };
}

/** The owner can move or update a token without the node, so the chain has the last word on each held skill. */
async function ownedSkills({ world, store, address }: Cell) {
  const { token } = world.skills;
  const skills = (await heldSkills(store)).map(async (held) => {
    const id = [held.tokenId] as const;
    const [owner, { packageHash }] = await Promise.all([token.read("ownerOf", id), token.read("skillOf", id)]);
    return isAddressEqual(owner, address) ? [{ ...held, packageHash }] : [];
  });
  return (await Promise.all(skills)).flat();
}

/** Those that the chain has come first, since keeping one of them costs nothing. */
async function earlierFacets({ store }: Cell, { aid }: Commitments): Promise<Facet[]> {
  const inline = aidDocumentSchema.safeParse((await contentAt(aid.uri, {}))?.value).data;
  return [...(inline?.facets ?? []), ...((await lastBuild(store))?.facets ?? [])];
}
