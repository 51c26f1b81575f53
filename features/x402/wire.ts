import {
  decodePaymentRequiredHeader,
  decodePaymentSignatureHeader,
  encodePaymentRequiredHeader,
  encodePaymentResponseHeader,
  encodePaymentSignatureHeader,
} from "@x402/core/http";
import type { PaymentPayload, PaymentRequired, PaymentRequirements } from "@x402/core/types";
import type { Address, Hex } from "viem";
import { z } from "zod";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { address, describeIssues, hash, integer, jsonObject } from "../../node/fields.ts";
import type { Authorization } from "./payments.ts";
import { formOf } from "./token.ts";

// Version 2 of x402 over HTTP, in its scheme `exact` with ERC-3009. Like token.ts, it is imported only when needed.

export const REQUIRED = "payment-required";
export const SIGNATURE = "payment-signature";
const RESPONSE = "payment-response";

/** How long a buyer is asked to leave a payment valid: time for a run, and then for a transaction. */
const TIMEOUT_SECONDS = 300;

export const networkOf = ({ id }: Chain) => `eip155:${id}` as const;

const version = z.literal(2, "must be 2");
const document = jsonObject(16_384);

const offer = z.object({
  scheme: z.literal("exact"),
  network: z.string(),
  asset: address,
  amount: integer,
  payTo: address,
  maxTimeoutSeconds: z.number().positive(),
  extra: z.object({ assetTransferMethod: z.literal("eip3009").optional() }).nullish(),
});

const authorization = z.object({
  from: address,
  to: address,
  value: integer,
  validAfter: integer,
  validBefore: integer,
  nonce: hash,
});

const signature = z.string().regex(/^0x([0-9a-fA-F]{2}){1,4096}$/, "must be up to 4096 bytes in hexadecimal");

const payment = z.object({
  x402Version: version,
  accepted: offer,
  payload: z.object({ authorization, signature: signature.transform((text) => text.toLowerCase() as Hex) }),
});

const demand = z.object({
  x402Version: version,
  error: z.string().nullish(),
  accepts: z.array(document),
  resource: document.nullish(),
  extensions: document.nullish(),
});

export type Presented = z.output<typeof payment>;

function parse<T>(name: string, text: string, decode: (text: string) => unknown, schema: z.ZodType<T>): T {
  let decoded: unknown;
  try {
    decoded = decode(text);
  } catch {
    throw new FogaError(`The ${name} header is not JSON in base64.`);
  }
  const { data, error } = schema.safeParse(decoded);
  if (error) throw new FogaError(`The ${name} header cannot be used (${describeIssues(error)}).`);
  return data;
}

export const readPayment = (header: string) => parse(SIGNATURE, header, decodePaymentSignatureHeader, payment);

export const readDemand = (header: string) => parse(REQUIRED, header, decodePaymentRequiredHeader, demand);

/** The ways to pay that a cell on this chain can take. `echo` is what its payment must say back. */
export function offersIn({ accepts, resource, extensions }: z.output<typeof demand>, chain: Chain) {
  return accepts.flatMap((accepted) => {
    const { data } = offer.safeParse(accepted);
    if (data?.network !== networkOf(chain)) return [];
    return { ...data, echo: { accepted, ...(resource && { resource }), ...(extensions && { extensions }) } };
  });
}

export async function requirementsOf(chain: Chain, asset: Address, amount: bigint, payTo: Address) {
  const { name, version } = (await formOf(chain.reader, asset)).domain;
  return {
    scheme: "exact",
    network: networkOf(chain),
    asset,
    amount: String(amount),
    payTo,
    maxTimeoutSeconds: TIMEOUT_SECONDS,
    extra: { name, version },
  } satisfies PaymentRequirements;
}

export const payloadOf = (echo: object, signed: Authorization, signature: Hex) =>
  ({
    ...(echo as Pick<PaymentPayload, "accepted">),
    x402Version: 2,
    payload: { authorization: z.encode(authorization, signed), signature },
  }) satisfies PaymentPayload;

export const paymentHeaders = (payload: PaymentPayload) => ({ [SIGNATURE]: encodePaymentSignatureHeader(payload) });

export const demandHeaders = (required: PaymentRequired) => ({ [REQUIRED]: encodePaymentRequiredHeader(required) });

export const receiptHeaders = (chain: Chain, payer: Address, transaction: Hex) => ({
  [RESPONSE]: encodePaymentResponseHeader({ success: true, network: networkOf(chain), payer, transaction }),
});
