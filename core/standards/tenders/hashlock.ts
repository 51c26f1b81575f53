import { type Address, concat, encodePacked, type Hex, keccak256, sha256, stringToHex } from "viem";

export const HASHLOCK_PROFILE = "x-hashlock-v1";

/** What the fulfiller submits. It covers the fulfiller's address, so a copy is worth nothing to anyone else. */
export const resultHashOf = (answer: string, fulfiller: Address): Hex =>
  sha256(concat([stringToHex(answer), fulfiller]));

/** Under which the verifier keeps a tender's answer hash. */
export const answerKeyOf = (taskToken: Address, tokenId: bigint): Hex =>
  keccak256(encodePacked(["address", "uint256"], [taskToken, tokenId]));
