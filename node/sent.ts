import type { Hex } from "viem";
import { z } from "zod";

/** The last fields of an output that one transaction achieves. */
export const sent = { txHash: z.string(), operationId: z.string(), jobId: z.string() };

export const sentBy = ({ txHash, operationId, jobId }: { txHash: Hex; operationId: string; jobId: string }) => ({
  txHash,
  operationId,
  jobId,
});

export const unsent = (jobId: string) => sentBy({ txHash: "0x", operationId: "", jobId });
