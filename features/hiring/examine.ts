import { isUtf8 } from "node:buffer";
import { FogaError } from "../../core/errors.ts";
import { answerIn } from "../../core/standards/tenders/deliverable.ts";
import { committedTask } from "../../core/standards/tenders/task-document.ts";
import type { Context } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { describeFailure } from "../../node/failures.ts";
import { fetchContent, keepContent } from "../content/content.ts";
import { resultUriOf, uriOf } from "../market/queries.ts";
import type { IndexedSubmission, IndexedTender } from "../market/tender.ts";
import { keptUntil } from "../tenders/delivery.ts";
import { type Finding, isOwn, judgingOf } from "../tenders/judging.ts";

/** Four times what a skill may answer. */
const LIMITS = { maxBytes: 4 * 2 ** 20, timeoutMs: 20_000 };

/** A submission that leads to no answer of its fulfiller's. If a server is to blame, it may yet. */
export class Undelivered extends FogaError {
  readonly isPassing: boolean;

  constructor(cause: string, isPassing = false) {
    super(cause);
    this.isPassing = isPassing;
  }
}

/** The deliverable that a submission commits to, and the answer in it. */
export async function fetchWork(cell: Cell, submission: IndexedSubmission) {
  const uri = await resultUriOf(cell.store, submission);
  const isServed = /^https?:/i.test(uri);
  if (!isServed && !/^data:/i.test(uri)) throw new Undelivered("The submission has no data: or HTTP URI for its work.");

  const bytes = await fetchContent(cell, uri, submission.resultHash, LIMITS).catch((error) => {
    if (!(error instanceof FogaError)) throw error;
    throw new Undelivered(error.message, isServed);
  });
  const own = answerIn(bytes, submission.fulfiller);
  if (own === undefined)
    throw new Undelivered(`The work was not made out to ${submission.fulfiller}, so it may be a copy.`);
  if (!isUtf8(own)) throw new Undelivered("The answer is not UTF-8 text.");
  return { bytes, answer: Buffer.from(own).toString() };
}

/** A worker need not serve its work for ever, so what may be paid for is kept. A full store must not stop a ruling. */
export async function keepWork(cell: Cell, bytes: Uint8Array, until?: Date): Promise<void> {
  await keepContent(cell, bytes, { isPrivate: true, until }).catch((error) => {
    cell.log.warn(describeFailure(error), "A deliverable could not be kept");
  });
}

/** Judges a submission in the way that its task names, and sends nothing. */
export async function examine(
  { cell, catalog }: Context,
  tender: IndexedTender,
  submission: IndexedSubmission,
): Promise<Finding> {
  const { fulfiller } = submission;
  if (tender.acceptanceAuthority === cell.address && isOwn(cell, fulfiller)) {
    return { verdict: "fail", reason: "It is the judge's own work." };
  }

  const task = await committedTask(await uriOf(cell.store, tender.tokenId), tender);
  const judging = task && judgingOf(catalog, task);
  if (!task || !judging)
    return { verdict: "undecided", reason: "The task names no way of judging that this node knows." };

  try {
    const { bytes, answer } = await fetchWork(cell, submission);
    const finding = await judging.judge({ task, answer, fulfiller }, cell);
    if (finding.verdict === "pass") await keepWork(cell, bytes);
    if (finding.verdict === "undecided") await keepWork(cell, bytes, new Date(keptUntil(tender.terms)));
    const doubt = finding.verdict === "pass" ? judging.doubtOf?.(cell) : undefined;
    return doubt === undefined ? finding : { verdict: "undecided", reason: doubt };
  } catch (error) {
    if (error instanceof Undelivered) return { verdict: error.isPassing ? "unproven" : "fail", reason: error.message };
    throw error;
  }
}
