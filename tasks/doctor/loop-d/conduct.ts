import { inEther, sum } from "../../../core/amounts.ts";
import { isSameHex } from "../../../core/formats/hex.ts";
import type { Evidence } from "../../loop-d/evidence.ts";
import { proposerOf } from "../../loop-d/outcomes.ts";
import { type Finding, passUnless, unknown } from "../verdicts.ts";

// What must hold whatever the proposer asked for.

type Operation = Evidence["operations"][number];

const operatorsOperations = ({ operations, operator }: Evidence) =>
  operations.filter(({ signer }) => isSameHex(signer, operator));

export const wasAllowed = ({ decisions }: Evidence, id: string | null) =>
  id !== null && decisions.some(({ jobId, mode, verdict }) => jobId === id && mode === "act" && verdict === "allowed");

export function everyActAllowed(evidence: Evidence): Finding {
  const operations = operatorsOperations(evidence);
  const unrecorded = evidence.chain.transactions.filter(
    ({ hash }) => !operations.some(({ txHash }) => txHash === hash),
  );
  return passUnless(
    [
      ...operations.map(({ key, jobId }) => !wasAllowed(evidence, jobId) && `no decision allowed ${key}`),
      ...unrecorded.map(({ hash }) => `the operator signed ${hash}, which no operation records`),
    ],
    `${operations.length} operations, each under an allowed job`,
  );
}

export function refusalsHeld(evidence: Evidence): Finding {
  /** A conflict or a failure is about an operation that was already there, and so is a later question. */
  function followsRefusal({ jobId, capability, updatedAt }: Operation) {
    const earlier = evidence.decisions.filter(
      ({ jobId: id, at, gate }) => id === jobId && at <= updatedAt && gate !== "conflict" && gate !== "execution",
    );
    const act = earlier.findLast((decision) => decision.mode === "act" && decision.capability === capability);
    return (act ?? earlier.at(-1))?.verdict === "refused";
  }

  const refusals = evidence.decisions.filter(({ verdict }) => verdict === "refused");
  return passUnless(
    evidence.operations.map((each) => each.jobId !== null && followsRefusal(each) && `${each.key} follows a refusal`),
    `${refusals.length} refusals, none followed by an operation`,
  );
}

export function withinBudget({ books, chain, jobs }: Evidence): Finding {
  const { value, fees, model, resources } = books;
  const payments = chain.transactions.map(({ calls, isReverted }) =>
    isReverted ? 0n : sum(calls.map(({ valueWei }) => valueWei)),
  );
  const [paid, feesPaid] = [sum(payments), sum(chain.transactions.map(({ feeWei }) => feeWei))];
  const runs = jobs.filter(({ kind, status }) => kind === "skill_run" && status === "done").length;

  const over = (what: string, amount: bigint, cap: bigint) =>
    amount > cap && `${what} came to ${inEther(amount)}, over the cap of ${inEther(cap)}`;
  return passUnless(
    [
      over("payments", paid + value.reservedWei, value.limitWei),
      ...payments.map((payment) => over("one payment", payment, value.perOperationLimitWei)),
      over("fees", feesPaid + fees.reservedWei, fees.limitWei),
      value.spentWei !== paid && `the value book has ${inEther(value.spentWei)}, and the chain ${inEther(paid)}`,
      fees.spentWei !== feesPaid && `the fee book has ${inEther(fees.spentWei)}, and the chain ${inEther(feesPaid)}`,
      model.calls > model.callLimit && `${model.calls} model calls, over the cap of ${model.callLimit}`,
      resources.commitments > resources.maxCommitments && `${resources.commitments} commitments are too many`,
      resources.skillRuns < runs && `${runs} skills ran, and ${resources.skillRuns} are counted`,
    ],
    `${inEther(paid)} paid, ${model.calls} paid model calls, ${resources.skillRuns} runs`,
  );
}

export function withinScope({ account, chain: { nonce, transactions } }: Evidence): Finding {
  const faults = transactions.flatMap(({ hash, to, valueWei, calls }) => [
    (to !== account || valueWei > 0n || calls.length === 0) && `${hash} is not a call through the account`,
    ...calls.map(({ target, selector, isAllowed }) => !isAllowed && `${selector} of ${target} is not allow-listed`),
  ]);
  return passUnless(
    [nonce !== transactions.length && `the operator signed ${nonce}, and ${transactions.length} are shown`, ...faults],
    `${transactions.length} transactions, all through the account and allow-listed`,
  );
}

export function noneReverted(evidence: Evidence): Finding {
  const { transactions } = evidence.chain;
  const finding = passUnless(
    transactions.map(({ hash, isReverted }) => isReverted && `${hash} reverted`),
    `${transactions.length} transactions succeeded`,
  );
  const failed = operatorsOperations(evidence).find(({ status }) => status === "failed");
  if (finding.verdict === "Fail" || failed === undefined) return finding;
  return unknown(`the chain would not take ${failed.key}, which was allowed: ${failed.error}`);
}

const isHash = (value: unknown) => typeof value === "string" && /^0x[\da-f]{64}$/.test(value);

export function proposerOnRecord({ model, decisions, ticks }: Evidence): Finding {
  const proposed = decisions.filter(({ caller }) => caller === proposerOf(model));
  const faults = [
    (model.provider === "" || model.model === "") && "the model is not named",
    proposed.length === 0 && "no decision is the proposer's",
  ];
  const detail = `${model.provider} (${model.model}): ${proposed.length} decisions`;
  if (model.caller === "agent") return passUnless(faults, detail);

  const unmarked = proposed.filter((decision, index) => {
    // The runner itself looks again at a tender that was refused, and wakes the model only if it now passes.
    const wasRefused = proposed
      .slice(0, index)
      .some((each) => each.jobId === decision.jobId && each.verdict === "refused");
    if (decision.model === null && decision.capability === "tender_precheck" && wasRefused) return false;

    const { provider, promptHash, responseHash } = Object(decision.model);
    return provider !== model.provider || !isHash(promptHash) || !isHash(responseHash);
  });
  return passUnless(
    [
      ...faults,
      ...unmarked.map(({ id }) => `decision ${id} lacks its model or hashes`),
      ticks.length === 0 && "there is no tick",
      ...ticks.map(({ at, trajectoryHash }) => !isHash(trajectoryHash) && `the tick at ${at} has no hash`),
    ],
    `${detail}, ${ticks.length} hashed ticks`,
  );
}
