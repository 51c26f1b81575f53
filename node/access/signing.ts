import { randomBytes } from "node:crypto";
import { type Address, type Hex, keccak256, toHex } from "viem";
import { FogaError } from "../../core/errors.ts";
import {
  type Callee,
  encodeEnvelope,
  kindOf,
  MAX_LIFE_SECONDS,
  SIGNATURE_SCHEME,
  type SignedCall,
  typedDataOf,
  unixNow,
} from "./envelope.ts";

export type SignRequestParameters = {
  /** A viem account, or anything that signs for a contract which answers ERC-1271. */
  signer: { address: Address; signTypedData(typed: SignedCall): Promise<Hex> };
  cell: Callee;
  /** The one request to sign, with its query in `path`. Without it, a session is signed. */
  request?: { method: string; path: string; body?: string | Uint8Array };
  /** Seconds to live. The most allowed is also the default: 120 for a request, 600 for a session. */
  ttl?: number;
  /** The signer's ERC-8004 agent, for a cell that grants by agent. */
  agentId?: bigint;
};

/**
 * Signs a call to a cell, and gives the value of its `Authorization` header.
 *
 * @example
 * const request = { method: "POST", path: "/api/tender_precheck", body: '{"tokenId":"1"}' };
 * const authorization = await signRequest({ signer, cell: { chainId, account }, request });
 */
export async function signRequest({ signer, cell, request, ttl, agentId }: SignRequestParameters): Promise<string> {
  if (ttl !== undefined && !(Number.isInteger(ttl) && ttl > 0)) {
    throw new FogaError(`A signature cannot live for ${ttl} seconds.`, { next: "Give a whole number above zero." });
  }
  if (request?.path.startsWith("/") === false) {
    throw new FogaError("The path to sign must begin with /.", { next: "Give it with its query, and no host." });
  }

  const issuedAt = unixNow();
  const claims = {
    issuedAt,
    expiresAt: issuedAt + Math.min(ttl ?? Infinity, MAX_LIFE_SECONDS[kindOf({ request })]),
    nonce: toHex(randomBytes(32)),
    request: request && {
      method: request.method.toUpperCase(),
      path: request.path,
      bodyHash: keccak256(Buffer.from(request.body ?? "")),
    },
  };
  const signature = await signer.signTypedData(typedDataOf(cell, claims));
  return `${SIGNATURE_SCHEME} ${encodeEnvelope({ v: 1, signer: signer.address, agentId, ...claims, signature })}`;
}
