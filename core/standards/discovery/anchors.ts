import type { Address, Hex } from "viem";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { keccakText } from "../../formats/json.ts";
import { accountRef, tokenRef } from "../../formats/references.ts";

export const KINDS = ["skill", "task", "agent", "registry"] as const;
export type Kind = (typeof KINDS)[number];

/** What a record is about: a token, an agent's address with id 0, or one of an address's search endpoints. */
export type Anchor = { target: Address; id: bigint };

export const kindId = (kind: Kind): Hex => keccakText(`ard-onchain.kind.${kind}`);

/** The kind with this id, or null for one that the standard does not define. */
export const kindOf = (id: Hex): Kind | null => KINDS.find((kind) => kindId(kind) === id) ?? null;

export const endpointAnchor = (operator: Address, url: string): Anchor => ({
  target: operator,
  id: BigInt(keccakText(url)),
});

export function recordIdOf(chainId: number, { target, id }: Anchor): Hex {
  return keccakAbi("uint256, address, uint256", [BigInt(chainId), target, id]);
}

/** The name by which clients tell records apart. An `identifier` is only a publisher's word, and need not be unique. */
export function anchorRef(chainId: number, kind: Kind, { target, id }: Anchor): string {
  if (kind === "agent") return accountRef(chainId, target);
  if (kind === "registry") return `${accountRef(chainId, target)}#${id.toString(16)}`;
  return tokenRef(chainId, target, id);
}

/** The identifier that a gateway gives a record under its own domain. */
export const aliasOf = (gateway: string, anchor: string) =>
  `urn:air:${gateway}:onchain:${anchor.toLowerCase().replace(/[:/#]/g, "-")}`;
