import { type Address, encodeAbiParameters, getAbiItem, type Hex, keccak256 } from "viem";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { keccakJcs, keccakText } from "../../formats/json.ts";
import { ASFBindingRegistryAbi } from "../../generated/abis/ASFBindingRegistry.ts";
import type { BindingInput, Requirement } from "./types.ts";

/** The key of a subject's reference, which for an account is its `accountRef`. */
export const subjectKeyOf = keccakText;

/** The key of a scope object, such as `{ ref }`. */
export const scopeKeyOf = keccakJcs;

/** The id of a profile's identifier, such as `asf:profile:governance/intervention@1`. */
export const profileIdOf = keccakText;

export function specIdOf(chainId: number, registry: Address, publisher: Address, salt: Hex): Hex {
  return keccakAbi("uint256, address, address, bytes32", [BigInt(chainId), registry, publisher, salt]);
}

type Identifying = Pick<BindingInput, "subjectKey" | "scopeKey" | "specRegistry" | "specId" | "version" | "salt">;

export function bindingIdOf(chainId: number, registry: Address, adopter: Address, input: Identifying): Hex {
  const { subjectKey, scopeKey, specRegistry, specId, version, salt } = input;
  const types = "uint256, address, address, bytes32, bytes32, address, bytes32, uint32, bytes32";
  return keccakAbi(types, [
    BigInt(chainId),
    registry,
    adopter,
    subjectKey,
    scopeKey,
    specRegistry,
    specId,
    version,
    salt,
  ]);
}

export function encodeRequirement(requirement: Requirement): Hex {
  const { inputs } = getAbiItem({ abi: ASFBindingRegistryAbi, name: "requirementId" });
  return encodeAbiParameters(inputs, [requirement]);
}

export const requirementIdOf = (requirement: Requirement) => keccak256(encodeRequirement(requirement));
