import { type Hex, numberToHex, zeroHash } from "viem";
import type { CellStore } from "../core/store/store.ts";
import { book } from "../features/earnings/ledger.ts";
import type { TenderChange } from "../features/market/changes.ts";
import type { IndexedTender } from "../features/market/tender.ts";
import { saveRun } from "../features/skills/runs.ts";
import type { Cell } from "../node/cell.ts";

const FEE = 10n ** 9n;

/** Stores all that a cell keeps of a tender which it has earned today, and gives what the index would hear of it. */
export async function earn(cell: Cell, store: CellStore, tender: IndexedTender): Promise<TenderChange[]> {
  const { tokenId, terms, minted } = tender;
  const hash: Hex = numberToHex(tokenId, { size: 32 });
  const asked = { caller: "runner", input: { tokenId }, inputHash: hash, reserve: { value: 0n, fees: 0n } };

  const running = await store.jobs.accept({ ...asked, id: `run:${tokenId}`, kind: "skill_run" }, "running");
  const run = { ...asked, jobId: running.id, skill: "echo", packageHash: zeroHash, input: {}, worker: "bench" };
  await saveRun(store, { ...run, answer: "42", answerHash: hash, resultHash: hash });
  await store.jobs.advance(running, { status: "done" });

  const id = `tender:${tokenId}:c0`;
  const submitting = await store.jobs.accept({ ...asked, id, kind: "tender_submit", isIrreversible: true }, "running");
  const write = { job: id, signer: cell.config.identity.operator, value: 0n, feeReserve: 0n };
  const operation = await store.operations.claim({ ...write, keys: [`job:${id}:submit`], kind: "call" });
  const mined = { hash, block: minted.block, blockHash: zeroHash, gasUsed: 1n };
  await store.operations.change(operation, { status: "confirmed", hashes: [hash], mined, feesPaid: FEE });
  await store.journal.append("confirmed", { key: operation.keys[0], hash });
  await store.jobs.advance(submitting, { status: "done" });

  const place = { source: "tender", subject: String(tokenId), position: 0, block: Number(minted.block), tx_hash: hash };
  const amount = String(terms.rewardPerCompletion);
  await book(store.db, { ...place, account: cell.address, kind: "income", amount, at: Date.now() });

  const submission = { tokenId, id: 1n, fulfiller: cell.address, resultHash: hash, submittedAt: 0n };
  return [
    { kind: "submitted", submission: { ...submission, machineSettled: true, status: "Pending" } },
    { kind: "ruled", id: 1n, status: "Accepted" },
  ];
}
