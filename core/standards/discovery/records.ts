import type { Address, Hex } from "viem";
import * as z from "zod";
import type { Call, Linkable } from "../../chain/call.ts";
import type { BlockRange } from "../../chain/reader.ts";
import { inlineJson, inlineUri } from "../../formats/data-uri.ts";
import { enumeration, type NameIn } from "../../formats/enumeration.ts";
import { type Anchor, KINDS, type Kind, kindId, kindOf } from "./anchors.ts";
import type { DiscoveryContracts } from "./contracts.ts";
import { type Descriptor, descriptorHash, digestRef } from "./descriptors.ts";

export const RecordStatus = enumeration("None", "Active", "Suspended", "Retired");

/** A record and what its adapter says of it, all at one block. */
export type DiscoveryRecord = Anchor & {
  recordId: Hex;
  /** Null for a kind that the standard does not define. */
  kind: Kind | null;
  status: NameIn<typeof RecordStatus>;
  descriptorHash: Hex;
  descriptorURI: string;
  urn: string;
  attestor: Address;
  controller: Address;
  /** Whether the present controller committed the descriptor. If not, it may still name a seller's endpoint and payee. */
  adopted: boolean;
  backed: boolean;
  /** 0 is dormant, 1 anchored, and 2 backed by the very content that the descriptor names. */
  level: 0 | 1 | 2;
  /** Null unless it is inline, is of the record's kind and has the record's hash. */
  descriptor: Descriptor | null;
};

/** Only what we rely on is demanded, so the entries of builders that bend the format still read. */
const descriptorSchema = z
  .object({ identifier: z.string(), displayName: z.string(), type: z.string(), "value:kind": z.enum(KINDS) })
  .catchall(z.json());

const provenanceSchema = z.object({ packageDigest: z.string().toLowerCase() });

/**
 * The call by which an anchor's controller records it. The id may be the result of a mint in the same stage.
 *
 * @example
 * registerRecord(world.discovery, { target: token.address, id: tokenId }, skillDescriptor(skill));
 */
export function registerRecord(
  { registry }: DiscoveryContracts,
  anchor: Linkable<Anchor>,
  descriptor: Descriptor,
): Call {
  const kind = kindId(descriptor["value:kind"]);
  return registry.call("register", [kind, anchor.target, anchor.id, ...commitment(descriptor)]);
}

/** The call that gives a record a new descriptor. With the one that it already has, a new controller adopts it. */
export function commitDescriptor({ registry }: DiscoveryContracts, recordId: Hex, descriptor: Descriptor): Call {
  return registry.call("updateDescriptor", [recordId, ...commitment(descriptor)]);
}

const commitment = (descriptor: Descriptor) =>
  [descriptorHash(descriptor), inlineUri(descriptor), descriptor.identifier] as const;

/** The record with this id, or null where there is none. Nothing is fetched: a stranger chose the URI. */
export async function readRecord({ registry }: DiscoveryContracts, recordId: Hex): Promise<DiscoveryRecord | null> {
  return recordIn(registry.at((await registry.reader.block()).number), recordId);
}

/**
 * The tenders on offer, oldest first: each record is active, adopted, backed and readable.
 * Any contract can pose as a tender, so only those of `token` are considered.
 */
export async function findTasks(
  { registry }: DiscoveryContracts,
  { token, fromBlock }: { token: Address } & Pick<BlockRange, "fromBlock">,
): Promise<DiscoveryRecord[]> {
  const pinned = registry.at((await registry.reader.block()).number);
  const registered = await pinned.scan("Registered", { args: { kind: kindId("task"), target: token }, fromBlock });
  const records = await Promise.all(registered.map(({ args }) => recordIn(pinned, args.recordId)));
  return records
    .filter((record) => record !== null)
    .filter(({ level, adopted, backed }) => level > 0 && adopted && backed);
}

/** The same, from a registry that is already pinned to a block. */
export async function recordIn(
  registry: DiscoveryContracts["registry"],
  recordId: Hex,
): Promise<DiscoveryRecord | null> {
  const { updatedAt: _, ...stored } = await registry.read("recordOf", [recordId]);
  if (stored.status === RecordStatus.None) return null;

  const kind = kindOf(stored.kind);
  const [controller, backed, hint, descriptor] = await Promise.all([
    registry.read("controllerOf", [recordId]),
    registry.read("backed", [recordId]),
    registry.read("anchorHintOf", [recordId]),
    committedDescriptor(stored.descriptorURI, stored.descriptorHash, kind),
  ]);
  const isAnchored = stored.status === RecordStatus.Active && descriptor !== null;

  return {
    ...stored,
    recordId,
    kind,
    status: RecordStatus.nameOf(stored.status),
    controller,
    adopted: controller === stored.attestor,
    backed,
    level: !isAnchored ? 0 : backed && namesContent(descriptor, hint) ? 2 : 1,
    descriptor,
  };
}

/** The inline descriptor of this kind that has this hash, or null. */
export async function committedDescriptor(uri: string, hash: Hex, kind: Kind | null): Promise<Descriptor | null> {
  try {
    const descriptor = descriptorSchema.parse(await inlineJson(uri));
    return descriptor["value:kind"] === kind && descriptorHash(descriptor) === hash ? descriptor : null;
  } catch {
    // No endpoint is involved, so every failure is the document's, and one bad record must not spoil a listing.
    return null;
  }
}

/** An agent's hint is the digest of its identity document, which its descriptor need not name. */
function namesContent(descriptor: Descriptor, hint: Hex): boolean {
  if (descriptor["value:kind"] === "agent") return true;
  return provenanceSchema.safeParse(descriptor["value:provenance"]).data?.packageDigest === digestRef(hint);
}
