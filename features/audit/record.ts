import type { Address, Hex } from "viem";
import { type Checkpoint, storedChain } from "../../core/audit/chain.ts";
import type { CellRecord, Seal, Subject } from "../../core/audit/seal.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import type { CellConfig } from "../../node/config.ts";
import { identityOf } from "../birth/identity.ts";

export const SEALED = "sealed";

/** An anchor is ERC-8004 feedback under this tag. Its value is the number of entries, and its second tag their hash. */
export const ANCHOR_TAG = "recordSeal";

type Stored = { address: Address; store: CellStore; book: { chainId: number } };

export async function subjectOf({ address, store, book }: Stored): Promise<Subject> {
  return { chainId: book.chainId, cell: address, agentId: String((await identityOf(store)).agentId) };
}

export async function lastSeal({ journal }: CellStore): Promise<Seal | undefined> {
  const [last] = await journal.latest(0, 1, SEALED);
  return last?.detail as Seal | undefined;
}

export async function recordOf(cell: Stored): Promise<CellRecord> {
  // The seal is read first, so that one which comes in meanwhile cannot be ahead of the head.
  const seal = await lastSeal(cell.store);
  return { subject: await subjectOf(cell), seal, chain: await storedChain(cell.store) };
}

/** Whoever executes seals nothing, even if the file names it. */
export const witnessesOf = ({ identity: { guardian, operator }, witnesses }: CellConfig, ...more: Address[]) =>
  [...new Set([guardian, ...witnesses, ...more])].filter((witness) => witness !== operator);

/** The heads that these witnesses have put on chain, and have not withdrawn. */
export async function anchorsOf({ world }: Cell, { agentId }: Subject, witnesses: Address[]): Promise<Checkpoint[]> {
  if (world.addresses["8004/ReputationRegistry"] === undefined) return [];
  const filter = [BigInt(agentId), witnesses, ANCHOR_TAG, "", false] as const;
  const [clients, , counts, , , hashes] = await world.identity.reputation.read("readAllFeedback", filter);
  return clients.map((witness, index) => ({
    seq: Number(counts[index]),
    hash: hashes[index] as Hex,
    source: `the anchor of ${witness}`,
  }));
}
