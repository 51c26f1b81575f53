import { type Address, decodeAbiParameters, encodeAbiParameters, getAbiItem, type Hex, parseAbiParameters } from "viem";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { Groth16KYAVerifierAdapterAbi } from "../../generated/abis/Groth16KYAVerifierAdapter.ts";
import { Groth16PredicateKYAVerifierAdapterAbi } from "../../generated/abis/Groth16PredicateKYAVerifierAdapter.ts";

/** A proof as `attestWithProof` takes it. It holds no secret. */
export type Proof = { publicInputs: Hex; proof: Hex };

/** The public inputs of each circuit, as its adapter declares them. */
export const CREDENTIAL_LAYOUT = getAbiItem({ abi: Groth16KYAVerifierAdapterAbi, name: "signals" }).inputs[2];
export const PREDICATE_LAYOUT = getAbiItem({ abi: Groth16PredicateKYAVerifierAdapterAbi, name: "signals" }).inputs[2];

/** A Groth16 proof's three points, which are also the first three arguments of `verifyProof`. */
export const PROOF_POINTS = parseAbiParameters("uint256[2] a, uint256[2][2] b, uint256[2] c");

export const decodeCredentialInputs = (publicInputs: Hex) => decodeAbiParameters([CREDENTIAL_LAYOUT], publicInputs)[0];
export const decodePredicateInputs = (publicInputs: Hex) => decodeAbiParameters([PREDICATE_LAYOUT], publicInputs)[0];

type CredentialInputs = ReturnType<typeof decodeCredentialInputs>;
export type PredicateInputs = ReturnType<typeof decodePredicateInputs>;

export const encodeCredentialInputs = (inputs: CredentialInputs) => encodeAbiParameters([CREDENTIAL_LAYOUT], [inputs]);
export const encodePredicateInputs = (inputs: PredicateInputs) => encodeAbiParameters([PREDICATE_LAYOUT], [inputs]);

/** What a relying party asks: were at least `k` tasks accepted from `t0` to `t1`, both included? */
export type Question = Pick<PredicateInputs, "challenge" | "t0" | "t1" | "k">;

/** The claim digest of the assertion that answers this question. */
export const predicateClaimOf = ({ challenge, t0, t1, k }: Question, sourceSetRoot: Hex): Hex =>
  keccakAbi("bytes32, uint64, uint64, uint16, bytes32", [challenge, t0, t1, k, sourceSetRoot]);

/** How a source's record names an ERC-8414 submission: 128 bits of a hash. */
export const taskRefOf = (chainId: number, taskToken: Address, tokenId: bigint, submissionId: bigint): bigint =>
  BigInt(keccakAbi("uint256, address, uint256, uint256", [BigInt(chainId), taskToken, tokenId, submissionId])) >> 128n;
