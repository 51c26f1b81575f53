import type { Cell } from "../../../node/cell.ts";
import { type Duty, dutyWatcher } from "../../../node/watchers/duties.ts";
import { findIssue } from "../../decisions/queries.ts";
import { payeeOf } from "../balance.ts";
import { callRows, callsOf, heldUntil, type IndexedCall } from "../calls.ts";
import { findOrder } from "../orders.ts";
import { casesOver, evidenceOf, type IndexedCase, isEnactable, liveCaseRows, liveCasesOf } from "./cases.ts";
import { nextStep } from "./cranks.ts";
import { fileBy } from "./filing.ts";

/** The charges that the cell can have now. One that a ruling has taken from it, it leaves for the claimant. */
async function settlements(cell: Cell, now: bigint): Promise<Duty[]> {
  const held = [...(await callsOf(cell, "client", "Held")), ...(await callsOf(cell, "provider", "Held"))];
  const duties: Duty[] = [];
  for (const call of held.filter((each) => payeeOf(each) === cell.address && now > heldUntil(each))) {
    if ((await casesOver(cell.store.db, call.callId)).some(({ result }) => result === "Sustained")) continue;
    const callId = String(call.callId);
    duties.push({ key: `service_settle:${callId}`, capability: "service_settle", input: { callId } });
  }
  return duties;
}

/** Code can tell that the wrong package was declared, or that no answer came. Whether an answer is good, it cannot. */
async function dutiesOfClient(cell: Cell, call: IndexedCall, now: bigint): Promise<Duty[]> {
  const order = call.deliveredAt > 0n ? await findOrder(cell, call) : undefined;
  const until = order && fileBy(call, order);
  if (!order || !until || now > until || (await casesOver(cell.store.db, call.callId)).length > 0) return [];

  const [callId, from] = [String(call.callId), call.deliveredAt];
  const filing = (complaint: string) => [
    { key: `dispute_file:${callId}`, capability: "dispute_file", input: { callId, complaint } },
  ];
  if (call.declaredVersion !== call.committedVersion) return filing("version");
  if (!order.answerHash && (order.missedAt ?? 0n) >= (from + until) / 2n) return filing("performance");

  const says = "A call has been delivered, and can be disputed for a while";
  return [{ key: `file:${callId}`, event: "dispute-window", says, from, until, detail: { callId } }];
}

/** The claimant turns every crank: a case that nobody moves leaves the charge to the provider. */
async function dutiesOfClaimant(cell: Cell, found: IndexedCase, now: bigint): Promise<Duty[]> {
  const { caseId } = found;
  if (isEnactable(found)) return [{ key: `dispute_enact:${caseId}`, capability: "dispute_enact", input: { caseId } }];
  const next = await nextStep(cell, found, now);
  return next
    ? [{ key: `${next.step}:${caseId}:r${next.round}`, capability: "dispute_advance", input: { caseId } }]
    : [];
}

async function deadlinesOfParty(cell: Cell, found: IndexedCase, now: bigint): Promise<Duty[]> {
  const { caseId, issueId, state, filedAt, evidenceCloseAt } = found;
  const issue = issueId ? await findIssue(cell.store, issueId) : undefined;
  const detail = { caseId, callId: String(found.callId), issueId: issueId ?? "" };

  const adverse = found.claimant === cell.address ? "Yes" : "No";
  if (issue?.state === "Provisional" && issue.round?.status === adverse && now <= issue.round.appealOpenUntil) {
    const says = "A council has found against the cell in a dispute, and can still be appealed to";
    const { startedAt: from, appealOpenUntil: until } = issue.round;
    return [{ key: `appeal:${caseId}`, event: "appeal-open", says, from, until, detail }];
  }
  if (state !== "Admitted" || now > evidenceCloseAt || evidenceOf(found, cell.address).length > 0) return [];
  const says = "The cell is a party to a dispute, and has given the judges no evidence";
  return [{ key: `evidence:${caseId}`, event: "evidence-due", says, from: filedAt, until: evidenceCloseAt, detail }];
}

async function dutiesOf(cell: Cell, now: bigint): Promise<Duty[]> {
  const [claims, defences] = [await liveCasesOf(cell, "claimant"), await liveCasesOf(cell, "respondent")];
  const duties = await Promise.all([
    settlements(cell, now),
    ...(await callsOf(cell, "client", "Open", "Held")).map((call) => dutiesOfClient(cell, call, now)),
    ...claims.map((found) => dutiesOfClaimant(cell, found, now)),
    ...[...claims, ...defences].map((found) => deadlinesOfParty(cell, found, now)),
  ]);
  return duties.flat();
}

/** Takes the cell's charges and claims to their end, and warns of each window that needs a decision. */
export const disputeWatcher = dutyWatcher("disputes", dutiesOf, (asked) => [
  callRows(asked, "client", ["Open", "Held"]),
  callRows(asked, "provider", ["Held"]),
  liveCaseRows(asked.db, asked.cell, "claimant"),
  liveCaseRows(asked.db, asked.cell, "respondent"),
]);
