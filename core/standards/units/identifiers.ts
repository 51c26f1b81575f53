import type { Address, Hex } from "viem";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { keccakText } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";

/** One version of one unit. */
export type UnitVersion = { unitId: bigint; version: number };

/** The id is of the exact text, so the addresses in a `ref` must be in lower case. */
export const elementId = ({ kind, ref }: { kind: string; ref: string }): Hex => keccakText(`${kind}:${ref}`);

export const unitRef = (chainId: number, registry: Address, { unitId, version }: UnitVersion) =>
  `auf:${accountRef(chainId, registry)}:${unitId}@${version}`;

/** The version that `ref` pins in this registry, or null if it names anything else. */
export function pinnedBy(ref: string, chainId: number, registry: Address): UnitVersion | null {
  const [, home, unitId, version] = /^auf:(.+):([1-9]\d{0,19})@([1-9]\d{0,8})$/.exec(ref) ?? [];
  if (home !== accountRef(chainId, registry) || unitId === undefined) return null;
  return { unitId: BigInt(unitId), version: Number(version) };
}

/** `nonce` is the asserter's before the assertion. The chain is no part of it, so ids can repeat across chains. */
export function assertionIdOf(registry: Address, asserter: Address, nonce: bigint): Hex {
  return keccakAbi("address, address, uint256", [registry, asserter, nonce]);
}
