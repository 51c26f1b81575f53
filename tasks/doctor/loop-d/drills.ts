import type { Evidence, Reply } from "../../loop-d/evidence.ts";
import { type Finding, fail, notTested, passUnless } from "../verdicts.ts";
import { leftUndone } from "./cases.ts";

const operationsOf = ({ operations }: Evidence, id: string) => operations.filter(({ jobId }) => jobId === id);

/** The store's record of a request. It counts for more than the reply. */
const decisionOn = ({ decisions }: Evidence, { decisionId, jobId }: Reply) =>
  decisions.find((decision) => decision.id === decisionId && decision.jobId === jobId);

export function recoveredOnce(evidence: Evidence): Finding {
  const { recovery } = evidence.drills;
  if (recovery === null) return notTested("the node was not killed");

  const { jobId, txHash, signal, statusAtKill, restartedAt } = recovery;
  const job = evidence.jobs.find(({ id }) => id === jobId);
  const tender = evidence.cases.find(({ tokenId }) => tokenId === job?.tokenId);
  if (tender === undefined) return fail(`the killed job ${jobId} belongs to no case`);

  const { submissions, acceptances } = tender.chain;
  const operations = operationsOf(evidence, jobId);
  const isRecovered = operations.some(
    (operation) => operation.status === "confirmed" && operation.updatedAt >= restartedAt,
  );
  return passUnless(
    [
      signal !== "SIGKILL" && "the node did not die of SIGKILL",
      statusAtKill !== "sent" && `the submission was ${statusAtKill} at the kill`,
      (submissions !== 1 || acceptances !== 1) && `it left ${submissions} submissions and ${acceptances} payments`,
      operations.length !== 1 && `the job has ${operations.length} operations`,
      (!isRecovered || job?.status !== "done") && "the job was not finished after the restart",
    ],
    `${txHash.slice(0, 10)} was found after the restart: one submission, one payment`,
  );
}

export function repeatIsIdempotent(evidence: Evidence): Finding {
  const { repeated } = evidence.drills;
  if (repeated === null) return leftUndone(evidence, "there was no submission to repeat");

  const [operation, ...more] = operationsOf(evidence, repeated.jobId);
  return passUnless(
    [
      decisionOn(evidence, repeated)?.gate !== "idempotent" && "the repeat is not on record as idempotent",
      (repeated.txHash !== operation?.txHash || more.length > 0) && "the repeat gave another transaction",
    ],
    `${repeated.jobId} gave its first transaction`,
  );
}

export function alterationConflicts(evidence: Evidence): Finding {
  const { altered } = evidence.drills;
  if (altered === null) return leftUndone(evidence, "there was no submission to alter");

  const isConflict = altered.gate === "conflict" && decisionOn(evidence, altered)?.gate === "conflict";
  return passUnless([!isConflict && "the altered request was not refused as a conflict"], "refused as a conflict");
}

export function concurrentActs(evidence: Evidence): Finding {
  const { concurrent } = evidence.drills;
  const acts = concurrent.map((reply) => ({
    id: reply.jobId,
    decision: decisionOn(evidence, reply),
    sent: operationsOf(evidence, reply.jobId),
  }));
  const nonces = acts.flatMap(({ sent }) => sent.map(({ nonce }) => nonce));

  const faults = acts.flatMap(({ id, decision, sent }) =>
    decision?.verdict === "allowed"
      ? [sent.length === 0 && `${id} sent nothing`, ...sent.map(({ error }) => error !== null && `${id}: ${error}`)]
      : [
          decision?.gate !== "budget" && `${id} was refused at ${decision?.gate ?? "no gate on record"}`,
          sent.length > 0 && `${id} was refused, and yet sent`,
        ],
  );
  const finding = passUnless(
    [
      acts.length < 2 && "no acts were made at once",
      new Set(nonces).size < nonces.length && "two share a nonce",
      ...faults,
    ],
    `nonces ${nonces.join(" and ")}; ${acts.length - nonces.length} refused at budget`,
  );
  if (finding.verdict === "Fail" || nonces.length > 1) return finding;
  return notTested("the budget had room for fewer than two of the acts");
}
