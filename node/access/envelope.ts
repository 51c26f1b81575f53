import type { Address, Hex, TypedData } from "viem";
import { z } from "zod";
import { address, describeIssues, hash, integer } from "../fields.ts";
import { badCredential } from "./rejection.ts";

export const SIGNATURE_SCHEME = "FOGA-EIP712";

/** The cell that is being called. */
export type Callee = { chainId: number; account: Address };

const seconds = z.int().nonnegative();

const envelopeSchema = z.object({
  v: z.literal(1),
  signer: address,
  /** Not signed, so it is only a claim. */
  agentId: integer.optional(),
  issuedAt: seconds,
  expiresAt: seconds,
  nonce: hash,
  /** Without it, the signature is a session's. */
  request: z.object({ method: z.string(), path: z.string(), bodyHash: hash }).optional(),
  signature: z
    .string()
    .regex(/^0x([0-9a-fA-F]{2})*$/, "must be 0x and pairs of hexadecimal digits")
    .pipe(z.custom<Hex>()),
});

export type Envelope = z.output<typeof envelopeSchema>;
type Claims = Pick<Envelope, "issuedAt" | "expiresAt" | "nonce" | "request">;

const LIFE = [
  { name: "issuedAt", type: "uint256" },
  { name: "expiresAt", type: "uint256" },
  { name: "nonce", type: "bytes32" },
];

const TYPES = {
  Request: [
    { name: "method", type: "string" },
    { name: "path", type: "string" },
    { name: "bodyHash", type: "bytes32" },
    ...LIFE,
  ],
  Session: LIFE,
};

export const MAX_LIFE_SECONDS = { Request: 120, Session: 600 };

export const kindOf = ({ request }: { request?: unknown }) => (request ? "Request" : "Session");

export const unixNow = () => Math.floor(Date.now() / 1000);

/** The EIP-712 type of calls to one cell. A cell's owner opens it to the operator with `setSigningRule`. */
export function callForm({ chainId, account }: Callee, primaryType: keyof typeof TYPES) {
  return {
    domain: { name: "FOGA", version: "1", chainId, verifyingContract: account },
    types: { [primaryType]: TYPES[primaryType] } as Record<string, unknown> as TypedData,
    primaryType,
  };
}

export type SignedCall = ReturnType<typeof typedDataOf>;

export function typedDataOf(callee: Callee, { request, issuedAt, expiresAt, nonce }: Claims) {
  const message: Record<string, unknown> = {
    ...request,
    issuedAt: BigInt(issuedAt),
    expiresAt: BigInt(expiresAt),
    nonce,
  };
  return { ...callForm(callee, kindOf({ request })), message };
}

export function encodeEnvelope(envelope: Envelope): string {
  return Buffer.from(JSON.stringify(z.encode(envelopeSchema, envelope))).toString("base64url");
}

export function decodeEnvelope(text: string): Envelope {
  let json: unknown;
  try {
    json = JSON.parse(Buffer.from(text, "base64url").toString());
  } catch {
    throw badCredential("The signature's envelope is not JSON in base64url.");
  }
  const { data, error } = envelopeSchema.safeParse(json);
  if (error) throw badCredential(`The signature's envelope is malformed (${describeIssues(error)}).`);
  return data;
}
