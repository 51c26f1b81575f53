import { z } from "zod";
import type { Actor } from "../../core/chain/actor.ts";
import { type Call, seam } from "../../core/chain/call.ts";
import type { CellDocuments } from "../../core/flows/documents.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { keccakJcs } from "../../core/formats/json.ts";
import { descriptorHash } from "../../core/standards/discovery/descriptors.ts";
import { commitDescriptor } from "../../core/standards/discovery/records.ts";
import { setDocumentCall } from "../../core/standards/liveness/document.ts";
import { publishVersion } from "../../core/standards/units/units.ts";
import type { World } from "../../core/world/world.ts";
import type { Cell } from "../../node/cell.ts";
import type { Identity } from "../birth/identity.ts";
import { FILES } from "./files.ts";
import type { Endpoints } from "./profile.ts";

/** The documents that the chain commits to. */
export const COMMITTED = ["registration", "aid", "descriptor", "unit"] as const;
export type Committed = (typeof COMMITTED)[number];

/** Where a registry says that a document is, and what it hashes to. ERC-8004 keeps no hash. */
export type Commitment = { uri: string; hash: string | null };
export type Commitments = Record<Committed, Commitment>;

/** All that a publication needs. With `endpoints`, the first two documents are committed by their URLs. */
export type Publication = { identity: Identity; documents: CellDocuments; endpoints?: Endpoints };

export async function readCommitments({ world, address }: Cell, identity: Identity): Promise<Commitments> {
  const { agentId, recordId, unitId } = identity;
  const units = world.units.registry;
  const [agentUri, [aidUri, digest], record, [boundaryHash, unitUri]] = await Promise.all([
    world.identity.registry.read("tokenURI", [agentId]),
    world.liveness.registry.read("documentURI", [address]),
    world.discovery.registry.read("recordOf", [recordId]),
    units.read("latestVersion", [unitId]).then((version) => units.read("versionOf", [unitId, version])),
  ]);
  return {
    registration: { uri: agentUri, hash: null },
    aid: { uri: aidUri, hash: digest },
    descriptor: { uri: record.descriptorURI, hash: record.descriptorHash },
    unit: { uri: unitUri, hash: boundaryHash },
  };
}

function wantedBy({ documents: { registration, aid, descriptor, unit }, endpoints }: Publication): Commitments {
  return {
    registration: { uri: endpoints?.registration ?? inlineUri(registration), hash: null },
    aid: { uri: endpoints?.aidDocument ?? inlineUri(aid), hash: keccakJcs(aid) },
    descriptor: { uri: inlineUri(descriptor), hash: descriptorHash(descriptor) },
    unit: { uri: inlineUri(unit), hash: keccakJcs(unit) },
  };
}

/** Makes the commitments named, in one batch. With none named it sends nothing. */
export function* commit(by: Actor, world: World, publication: Publication, names: readonly Committed[]): Flow<void> {
  const { identity, documents } = publication;
  const { registration, aid } = wantedBy(publication);
  const calls: Record<Committed, Call> = {
    registration: world.identity.registry.call("setAgentURI", [identity.agentId, registration.uri]),
    aid: setDocumentCall(world.liveness.registry, documents.aid, aid.uri),
    descriptor: commitDescriptor(world.discovery, identity.recordId, documents.descriptor),
    unit: publishVersion(world.units, identity.unitId, documents.unit),
  };
  if (names.length > 0) yield { by, calls: Object.fromEntries(names.map((name) => [name, seam(calls[name])])) };
}

export const readBackSchema = z.array(z.object({ commitment: z.string(), ok: z.boolean(), detail: z.string() }));
export type ReadBack = z.infer<typeof readBackSchema>;

export const placeOf = (uri: string) => (uri.startsWith("data:") ? "inline" : uri);

function faultOf(wanted: Commitment, found: Commitment): string | undefined {
  const [place, wantedPlace] = [placeOf(found.uri), placeOf(wanted.uri)];
  if (place !== wantedPlace) return `the chain has it ${where(place)}, and it belongs ${where(wantedPlace)}`;
  if (found.hash !== wanted.hash) return `the chain has the hash ${found.hash}, and it is now ${wanted.hash}`;
  return found.uri === wanted.uri ? undefined : "the chain has another text";
}

const where = (place: string) => (place === "inline" ? place : place === "" ? "nowhere" : `at ${place}`);

/** Each commitment against the chain, and the names of those that differ. */
export function compare(publication: Publication, found: Commitments): { readBack: ReadBack; differing: Committed[] } {
  const wanted = wantedBy(publication);
  const rows = COMMITTED.map((name) => ({ name, fault: faultOf(wanted[name], found[name]) }));
  return {
    readBack: rows.map(({ name, fault }) => ({
      commitment: FILES[name],
      ok: fault === undefined,
      detail: fault ?? `committed ${where(placeOf(found[name].uri))}`,
    })),
    differing: rows.filter(({ fault }) => fault !== undefined).map(({ name }) => name),
  };
}
