import { randomBytes } from "node:crypto";
import { type Address, bytesToHex, type Hex } from "viem";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { type Json, keccakJcs, keccakText } from "../../formats/json.ts";

export function schemeIdOf(scheme: {
  chainId: number;
  schemeRegistry: Address;
  controller: Address;
  schemeHash: Hex;
  nonce: bigint;
}): Hex {
  const { chainId, schemeRegistry, controller, schemeHash, nonce } = scheme;
  return keccakAbi("uint256, address, address, bytes32, uint256", [
    BigInt(chainId),
    schemeRegistry,
    controller,
    schemeHash,
    nonce,
  ]);
}

export function assertionIdOf(assertion: { subjectKey: Hex; schemeId: Hex; issuer: Address; nonce: bigint }): Hex {
  const { subjectKey, schemeId, issuer, nonce } = assertion;
  return keccakAbi("bytes32, bytes32, address, uint256", [subjectKey, schemeId, issuer, nonce]);
}

/** What a proof is made for when a registry will record it. */
export function registryDomainOf(chainId: number, schemeRegistry: Address, kyaRegistry: Address): Hex {
  const type = keccakText("erc-kya-registry-admission-v1");
  return keccakAbi("bytes32, uint256, address, address", [type, BigInt(chainId), schemeRegistry, kyaRegistry]);
}

/** What a proof is made for when it only answers one challenge, and leaves nothing on chain. */
export function ephemeralDomainOf(chainId: number, relyingParty: Address, challengeHash: Hex): Hex {
  const type = keccakText("erc-kya-ephemeral-admission-v1");
  return keccakAbi("bytes32, uint256, address, bytes32", [type, BigInt(chainId), relyingParty, challengeHash]);
}

/** Commits to claims without letting anyone guess them. Keep the salt: it is needed to show the claims later. */
export function sealClaims(claims: Json, salt: Hex = bytesToHex(randomBytes(32))) {
  return { claimDigest: keccakJcs({ claims, salt }), salt };
}
