import type { Address } from "viem";
import { max } from "../../core/amounts.ts";
import { encode } from "../../core/store/encoding.ts";
import type { Database } from "../../core/store/schema.ts";
import type { Change, Projection } from "../../node/follower/projection.ts";
import { changesOf, type TenderChange } from "./changes.ts";
import { findSubmission, findTender } from "./queries.ts";
import { marketOf } from "./tables.ts";
import { type IndexedSubmission, type IndexedTender, openUntil } from "./tender.ts";

/** What a mint starts from. Its own events give every other field. */
const BEFORE_MINT = { cancelled: false, escrow: 0n, credited: 0n, pending: 0n, completions: 0n, submissionCount: 0n };

const TABLES = [
  "tenders",
  "tender_uris",
  "tender_submissions",
  "tender_results",
  "tender_funders",
  "tender_credits",
] as const;

export const tenderProjection: Projection<TenderChange> = {
  name: "tenders",
  contracts: (world) => [world.tenders.token.address],
  changesOf,

  async apply(db, changes, timestamp) {
    for (const [subject, own] of Map.groupBy(changes, ({ subject }) => subject)) await update(db, BigInt(subject), own);

    // Time closes a tender without an event, and a reorganization can turn time back.
    const tenders = marketOf(db).updateTable("tenders");
    const now = Number(timestamp);
    await tenders.set({ is_open: 0 }).where("is_open", "=", 1).where("open_until", "<", now).execute();
    await tenders.set({ is_open: 1 }).where("is_open", "=", 0).where("open_until", ">=", now).execute();
  },

  async forget(db, tokenId) {
    for (const table of TABLES) await marketOf(db).deleteFrom(table).where("token_id", "=", tokenId).execute();
  },
};

async function update(db: Database, tokenId: bigint, changes: Change<TenderChange>[]): Promise<void> {
  const known = await findTender({ db }, tokenId);
  // An endpoint that has pruned old logs can leave a mint out. That must not hold up the tenders that it does have.
  if (known === undefined && !changes.some(({ detail }) => detail.kind === "set" && detail.fields.minted)) return;

  const tender = known ?? ({ ...BEFORE_MINT, tokenId } as IndexedTender);
  for (const { detail } of changes) await applyTo(tender, detail, db);

  const row = {
    token_id: String(tokenId),
    minted_block: Number(tender.minted.block),
    minted_index: tender.minted.logIndex,
    changed_block: Number(changes.at(-1)?.block),
    open_until: Number(openUntil(tender)),
    is_open: 0,
    detail: encode(tender),
  };
  await marketOf(db)
    .insertInto("tenders")
    .values(row)
    .onConflict((conflict) => conflict.column("token_id").doUpdateSet(row))
    .execute();
}

async function applyTo(tender: IndexedTender, change: TenderChange, db: Database): Promise<void> {
  // A payment can draw on a gift that no event told of.
  const pay = (amount: bigint) => {
    tender.escrow = max(tender.escrow - amount, tender.credited);
  };

  switch (change.kind) {
    case "set":
      Object.assign(tender, change.fields);
      return change.uri === undefined ? undefined : saveUri(db, tender.tokenId, change.uri);
    case "funded":
      tender.escrow = change.escrow;
      return addFunder(db, tender.tokenId, change.funder);
    case "submitted":
      tender.pending++;
      tender.submissionCount++;
      if (change.uri) await saveResultUri(db, change.submission, change.uri);
      return saveSubmission(db, { ...change.submission, judge: tender.acceptanceAuthority });
    case "ruled": {
      tender.pending--;
      if (change.status === "Accepted") {
        tender.completions++;
        pay(tender.terms.rewardPerCompletion);
        if (tender.escrow === tender.credited && tender.completions === tender.terms.maxCompletions) {
          await dropFunders(db, { token_id: String(tender.tokenId) });
        }
      }
      const submission = await findSubmission({ db }, tender.tokenId, change.id);
      return submission && saveSubmission(db, { ...submission, status: change.status });
    }
    case "reclaimed":
      pay(change.amount);
      return change.funder && dropFunders(db, { token_id: String(tender.tokenId), account: change.funder });
    case "credited":
      tender.credited += change.amount;
      tender.escrow += change.amount;
      return addCredit(db, tender.tokenId, change.account, change.amount);
  }
}

async function saveUri(db: Database, tokenId: bigint, uri: string): Promise<void> {
  const row = { token_id: String(tokenId), uri: encode(uri) };
  await marketOf(db)
    .insertInto("tender_uris")
    .values(row)
    .onConflict((conflict) => conflict.column("token_id").doUpdateSet(row))
    .execute();
}

async function saveSubmission(db: Database, submission: IndexedSubmission): Promise<void> {
  const { tokenId, id, fulfiller, status } = submission;
  const row = { token_id: String(tokenId), id: Number(id), fulfiller, status, detail: encode(submission) };
  await marketOf(db)
    .insertInto("tender_submissions")
    .values(row)
    .onConflict((conflict) => conflict.columns(["token_id", "id"]).doUpdateSet(row))
    .execute();
}

async function saveResultUri(db: Database, { tokenId, id }: { tokenId: bigint; id: bigint }, uri: string) {
  await marketOf(db)
    .insertInto("tender_results")
    .values({ token_id: String(tokenId), id: Number(id), uri: encode(uri) })
    .execute();
}

async function addFunder(db: Database, tokenId: bigint, account: Address): Promise<void> {
  await marketOf(db)
    .insertInto("tender_funders")
    .values({ token_id: String(tokenId), account })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

async function dropFunders(db: Database, key: { token_id: string; account?: Address }): Promise<void> {
  await marketOf(db)
    .deleteFrom("tender_funders")
    .where((row) => row.and(key))
    .execute();
}

async function addCredit(db: Database, tokenId: bigint, account: Address, added: bigint): Promise<void> {
  const key = { token_id: String(tokenId), account };
  const held = await marketOf(db)
    .deleteFrom("tender_credits")
    .where((row) => row.and(key))
    .returning("amount")
    .executeTakeFirst();

  const amount = BigInt(held?.amount ?? 0) + added;
  if (amount <= 0n) return;
  await marketOf(db)
    .insertInto("tender_credits")
    .values({ ...key, amount: String(amount) })
    .execute();
}
