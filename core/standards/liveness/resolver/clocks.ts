import type { Hex } from "viem";
import type { Reader, Request } from "../../../chain/reader.ts";
import type { Commitment } from "../schema.ts";

export type ClockName = Commitment["anchor"];

/** A proven moment. `tolerance` is how many seconds its clock may be out by, where the proof itself says so. */
export type ProvenTime = { at: number; clock: ClockName; tolerance?: number };

/** Checks one kind of timestamp proof of a digest. Null means that the proof does not hold. */
export type Clock = (proof: Commitment["proof"], digest: Hex) => Promise<Omit<ProvenTime, "clock"> | null>;

const USUAL_TOLERANCE: Record<ClockName, number> = { block: 12, rfc3161: 60, ots: 7200 };

export const toleranceOf = (proven: ProvenTime) => proven.tolerance ?? USUAL_TOLERANCE[proven.clock];

/** Whether a moment precedes `time` even if its clock was as slow as it can be. */
export const isSurelyBefore = (proven: ProvenTime, time: number) => proven.at + toleranceOf(proven) < time;

/** Dates a digest by a mined transaction of this chain that carries it, in its calldata or in a log. */
export function blockClock({ reader, request }: { reader: Reader; request: Request }): Clock {
  return async ({ chainId, txHash }, digest) => {
    const receipt = chainId === reader.chainId && txHash !== undefined ? await reader.receipt(txHash) : null;
    if (receipt === null) return null;

    const { input } = await request<{ input: Hex }>("eth_getTransactionByHash", txHash);
    const carriers = [input, ...receipt.logs.flatMap((log) => [log.data, ...log.topics])];
    if (!carriers.some((bytes) => bytes.includes(digest.slice(2).toLowerCase()))) return null;

    return { at: Number((await reader.at(receipt.blockNumber).block()).timestamp) };
  };
}
