import { ETHER } from "../../core/cell/caps.ts";
import { decode } from "../../core/store/encoding.ts";
import type { Job } from "../../core/store/jobs.ts";
import type { Operation } from "../../core/store/operations.ts";
import type { Database } from "../../core/store/schema.ts";
import { atomically } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import { book, IS_UNBOOKED, type NewEntry, unbook } from "./ledger.ts";
import { tenderSource } from "./tenders.ts";

const SOURCE = "fee";
const FEES_AT_ONCE = 1000;

const bookedOperations = (db: Database) => db.withTables<{ operations: { booked_revision: number } }>();

/** Brings the fees of the cell's keys up to date: a reverted transaction has one, and a reorganized one may not. */
export async function bookFees(cell: Cell): Promise<void> {
  const { store, address: account } = cell;
  const changed = store.db.selectFrom("operations").select(["seq", "detail"]).where("cell", "=", store.name);
  const rows = await changed.where(IS_UNBOOKED).limit(FEES_AT_ONCE).execute();
  if (rows.length === 0) return;

  const fees = await Array.fromAsync(rows, async ({ seq, detail }) => {
    const operation = decode<Operation>(detail);
    const naming = { source: SOURCE, subject: operation.keys[0], account, position: seq };
    return { naming, revision: operation.revision, fee: await feeOf(cell, operation) };
  });
  await atomically(store, async ({ db }) => {
    for (const { naming, revision, fee } of fees) {
      await (fee ? book(db, { ...naming, ...fee }) : unbook(db, naming));
      await bookedOperations(db)
        .updateTable("operations")
        .set({ booked_revision: revision })
        .where((row) => row.and({ cell: store.name, seq: naming.position }))
        .execute();
    }
  });
  if (rows.length === FEES_AT_ONCE) await bookFees(cell);
}

async function feeOf(cell: Cell, { job, mined, feesPaid, updatedAt: at }: Operation) {
  if (mined === undefined) return undefined;
  const skill = await skillOf(cell, job === undefined ? undefined : await cell.store.jobs.find(job));
  const place = { at, block: Number(mined.block), tx_hash: mined.hash };
  return { ...place, skill, kind: "gas", asset: ETHER, amount: String(feesPaid) } satisfies Partial<NewEntry>;
}

/** The skill that a job's request names, or that the tender which it names asks for. */
async function skillOf(cell: Cell, job?: Job): Promise<string | null> {
  const { skill, tokenId } = (job?.input ?? {}) as { skill?: unknown; tokenId?: unknown };
  if (typeof skill === "string") return skill;
  return typeof tokenId === "bigint" ? ((await tenderSource.about(cell, String(tokenId)))?.skill ?? null) : null;
}
