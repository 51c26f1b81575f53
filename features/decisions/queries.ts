import type { Expression } from "kysely";
import type { Address, Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { detailsOf } from "../../core/store/encoding.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import { hash } from "../../node/fields.ts";
import { decisionsOf, type IndexedIssue } from "./tables.ts";

type Index = Pick<CellStore, "db">;
type Voter = Address | Expression<Address>;

export const issueId = hash.describe("The issue's id.");

const issueRows = ({ db }: Index) => decisionsOf(db).selectFrom("issues").select("detail");

const issuesIn = detailsOf<IndexedIssue>;

const seatsOf = ({ db }: Index, account: Voter) =>
  decisionsOf(db).selectFrom("issue_voters").select("issue_id").where("account", "=", account);

export const findIssue = async (index: Index, id: Hex) =>
  (await issuesIn(issueRows(index).where("issue_id", "=", id))).at(0);

/** The newest issue that a consumer has filed about one obligation. */
export async function latestIssue(index: Index, consumer: Address, obligationId: Hex) {
  const rows = issueRows(index).where((row) => row.and({ consumer, obligation_id: obligationId }));
  return (await issuesIn(rows.orderBy("filed_block", "desc").orderBy("is_live", "desc").limit(1))).at(0);
}

/** The issues in which an account has voted, and on which something is still to be done. */
export const liveIssueRows = (index: Index, voter: Voter) =>
  issueRows(index)
    .where("issue_id", "in", seatsOf(index, voter).where("has_voted", "=", 1))
    .where("is_live", "=", 1);

export const liveIssuesOf = (index: Index, voter: Address) => issuesIn(liveIssueRows(index, voter));

/** The issues in which an account has a seat, and whose round is not over. */
export const openIssueRows = (index: Index, voter: Voter, now: number) =>
  issueRows(index).where("issue_id", "in", seatsOf(index, voter)).where("open_until", ">=", now);

/** The bodies of an issue that still take this voter's ballot, each with its last second. */
export function seatsAwaiting({ state, round, bodies, ballots }: IndexedIssue, voter: Address, now: bigint) {
  if (state !== "Deciding" || round?.status !== "Pending") return [];
  return bodies.flatMap(({ index, members, k, window }) => {
    const cast = ballots.filter((ballot) => ballot.round === round.number && ballot.body === index);
    const yes = cast.filter(({ approve }) => approve).length;
    const isDecided = yes >= k || cast.length - yes > members.length - k;
    const deadline = round.startedAt + window;
    const isAwaited = members.includes(voter) && !cast.some((ballot) => ballot.voter === voter);
    return isAwaited && !isDecided && now <= deadline ? { body: index, round: round.number, deadline } : [];
  });
}

/** The ballots that await a voter, the most urgent first. */
export async function ballotsAwaiting(index: Index, voter: Address, now: bigint) {
  const open = await issuesIn(openIssueRows(index, voter, Number(now)).orderBy("open_until"));
  return open.flatMap((issue) => seatsAwaiting(issue, voter, now).map((seat) => ({ issue, ...seat })));
}

/** An issue that a caller names, as it is at the chain's head, and that head's time. */
export async function requireIssue({ follower, store }: Cell, id: Hex) {
  const { timestamp: now } = await follower.catchUp();
  const issue = await findIssue(store, id);
  if (issue) return { issue, now };
  throw new FogaError(`There is no issue ${id}.`, { next: "ballot_list names those that await this cell." });
}
