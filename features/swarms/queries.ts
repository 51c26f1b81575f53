import type { Expression } from "kysely";
import type { Address, Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { detailsOf } from "../../core/store/encoding.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import { hash } from "../../node/fields.ts";
import { findTender, submissionsBy } from "../market/queries.ts";
import { type IndexedSwarm, swarmsOf } from "./tables.ts";

type Index = Pick<CellStore, "db">;

export const swarmId = hash.describe("The swarm's id.");

/** Newest first. Narrow it with `where`, and give it to `swarmsIn`. */
export const swarmRows = ({ db }: Index) =>
  swarmsOf(db).selectFrom("swarms").select("detail").orderBy("formed_block", "desc").orderBy("swarm_id");

export const swarmsIn = detailsOf<IndexedSwarm>;

export const seatRows = ({ db }: Index) => swarmsOf(db).selectFrom("swarm_seats");

export const findSwarm = async (index: Index, id: Hex) =>
  (await swarmsIn(swarmRows(index).where("swarm_id", "=", id))).at(0);

/** The swarms in which an account has ever taken a seat. */
export const joinedRows = (index: Index, account: Address | Expression<Address>) =>
  swarmRows(index).where(
    "swarm_id",
    "in",
    seatRows(index).select("swarm_id").where("account", "=", account).where("has_joined", "=", 1),
  );

/** The swarms that an account leads and that have not ended. */
export const ledBy = (index: Index, account: Address) =>
  swarmsIn(swarmRows(index).where("initiator", "=", account).where("state", "!=", "DISSOLVED"));

export const seatsOf = (index: Index, id: Hex) =>
  seatRows(index).select(["account", "status"]).where("swarm_id", "=", id).orderBy("account");

/** A swarm that a caller names, as it is at the chain's head. */
export async function requireSwarm({ follower, store }: Cell, id: Hex): Promise<IndexedSwarm> {
  await follower.catchUp();
  const swarm = await findSwarm(store, id);
  if (swarm) return swarm;
  throw new FogaError(`There is no swarm ${id}.`, { next: "swarm_list names those that there are." });
}

/** The swarm's work that is paid or else pending, with the shares that were in force when it was handed in. */
export async function workOf(index: Index, { account, tokenId, charter, earlierCharters }: IndexedSwarm) {
  if (account === null || tokenId === null) return undefined;
  const all = [
    ...(await submissionsBy(index, account, "Accepted")),
    ...(await submissionsBy(index, account, "Pending")),
  ];
  const submission = all.find((each) => each.tokenId === tokenId);
  const tender = submission && (await findTender(index, tokenId));
  if (!submission || !tender) return undefined;

  const inForce = [...earlierCharters, charter].findLast(({ since }) => since < submission.submittedAt);
  return { account, submission, tender, shares: inForce?.shares ?? null };
}
