import type { Json } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";
import { aliasOf, anchorRef } from "./anchors.ts";
import type { DiscoveryContracts } from "./contracts.ts";
import { contentOf, digestRef } from "./descriptors.ts";
import { type DomainBinding, publisherOf } from "./domains.ts";
import type { DiscoveryRecord } from "./records.ts";

export const ARD_CONTEXT = [
  "https://agenticresourcediscovery.org/context/v1",
  { value: "https://eips.ethereum.org/assets/eip-8444/ns#" },
];

/** Whether a search or a listing may show the record. One that is left out can still be looked up by its id. */
export const isListed = ({ descriptor, adopted, status }: DiscoveryRecord) =>
  descriptor !== null && adopted && status !== "Retired";

/** The record as an ARD entry that a gateway serves under its domain, or null where its descriptor is not verified. */
export function servedEntry(
  { registry }: DiscoveryContracts,
  record: DiscoveryRecord,
  { gateway, binding, canonical }: DomainBinding & { gateway: string },
): Record<string, Json | undefined> | null {
  const { descriptor, urn } = record;
  if (descriptor === null) return null;

  const { chainId } = registry.reader;
  const anchor = anchorRef(chainId, descriptor["value:kind"], record);
  const publisher = publisherOf(urn);
  const isUnconfirmed = publisher !== null && !canonical;

  return {
    "@context": ARD_CONTEXT,
    ...contentOf(descriptor),
    identifier: canonical ? urn : aliasOf(gateway, anchor),
    trustManifest: { identity: canonical ? publisher : gateway },
    "value:anchor": anchor,
    "value:registry": accountRef(chainId, registry.address),
    "value:descriptorHash": digestRef(record.descriptorHash),
    "value:status": record.status,
    "value:level": record.level,
    "value:adopted": record.adopted,
    "value:binding": binding,
    "value:claimedUrn": isUnconfirmed ? urn : undefined,
    "value:stale": isUnconfirmed ? [urn] : undefined,
  };
}
