import { min } from "../../core/amounts.ts";
import type { Cell } from "../../node/cell.ts";
import { backoffMs, describeFailure } from "../../node/failures.ts";
import { createPursuer, safetyBindings } from "../../node/watchers/dues.ts";
import { chainClock } from "../../node/watchers/duties.ts";
import type { Watcher, Watching } from "../../node/watchers/watcher.ts";
import { pendingPurchases } from "../market/concerns.ts";
import { deadlineOf, type IndexedSubmission, type IndexedTender } from "../market/tender.ts";
import type { Finding } from "../tenders/judging.ts";
import { concernsOf, findingSchema } from "./submissions.ts";

/** How long unproven work may hold a tender's only slot, in seconds. */
const GRACE = 600n;
/** A reorganization can give a submission's number to another, so off a development chain a payment waits this long. */
const RIPENING = 60n;
const RETRY_MS = { first: 1000, most: 120_000 };

type Matter = { tender: IndexedTender; submission: IndexedSubmission };

/** What the watcher remembers of a pending submission. After a restart it looks again. */
type Case = { finding?: Finding; doubts: number; doubtedAt?: bigint; lookAt: number; told: Set<string> };

/** Rules on what the cell judges, and warns of every submission that silence is about to pay with its money. */
export const judgeWatcher: Watcher = {
  name: "judge",
  contracts: safetyBindings,
  concerns: (asked) => [pendingPurchases(asked)],
  neverRests: ({ config }) => config.policy.hiring.judgesFor.length > 0,

  start(watching) {
    const { cell } = watching;
    const { notice, pursue } = createPursuer(watching);
    const clock = chainClock();
    let cases = new Map<string, Case>();

    /** Whether it has been ruled on. */
    async function rule(matter: Matter, known: Case): Promise<boolean> {
      if (matter.tender.acceptanceAuthority !== cell.address) return false;
      known.finding ??= await look(watching, matter, known, clock.now);

      const step = stepFor(cell, matter, known.finding, clock.now());
      const input = idsOf(matter);
      return step !== undefined && pursue({ key: `${step}:${keyOf(matter)}`, capability: `submission_${step}`, input });
    }

    return async (tick) => {
      notice(tick);
      clock.set(tick.head);
      const waiting = (await concernsOf(cell))
        .flatMap(({ tender, pending }) => pending.map((submission) => ({ tender, submission })))
        .filter(({ submission }) => !submission.machineSettled)
        .map((matter) => ({
          matter,
          known: cases.get(keyOf(matter)) ?? { doubts: 0, lookAt: 0, told: new Set<string>() },
        }));
      cases = new Map(waiting.map(({ matter, known }) => [keyOf(matter), known]));

      const outcomes = await Promise.allSettled(
        waiting.map(async ({ matter, known }) => (await rule(matter, known)) || warn(cell, matter, known, clock.now())),
      );
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    };
  },
};

const keyOf = ({ submission: { tokenId, id, resultHash, fulfiller } }: Matter) =>
  `${tokenId}:${id}:${resultHash.slice(2, 10)}${fulfiller.slice(2, 10)}`;

const idsOf = ({ submission }: Matter) => ({
  tokenId: String(submission.tokenId),
  submissionId: String(submission.id),
});

/**
 * A finding that stands, or none while there is time for another try. A payment cannot be undone and a rejected worker
 * can submit again, so what still has not passed halfway through its window has failed.
 */
async function look({ cell, invoke }: Watching, matter: Matter, known: Case, now: () => bigint) {
  const { tender, submission } = matter;
  const halfway = submission.submittedAt + tender.terms.judgmentWindow / 2n;
  const cutoff = () => (known.doubtedAt === undefined ? halfway : min(halfway, known.doubtedAt + GRACE));
  if (Date.now() < known.lookAt && now() < cutoff()) return undefined;

  // Even a bug that some answer sets off must end in a rejection.
  const answer = await invoke("submission_check", idsOf(matter)).catch(describeFailure);
  const isAnswered = "output" in answer;
  let finding: Finding = isAnswered
    ? findingSchema.parse(answer.output)
    : { verdict: "unproven", reason: `It could not be judged. ${"reason" in answer ? answer.reason : ""}` };

  if (finding.verdict === "unproven") {
    // Trouble of the judge's own uses up none of the worker's grace.
    if (isAnswered) known.doubtedAt ??= now();
    if (now() < cutoff()) {
      known.lookAt = Date.now() + backoffMs(RETRY_MS.first, known.doubts++, RETRY_MS.most);
      cell.log.warn({ ...idsOf(matter), reason: finding.reason }, "A submission is unproven, and will be tried again");
      return undefined;
    }
    finding = { ...finding, verdict: "fail" };
  }

  const detail = { ...idsOf(matter), fulfiller: submission.fulfiller, ...finding };
  await cell.store.journal.append("submission-checked", detail);
  cell.log.info(detail, "A submission was checked");
  return finding;
}

function stepFor({ chain }: Cell, { tender, submission }: Matter, finding: Finding | undefined, now: bigint) {
  if (finding?.verdict === "fail") return now > deadlineOf(submission, tender) ? undefined : "reject";
  const isRipe = chain.isDevelopment || now >= submission.submittedAt + RIPENING;
  const isInTime = tender.terms.settleBy === 0n || now <= tender.terms.settleBy;
  return finding?.verdict === "pass" && isRipe && isInTime ? "accept" : undefined;
}

/** Each is told once: the first of these whose share of the window has gone. */
const WARNINGS = [
  { percent: 100n, event: "judgment-missed", says: "A submission was not ruled on in time, and can now be claimed" },
  { percent: 90n, event: "judgment-urgent", says: "A submission is about to be paid unjudged" },
  { percent: 50n, event: "judgment-due", says: "A submission is undecided halfway through its window" },
] as const;

const NEEDED = { event: "judgment-needed", says: "A submission waits for a person, and is paid unless rejected" };

async function warn({ store, log }: Cell, matter: Matter, { finding, told }: Case, now: bigint): Promise<void> {
  const { tender, submission } = matter;
  const gone = (now - submission.submittedAt) * 100n;
  const warning =
    WARNINGS.find(({ percent }) => gone > tender.terms.judgmentWindow * percent) ??
    (finding?.verdict === "undecided" ? NEEDED : undefined);
  if (warning === undefined || finding?.verdict === "pass" || told.has(warning.event)) return;

  const detail = {
    ...idsOf(matter),
    judge: tender.acceptanceAuthority,
    deadline: String(deadlineOf(submission, tender)),
  };
  await store.journal.append(warning.event, detail);
  log.warn(detail, warning.says);
  told.add(warning.event);
}
