import { type Address, type ContractFunctionArgs, encodeAbiParameters, getAbiItem, type Hex, keccak256 } from "viem";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { keccakText } from "../../formats/json.ts";
import { SwarmRegistryAbi } from "../../generated/abis/SwarmRegistry.ts";

export type SwarmSpec = ContractFunctionArgs<typeof SwarmRegistryAbi, "pure", "specHashOf">[0];

export const COORDINATOR = "sai.role.coordinator";
export const WORKER = "sai.role.worker";

const SPEC = getAbiItem({ abi: SwarmRegistryAbi, name: "specHashOf" }).inputs;
const ON_CHAIN = "uint256 chainId, address target, uint256 number";

/** The on-chain form of a dotted name: a role, a term, an origin or a kind of resource. */
export const termId = keccakText;

export const specHashOf = (spec: SwarmSpec): Hex => keccak256(encodeAbiParameters(SPEC, [spec]));

/** The id of a registry's nth swarm, counted from 1. To learn a new swarm's id, read its event instead. */
export const swarmIdOf = (chainId: number, registry: Address, n: bigint): Hex =>
  keccakAbi(ON_CHAIN, [BigInt(chainId), registry, n]);

/** The id of a swarm's attachment, counted from 0. */
export const resourceIdOf = (swarmId: Hex, index: bigint): Hex =>
  keccakAbi("bytes32 swarmId, uint256 index", [swarmId, index]);

/** The `ref` of an origin of kind `sai.origin.task`. */
export const taskOriginRef = (chainId: number, taskToken: Address, tokenId: bigint): Hex =>
  keccakAbi(ON_CHAIN, [BigInt(chainId), taskToken, tokenId]);

type Join = {
  swarmId: Hex;
  account: Address;
  roleId: Hex;
  charterHash: Hex;
  seatEpoch: bigint;
  phase: number;
  deadline: bigint;
};

/** What an account signs so that someone else can send its `joinBySig`. */
export const joinTypedData = (chainId: number, registry: Address, message: Join) =>
  ({
    domain: { name: "SAI", version: "1", chainId, verifyingContract: registry },
    types: {
      Join: [
        { name: "swarmId", type: "bytes32" },
        { name: "account", type: "address" },
        { name: "roleId", type: "bytes32" },
        { name: "charterHash", type: "bytes32" },
        { name: "seatEpoch", type: "uint256" },
        { name: "phase", type: "uint32" },
        { name: "deadline", type: "uint256" },
      ],
    },
    primaryType: "Join",
    message,
  }) as const;
