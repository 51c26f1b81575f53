import type { Address, Hex } from "viem";
import type { Actor } from "../chain/actor.ts";
import { type Calls, seam } from "../chain/call.ts";
import { FogaError } from "../errors.ts";
import { inlineUri } from "../formats/data-uri.ts";
import { jcs } from "../formats/json.ts";
import { recordIdOf } from "../standards/discovery/anchors.ts";
import { agentDescriptor } from "../standards/discovery/descriptors.ts";
import { registerRecord } from "../standards/discovery/records.ts";
import { type AgentProfile, registrationFile } from "../standards/identity/registration.ts";
import { aidDocument, didService, setDocumentCall } from "../standards/liveness/document.ts";
import {
  endpointsFacet,
  identityFacet,
  keptOrRenewed,
  type Standing,
  skillsFacet,
  standingFacet,
} from "../standards/liveness/facets.ts";
import type { AidDocument, Facet } from "../standards/liveness/schema.ts";
import { cellUnit } from "../standards/units/definitions.ts";
import { registerUnit } from "../standards/units/units.ts";
import type { World } from "../world/world.ts";
import type { Flow } from "./flow.ts";

type Registries = Pick<World, "chainId" | "identity" | "skills" | "liveness" | "discovery" | "units">;

/** What a cell's documents are made from. `observedAt` is a block time, no earlier than the cell's binding. */
export type CellFacts = {
  agentId: bigint;
  profile: AgentProfile;
  standing?: Standing;
  skills?: readonly { name: string; tokenId: bigint; packageHash: Hex; offered: boolean }[];
  observedAt: bigint;
  /** The facets of its earlier AID documents. One that is still true is kept as it was. */
  earlier?: readonly Facet[];
};

export type CellDocuments = ReturnType<typeof cellDocuments>;

export type Introduced = { recordId: Hex; unitId: bigint; document: AidDocument };

/** In base64, any one document of this size still fits the contract that holds it. */
const MAX_DOCUMENT_BYTES = 18_000;

/** The four documents by which a cell is known: one each for ERC-8004, ERC-8434, ERC-8444 and ERC-8454. */
export function cellDocuments(
  world: Pick<World, "chainId" | "identity" | "skills">,
  account: Address,
  { agentId, profile, standing, skills = [], observedAt: now, earlier = [] }: CellFacts,
) {
  const { chainId } = world;
  const { name, description, services = [] } = profile;
  const agent = { chainId, registry: world.identity.registry.address, agentId };
  const registration = registrationFile(agent, { ...profile, services: [...services, didService(chainId, account)] });

  const subject = { chainId, anchor: account, skillToken: world.skills.token.address };
  const makers = [(observedAt: bigint) => identityFacet({ ...subject, agent, registration, observedAt })];
  if (standing) makers.push((observedAt) => standingFacet({ chainId, standing, observedAt }));
  if (skills.length > 0) makers.push((observedAt) => skillsFacet({ ...subject, skills, observedAt }));
  if (services.length > 0) makers.push((observedAt) => endpointsFacet({ ...subject, services, observedAt }));
  const facets = makers.map((make) => keptOrRenewed(make, earlier, now));

  const endpoint = services.find((service) => service.name === "A2A")?.endpoint;
  const offered = skills.filter((skill) => skill.offered).map((skill) => skill.name);
  const documents = {
    registration,
    aid: aidDocument(account, agent, facets),
    descriptor: agentDescriptor({ chainId, account, name, description, endpoint, skills: offered }),
    unit: cellUnit({ chainId, account, name }),
  };

  const bytes = Buffer.byteLength(jcs(documents));
  if (bytes <= MAX_DOCUMENT_BYTES) return documents;
  throw new FogaError(`The cell's documents come to ${bytes} bytes, and at most ${MAX_DOCUMENT_BYTES} fit on chain.`, {
    next: "Shorten its description, or give its image by URL.",
  });
}

/** The calls that `introduceCell` makes, for a flow that only previews them. */
export const INTRODUCTION = ["registration", "document", "record", "unit"] as const;

/** A newly bound cell publishes its documents, inline, and so gains a discovery record and a unit. */
export function* introduceCell(
  by: Actor,
  world: Registries,
  facts: CellFacts,
  alongside: Calls = {},
): Flow<Introduced> {
  const { registration, aid, descriptor, unit } = cellDocuments(world, by.address, facts);
  const anchor = { target: by.address, id: 0n };

  const calls = {
    registration: world.identity.registry.call("setAgentURI", [facts.agentId, inlineUri(registration)]),
    document: seam(setDocumentCall(world.liveness.registry, aid)),
    record: seam(registerRecord(world.discovery, anchor, descriptor)),
    unit: seam(registerUnit(world.units, unit)),
    ...alongside,
  };
  const { unitId } = world.units.registry.event("UnitRegistered", yield { by, calls });
  return { recordId: recordIdOf(world.chainId, anchor), unitId, document: aid };
}
