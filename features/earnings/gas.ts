import { ETHER } from "../../core/cell/caps.ts";
import { decode } from "../../core/store/encoding.ts";
import type { Job } from "../../core/store/jobs.ts";
import type { Operation } from "../../core/store/operations.ts";
import type { Cell } from "../../node/cell.ts";
import { ledgerOf, type NewEntry } from "./ledger.ts";
import { tenderSource } from "./tenders.ts";

const SOURCE = "fee";

/** Takes out the fees that a reorganization has changed or undone. */
export async function forgetStaleFees({ store, address }: Cell): Promise<void> {
  await ledgerOf(store.db)
    .deleteFrom("ledger")
    .where((row) => row.and({ account: address, source: SOURCE }))
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom("operations")
            .select("seq")
            .where("cell", "=", store.name)
            .whereRef("seq", "=", "ledger.position")
            .whereRef("operations.block", "=", "ledger.block")
            .whereRef("fees", "=", "ledger.amount"),
        ),
      ),
    )
    .execute();
}

/** Entries for mined transactions of the cell's keys, reverted ones included, that the ledger lacks. */
export async function unbookedFees(cell: Cell, limit: number): Promise<NewEntry[]> {
  const { store, address: account } = cell;
  const db = ledgerOf(store.db);
  const booked = db.selectFrom("ledger").select("position");
  const rows = await db
    .selectFrom("operations")
    .select(["seq", "detail"])
    .where("cell", "=", store.name)
    .where("block", "is not", null)
    .where(
      "seq",
      "not in",
      booked.where((row) => row.and({ account, source: SOURCE })),
    )
    .limit(limit)
    .execute();

  const entries: NewEntry[] = [];
  for (const { seq: position, detail } of rows) {
    const { keys, job, mined, feesPaid, updatedAt: at } = decode<Required<Operation>>(detail);
    const skill = await skillOf(cell, job === undefined ? undefined : await store.jobs.find(job));
    const place = { source: SOURCE, subject: keys[0], position, block: Number(mined.block), tx_hash: mined.hash };
    entries.push({ ...place, account, at, skill, kind: "gas", asset: ETHER, amount: String(feesPaid) });
  }
  return entries;
}

/** The skill that a job's request names, or that the tender which it names asks for. */
async function skillOf(cell: Cell, job?: Job): Promise<string | null> {
  const { skill, tokenId } = (job?.input ?? {}) as { skill?: unknown; tokenId?: unknown };
  if (typeof skill === "string") return skill;
  return typeof tokenId === "bigint" ? ((await tenderSource.about(cell, String(tokenId)))?.skill ?? null) : null;
}
