import { min } from "../../core/amounts.ts";
import type { Cell } from "../../node/cell.ts";
import { type Duty, dutyWatcher } from "../../node/watchers/duties.ts";
import { pendingPurchases, pendingWork, representations } from "../market/concerns.ts";
import { findTender, ownWork, stakesOf } from "../market/queries.ts";
import { deadlineOf, type IndexedSubmission, type IndexedTender } from "../market/tender.ts";
import { adapterAt, obligationOf } from "./matters.ts";
import { ballotsAwaiting, latestIssue, liveIssueRows, liveIssuesOf, openIssueRows } from "./queries.ts";
import type { IndexedIssue } from "./tables.ts";

type Case = { tender: IndexedTender; submission: IndexedSubmission; isBuyer: boolean; secondsNeeded: bigint };

/** A worker leaves a case to its buyer for this long, so that two nodes do not pay for one step. */
const WORKER_WAITS = 600n;
const MAX_WARNINGS = 100;

export const STEPS = ["settle", "finalize", "enact"] as const;

/** What anyone may do next with an issue. */
export function stepOf(
  { state, round, outcome, isEnacted }: IndexedIssue,
  now: bigint,
): (typeof STEPS)[number] | undefined {
  if (round === null) return undefined;
  if (state === "Deciding") return round.status !== "Pending" || now > round.deadline ? "settle" : undefined;
  if (state === "Provisional") return now > round.appealOpenUntil ? "finalize" : undefined;
  return state === "Final" && outcome !== "NoDecision" && !isEnacted ? "enact" : undefined;
}

/** The pending work before a council that the cell would pay for, or that it has handed in for itself or its swarm. */
export async function casesOf(cell: Cell): Promise<Case[]> {
  const { store, address } = cell;
  const bought = (await stakesOf(store, [address])).flatMap(({ pending }) => pending);
  const cases: Case[] = [];
  for (const submission of [...bought, ...(await ownWork(store, address, "Pending"))]) {
    const tender = submission.machineSettled ? undefined : await findTender(store, submission.tokenId);
    const adapter = tender && (await adapterAt(cell, tender.acceptanceAuthority));
    if (tender && adapter?.kind === "council") {
      cases.push({ tender, submission, isBuyer: bought.includes(submission), secondsNeeded: adapter.secondsNeeded });
    }
  }
  return cases;
}

/** The crank that is ripe on an issue, if any. */
function advancing(issue: IndexedIssue, now: bigint): Duty[] {
  const { issueId, round } = issue;
  const step = stepOf(issue, now);
  return step ? [{ key: `${step}:${issueId}:r${round?.number}`, capability: "issue_advance", input: { issueId } }] : [];
}

async function dutiesInCase(cell: Cell, { tender, submission, isBuyer, secondsNeeded }: Case, now: bigint) {
  const ids = { tokenId: String(tender.tokenId), submissionId: String(submission.id) };
  const judged = deadlineOf(submission, tender);
  const issue = await latestIssue(cell.store, tender.acceptanceAuthority, obligationOf(cell, submission));

  // A council that decided nothing can be asked again, while its whole procedure still fits.
  if (issue === undefined || issue.outcome === "NoDecision") {
    const isTurn = isBuyer || (issue === undefined && now > submission.submittedAt + WORKER_WAITS);
    const fits = now + secondsNeeded < min(judged, tender.terms.settleBy || judged);
    const key = `case:${ids.tokenId}:${ids.submissionId}:${issue?.issueId.slice(2, 10) ?? "first"}`;
    return isTurn && fits ? [{ key, capability: "case_open", input: ids }] : [];
  }

  const { issueId, state, round } = issue;
  const result = issue.outcome ?? round?.status;
  if (state === "Provisional" && round && now <= round.appealOpenUntil) {
    const says = "A council has rejected the cell's work, and can still be appealed to";
    const span = { from: round.startedAt, until: round.appealOpenUntil };
    return result === "No" && !isBuyer
      ? [{ key: issueId, event: "appeal-open", says, ...span, detail: { issueId, ...ids } }]
      : [];
  }
  // Whoever the result favours pays for the steps. The buyer also takes those that an absent worker leaves.
  const isTurn = isBuyer ? result !== "Yes" || now > (round?.deadline ?? now) : result === "Yes";
  return isTurn && now <= judged ? advancing(issue, now) : [];
}

/** The member whose ballot came last carries a proposal out. Once the round's time is up, any who approved it does. */
async function dutiesInProposal(cell: Cell, issue: IndexedIssue, now: bigint): Promise<Duty[]> {
  const { ballots, round, outcome, consumer } = issue;
  const own = ballots.find(({ voter }) => voter === cell.address);
  const isTurn = own !== undefined && (own === ballots.at(-1) || (own.approve && now > (round?.deadline ?? now)));
  return isTurn && outcome !== "No" && (await adapterAt(cell, consumer))?.kind === "swarm" ? advancing(issue, now) : [];
}

async function ballotsDue({ store, address, config }: Cell, now: bigint): Promise<Duty[]> {
  if (!config.groups.includes("decisions")) return [];
  return (await ballotsAwaiting(store, address, now))
    .slice(0, MAX_WARNINGS)
    .map(({ issue, round, body, deadline }) => ({
      ...{ key: `${issue.issueId}:${round}:${body}`, event: "ballot-due", says: "An issue awaits this cell's ballot" },
      ...{ from: issue.round?.startedAt ?? now, until: deadline, detail: { issueId: issue.issueId } },
    }));
}

async function dutiesOf(cell: Cell, now: bigint): Promise<Duty[]> {
  const duties = await Promise.all<Duty[]>([
    ...(await casesOf(cell)).map((each) => dutiesInCase(cell, each, now)),
    ...(await liveIssuesOf(cell.store, cell.address)).map((issue) => dutiesInProposal(cell, issue, now)),
    ballotsDue(cell, now),
  ]);
  return duties.flat();
}

/** Takes the cell's cases and proposals to their end, and warns of ballots and appeals. It never votes. */
export const decisionWatcher = dutyWatcher("decisions", dutiesOf, (asked) => [
  pendingPurchases(asked),
  pendingWork(asked),
  representations(asked),
  liveIssueRows(asked, asked.cell),
  openIssueRows(asked, asked.cell, asked.now),
]);
