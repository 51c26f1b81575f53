import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { readTender } from "../../core/standards/tenders/tender.ts";
import type { Cell } from "../../node/cell.ts";
import { integer } from "../../node/fields.ts";

export const tokenId = integer.describe("The tender's id.");

export const submissionId = integer.describe("The submission's number within its tender.");

/** The `subject` of a job that takes a tender. */
export const commitmentTo = (id: bigint) => `tender:${id}`;

export function tenderOfCommitment(subject = ""): bigint | undefined {
  const [, id] = /^tender:(\d+)$/.exec(subject) ?? [];
  return id === undefined ? undefined : BigInt(id);
}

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
