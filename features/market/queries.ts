import { type Address, getAddress } from "viem";
import { decode, detailsOf } from "../../core/store/encoding.ts";
import { atomically, type CellStore } from "../../core/store/store.ts";
import { marketOf } from "./tables.ts";
import type { IndexedSubmission, IndexedTender } from "./tender.ts";

// These read the store alone, so they also work inside its transactions. `cell.follower.current()` brings it up to date.

type Index = Pick<CellStore, "db">;

const tenders = ({ db }: Index) => marketOf(db).selectFrom("tenders").select("detail");
const submissions = ({ db }: Index) => marketOf(db).selectFrom("tender_submissions").select("detail");

export async function findTender(index: Index, tokenId: bigint): Promise<IndexedTender | undefined> {
  return (await detailsOf<IndexedTender>(tenders(index).where("token_id", "=", String(tokenId)))).at(0);
}

export async function uriOf({ db }: Index, tokenId: bigint): Promise<string> {
  const query = marketOf(db).selectFrom("tender_uris").select("uri").where("token_id", "=", String(tokenId));
  return decode<string>((await query.executeTakeFirstOrThrow()).uri);
}

type Listing = { fromBlock: bigint; includeClosed: boolean; limit: number; before?: IndexedTender };

/** Newest first. */
export async function listTenders(index: Index, { fromBlock, includeClosed, limit, before }: Listing) {
  let query = tenders(index).where("minted_block", ">=", Number(fromBlock));
  if (!includeClosed) query = query.where("is_open", "=", 1);
  if (before) {
    const { block, logIndex } = before.minted;
    query = query.where(({ eb, refTuple, tuple }) =>
      eb(refTuple("minted_block", "minted_index"), "<", tuple(Number(block), logIndex)),
    );
  }
  const newestFirst = query.orderBy("minted_block", "desc").orderBy("minted_index", "desc");
  return detailsOf<IndexedTender>(newestFirst.limit(limit));
}

/** The open tenders to which something has happened after a block, in the order that it did. */
export async function openTendersChangedAfter(index: Index, block: bigint) {
  const changed = tenders(index).where("is_open", "=", 1).where("changed_block", ">", Number(block));
  return detailsOf<IndexedTender>(changed.orderBy("changed_block"));
}

export async function findSubmission(index: Index, tokenId: bigint, id: bigint) {
  const query = submissions(index).where("token_id", "=", String(tokenId)).where("id", "=", Number(id));
  return (await detailsOf<IndexedSubmission>(query)).at(0);
}

/** Empty unless the submission is a judged one and has a URI of a sane length. */
export async function resultUriOf({ db }: Index, { tokenId, id }: IndexedSubmission): Promise<string> {
  const query = marketOf(db).selectFrom("tender_results").select("uri");
  const row = await query.where((each) => each.and({ token_id: String(tokenId), id: Number(id) })).executeTakeFirst();
  return row ? decode<string>(row.uri) : "";
}

/** A tender's latest submissions, oldest first. */
export async function submissionsOf(index: Index, tokenId: bigint, limit: number) {
  const latest = submissions(index).where("token_id", "=", String(tokenId)).orderBy("id", "desc").limit(limit);
  return (await detailsOf<IndexedSubmission>(latest)).reverse();
}

/** The work that an account has handed in and that now has this status. */
export async function submissionsBy(index: Index, account: Address, status: IndexedSubmission["status"]) {
  const own = submissions(index).where("fulfiller", "=", getAddress(account)).where("status", "=", status);
  return detailsOf<IndexedSubmission>(own);
}

/** The work that an account has handed in and that is neither paid nor rejected. */
export const pendingSubmissionsOf = (index: Index, account: Address) => submissionsBy(index, account, "Pending");

export const REPRESENTED = "represented-accounts";
const MOST_REPRESENTED = 500;

/** Notes an account, such as a swarm's, in whose name the cell has handed in work. */
export const noteRepresented = (store: CellStore, account: Address) =>
  atomically(store, async ({ facts }) => {
    const known = (await facts.get<Address[]>(REPRESENTED)) ?? [];
    await facts.set(REPRESENTED, [...new Set([...known, account])].slice(-MOST_REPRESENTED));
  });

/** The work of this status that the cell has handed in, in any name. Its limits count all of it. */
export async function ownWork(store: CellStore, cell: Address, status: IndexedSubmission["status"]) {
  const names = [cell, ...((await store.facts.get<Address[]>(REPRESENTED)) ?? [])];
  const own = submissions(store).where("fulfiller", "in", names).where("status", "=", status);
  return detailsOf<IndexedSubmission>(own);
}

export async function hasSubmitted(index: Index, account: Address, tokenId: bigint): Promise<boolean> {
  const query = submissions(index).where("token_id", "=", String(tokenId)).where("fulfiller", "=", getAddress(account));
  return (await query.limit(1).execute()).length > 0;
}

/** The tenders from which one of these accounts may still get money back, each with its pending submissions. */
export async function stakesOf(index: Index, funders: readonly Address[], tokenId?: bigint) {
  let funded = marketOf(index.db).selectFrom("tender_funders").select("token_id").where("account", "in", funders);
  if (tokenId !== undefined) funded = funded.where("token_id", "=", String(tokenId));

  const waiting = submissions(index).where("token_id", "in", funded).where("status", "=", "Pending").orderBy("id");
  const pending = Map.groupBy(await detailsOf<IndexedSubmission>(waiting), (each) => each.tokenId);
  return (await detailsOf<IndexedTender>(tenders(index).where("token_id", "in", funded))).map((tender) => ({
    tender,
    pending: pending.get(tender.tokenId) ?? [],
  }));
}

export type Stake = Awaited<ReturnType<typeof stakesOf>>[number];

/** The rewards that could not be delivered to an account, and wait for it to withdraw them. */
export async function creditsOf({ db }: Index, account: Address): Promise<{ tokenId: bigint; amount: bigint }[]> {
  const query = marketOf(db).selectFrom("tender_credits").selectAll().where("account", "=", getAddress(account));
  return (await query.execute()).map((row) => ({ tokenId: BigInt(row.token_id), amount: BigInt(row.amount) }));
}
