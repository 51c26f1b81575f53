import {
  type Address,
  erc721Abi,
  getAddress,
  type Hex,
  isAddressEqual,
  parseAbi,
  recoverAddress,
  toFunctionSelector,
} from "viem";
import { Contract } from "../../chain/contract.ts";
import type { Reader } from "../../chain/reader.ts";
import { unlessReverted } from "../../chain/revert.ts";
import { locationOf, type Subject } from "./subjects.ts";

const ERC1271 = parseAbi(["function isValidSignature(bytes32 hash, bytes signature) view returns (bytes4)"]);

/** Whether the address is the account itself, or the token's owner or someone whom the owner has approved. */
export async function controls(reader: Reader, address: Address, subject: Subject): Promise<boolean> {
  const location = locationOf(subject);
  if (location?.chainId !== BigInt(reader.chainId)) return false;
  if (location.tokenId === undefined) return isAddressEqual(location.address, address);

  const token = new Contract(reader, erc721Abi, location.address);
  const owner = await unlessReverted(token.read("ownerOf", [location.tokenId]));
  if (owner === null) return false;
  return (
    isAddressEqual(owner, address) ||
    (await unlessReverted(token.read("isApprovedForAll", [owner, address]))) ||
    (await unlessReverted(token.read("getApproved", [location.tokenId]))) === getAddress(address)
  );
}

/** Whether a key signed the hash, or a contract accepts the signature as its own. */
export async function isSignedBy(reader: Reader, signer: Address, hash: Hex, signature: Hex): Promise<boolean> {
  const recovered = await recoverAddress({ hash, signature }).catch(() => undefined);
  if (recovered !== undefined && isAddressEqual(recovered, signer)) return true;
  // A precompile has no code, and one of them echoes its input, which begins with the expected answer.
  if ((await reader.code(signer)) === "0x") return false;

  const answer = await unlessReverted(
    new Contract(reader, ERC1271, signer).read("isValidSignature", [hash, signature]),
  );
  return answer === toFunctionSelector(ERC1271[0]);
}
