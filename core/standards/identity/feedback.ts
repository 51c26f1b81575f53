import { type Address, formatUnits, type Hex, keccak256, zeroHash } from "viem";
import { z } from "zod";
import type { Call } from "../../chain/call.ts";
import { inlineBytes, inlineUri } from "../../formats/data-uri.ts";
import { keccakJcs } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";
import { agentIdInJson } from "./agent.ts";
import type { IdentityContracts } from "./contracts.ts";

/** The standard's tag for a score from 0 to 100. */
const SCORE_TAG = "starred";
const MAX_URI_LENGTH = 16_384;

/** One transaction can hold several payments, so ours also name the `payment`. */
export type Citation = { score: number; txHash: Hex; payment?: string };

export type Rating = Required<Citation> & { agentId: bigint; payee: Address; createdAt: string };

/** Feedback whose file is inline, and cites a payment. */
export function rate({ registry, reputation }: IdentityContracts, client: Address, rating: Rating): Call {
  const { agentId, score, txHash, payment, payee, createdAt } = rating;
  const { chainId } = registry.reader;
  const file = {
    agentRegistry: accountRef(chainId, registry.address),
    agentId: agentIdInJson(agentId),
    clientAddress: accountRef(chainId, client),
    createdAt,
    value: score,
    valueDecimals: 0,
    proofOfPayment: { fromAddress: client, toAddress: payee, chainId: String(chainId), txHash, payment },
  };
  return reputation.call("giveFeedback", [
    agentId,
    BigInt(score),
    0,
    SCORE_TAG,
    "",
    "",
    inlineUri(file),
    keccakJcs(file),
  ]);
}

const citing = z.object({
  proofOfPayment: z.object({ txHash: z.string().regex(/^0x[0-9a-f]{64}$/i), payment: z.string().max(200).optional() }),
});

type Feedback = { value: bigint; valueDecimals: number; tag1: string; feedbackURI: string; feedbackHash: Hex };

/** The score of a feedback and the payment that it claims, or null. Who paid whom is for the chain to say. */
export async function citationIn(feedback: Feedback): Promise<Citation | null> {
  const { value, valueDecimals, tag1, feedbackURI, feedbackHash } = feedback;
  const score = Number(formatUnits(value, valueDecimals));
  if (tag1 !== SCORE_TAG || score < 0 || score > 100 || feedbackURI.length > MAX_URI_LENGTH) return null;
  try {
    const bytes = await inlineBytes(feedbackURI);
    if (feedbackHash !== zeroHash && feedbackHash !== keccak256(bytes)) return null;
    const { txHash, payment } = citing.parse(JSON.parse(new TextDecoder().decode(bytes))).proofOfPayment;
    return { score: Math.round(score), txHash: txHash.toLowerCase() as Hex, payment };
  } catch {
    // No endpoint is involved, so every failure is the file's.
    return null;
  }
}
