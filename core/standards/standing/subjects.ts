import {
  type Address,
  decodeAbiParameters,
  encodeAbiParameters,
  type Hex,
  parseAbiParameters,
  size,
  slice,
  stringToHex,
} from "viem";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { keccakText } from "../../formats/json.ts";

/** Whom an assertion is about. */
export type Subject = { subjectType: Hex; subjectData: Hex };

const ACCOUNT = parseAbiParameters("uint256 chainId, address account");
const TOKEN = parseAbiParameters("uint256 chainId, address collection, uint256 tokenId");

const subject = (type: string, subjectData: Hex): Subject => ({ subjectType: keccakText(type), subjectData });

/** An address, such as a cell. Its standing stays behind when its agent moves to another account. */
export const accountSubject = (chainId: number, account: Address) =>
  subject("account", encodeAbiParameters(ACCOUNT, [BigInt(chainId), account]));

/** An ERC-8004 agent: the only subject that can be bound to its owner, or mirrored by the bridge. */
export const agentSubject = (chainId: number, identityRegistry: Address, agentId: bigint) =>
  subject("erc8004", encodeAbiParameters(TOKEN, [BigInt(chainId), identityRegistry, agentId]));

export const tokenSubject = (chainId: number, collection: Address, tokenId: bigint) =>
  subject("erc721", encodeAbiParameters(TOKEN, [BigInt(chainId), collection, tokenId]));

export const didSubject = (did: string) => subject("did", stringToHex(did));

export const subjectKeyOf = ({ subjectType, subjectData }: Subject): Hex =>
  keccakAbi("bytes32 subjectType, bytes subjectData", [subjectType, subjectData]);

/** Where an account or a token lives. Other kinds of subject have no place on a chain. */
export function locationOf({
  subjectType,
  subjectData,
}: Subject): { chainId: bigint; address: Address; tokenId?: bigint } | undefined {
  // The registry reads no address out of a word with other bytes in it, while a decoder would pass over them.
  if (size(subjectData) < 64 || BigInt(slice(subjectData, 32, 44)) !== 0n) return undefined;

  if (subjectType === keccakText("account") && size(subjectData) === 64) {
    const [chainId, address] = decodeAbiParameters(ACCOUNT, subjectData);
    return { chainId, address };
  }
  if (["erc8004", "erc721"].map(keccakText).includes(subjectType) && size(subjectData) === 96) {
    const [chainId, address, tokenId] = decodeAbiParameters(TOKEN, subjectData);
    return { chainId, address, tokenId };
  }
  return undefined;
}
