import { authorizationTypes, eip3009ABI } from "@x402/evm";
import { type Address, erc20Abi, type Hex, isAddressEqual, parseAbi, parseEventLogs, size, slice } from "viem";
import type { Form } from "../../core/cell/signatures.ts";
import type { Call } from "../../core/chain/call.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { Contract } from "../../core/chain/contract.ts";
import type { Reader } from "../../core/chain/reader.ts";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import type { Authorization, Payment } from "./payments.ts";

// A token's side of ERC-3009. It needs the x402 library, so it is imported only when a payment is met.

const USED = parseAbi(["event AuthorizationUsed(address indexed authorizer, bytes32 indexed nonce)"]);
const ECDSA_BYTES = 65;

const tokenAt = (reader: Reader, token: Address) => new Contract(reader, [...eip3009ABI, ...USED], token);

/** What a payer signs. The domain is the token's own on this chain, and never one that a stranger names. */
export async function formOf(reader: Reader, token: Address) {
  const contract = tokenAt(reader, token);
  const told = await unlessReverted(Promise.all([contract.read("name"), contract.read("version")]));
  if (told === null) {
    throw new FogaError(`${token} does not tell its name and version, so x402 cannot move it.`, {
      next: "Use an ERC-3009 token, such as USDC.",
    });
  }
  const domain = { name: told[0], version: told[1], chainId: reader.chainId, verifyingContract: token };
  return { domain, types: authorizationTypes, primaryType: "TransferWithAuthorization" } satisfies Form;
}

/** Every such token takes a key's signature in three parts, and only the newer ones take any bytes. */
export function transferOf(reader: Reader, token: Address, authorization: Authorization, signature: Hex): Call {
  const { from, to, value, validAfter, validBefore, nonce } = authorization;
  const terms = [from, to, value, validAfter, validBefore, nonce] as const;
  const contract = tokenAt(reader, token);
  if (size(signature) !== ECDSA_BYTES) return contract.call("transferWithAuthorization", [...terms, signature]);

  const [r, s, v] = [slice(signature, 0, 32), slice(signature, 32, 64), Number(slice(signature, 64))];
  return contract.call("transferWithAuthorization", [...terms, v < 27 ? v + 27 : v, r, s]);
}

/** Where a payment was made, if it was. A used nonce proves nothing: its payer may have signed another transfer with it. */
export async function settlementOf({ reader, receipt }: Chain, { asset, authorization, fromBlock }: Payment) {
  const { from, to, value, nonce } = authorization;
  const token = tokenAt(reader, asset);
  if (!(await token.read("authorizationState", [from, nonce]))) return undefined;

  const [use] = await token.scan("AuthorizationUsed", { args: { authorizer: from, nonce }, fromBlock });
  const mined = use && (await receipt(use.transactionHash));
  if (!(use && mined)) return undefined;

  const logs = mined.logs.filter(({ address }) => isAddressEqual(address, asset));
  const isAlone = token.events("AuthorizationUsed", { logs }).length === 1;
  const own = isAlone ? logs : logs.filter(({ logIndex }) => logIndex === use.logIndex + 1);
  if (parseEventLogs({ abi: erc20Abi, eventName: "Transfer", args: { from, to, value }, logs: own }).length === 0) {
    return undefined;
  }
  const { timestamp } = await reader.at(use.blockNumber).block();
  return { txHash: use.transactionHash, block: use.blockNumber, timestamp };
}
