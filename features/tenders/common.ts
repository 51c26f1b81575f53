import type { Hex } from "viem";
import { z } from "zod";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { readTender } from "../../core/standards/tenders/tender.ts";
import type { Cell } from "../../node/cell.ts";
import { address, integer } from "../../node/fields.ts";

export const tokenId = integer.describe("The tender's id.");

export const submissionId = integer.describe("The submission's number within its tender.");

/** The `subject` of a job that takes a tender. */
export const commitmentTo = (id: bigint) => `tender:${id}`;

export function tenderOfCommitment(subject = ""): bigint | undefined {
  const [, id] = /^tender:(\d+)$/.exec(subject) ?? [];
  return id === undefined ? undefined : BigInt(id);
}

export const as = address.optional().describe("In build mode, the account that will sign and pay in the cell's place.");

/** The last fields of an output that one transaction achieves. */
export const sent = { txHash: z.string(), operationId: z.string(), jobId: z.string() };

export const sentBy = ({ txHash, operationId, jobId }: { txHash: Hex; operationId: string; jobId: string }) => ({
  txHash,
  operationId,
  jobId,
});

export const unsent = (jobId: string) => sentBy({ txHash: "0x", operationId: "", jobId });

/** The token refuses every read of an id that was never minted. */
export async function existing<T>(id: bigint, reading: Promise<T>): Promise<T> {
  const found = await unlessReverted(reading);
  if (found === null)
    throw new FogaError(`There is no tender ${id}.`, { next: "tender_list shows those that are open." });
  return found;
}

export const tenderOf = ({ world }: Cell, id: bigint) => existing(id, readTender(world.tenders, id));

export const completionsOf = ({ world }: Cell, id: bigint) =>
  existing(id, world.tenders.token.read("completionsOf", [id]));
