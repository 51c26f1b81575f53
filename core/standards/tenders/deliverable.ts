import { type Address, hexToBytes } from "viem";

const ADDRESS_BYTES = 20;

/**
 * What a worker hands to a judge: its answer, and then its own address. The SHA-256 of that is the submission's result
 * hash, as on a hashlock, so whoever repeats another's hash and URI has handed in nothing.
 */
export const deliverableOf = (answer: string, fulfiller: Address): Uint8Array =>
  Buffer.concat([Buffer.from(answer), hexToBytes(fulfiller)]);

/** The answer's bytes, if the deliverable was made for this fulfiller. */
export function answerIn(deliverable: Uint8Array, fulfiller: Address): Uint8Array | undefined {
  const isOwn = Buffer.compare(deliverable.subarray(-ADDRESS_BYTES), hexToBytes(fulfiller)) === 0;
  return isOwn ? deliverable.subarray(0, -ADDRESS_BYTES) : undefined;
}
