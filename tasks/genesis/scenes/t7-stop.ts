import { isAddressEqual, parseEther, zeroHash } from "viem";
import { sum } from "../../../core/amounts.ts";
import { throughAccount } from "../../../core/cell/batch.ts";
import { safetyOf } from "../../../core/cell/status.ts";
import type { Calls } from "../../../core/chain/call.ts";
import { describeRevert, Revert } from "../../../core/chain/revert.ts";
import { runFlow, together } from "../../../core/flows/flow.ts";
import { fulfilTender, hashlockCalls, type Work } from "../../../core/flows/fulfil-tender.ts";
import { adoptBinding, resumeBinding, suspendBinding } from "../../../core/flows/guarding.ts";
import { postTender } from "../../../core/flows/post-tender.ts";
import { sha256Text } from "../../../core/formats/json.ts";
import { saltOf } from "../../../core/standards/safety/binding.ts";
import { Reason, Restriction, Verdict } from "../../../core/standards/safety/types.ts";
import { readSubmission } from "../../../core/standards/tenders/tender.ts";
import { DAY } from "../../../core/time.ts";
import { type Run, scene } from "../scene.ts";
import { births, type Cell } from "./t1-births.ts";
import { skills, taskFor } from "./t2-skills.ts";
import { dispute } from "./t6-dispute.ts";
import { lapseAndReturn, shortenLiveness } from "./t7-lapse.ts";

const REWARD = parseEther("0.001");
const TENDER_LASTS = 14n * DAY;

/** More than a submission needs, so that only the gate can be what stops it. */
const BYPASS_GAS = 3_000_000n;

export const guardiansStop = scene({
  step: "T7",
  title: "The guardian stops A",
  story:
    "G suspends A just as B offers work. A can still withdraw its earnings, but it cannot commit: not with a raw " +
    "transaction from its operator, and not with a fresh binding from its owner. What the operator earns in its own " +
    "name is not A's. Once G resumes, A takes the work. Then A lets its liveness lapse, which stops it as surely.",

  async play(run) {
    const { A, B, C } = await run.after(births);
    const work = await offerWork(run, B);
    const { submit } = hashlockCalls(A.address, run.world, work);

    await suspend(run, A);
    await tryToBypass(run, A, { submit });
    await derisk(run, A);
    const operatorsOwn = await workOutside(run, A, work);
    await tryToRebind(run, A, { submit });
    const submissionId = await resumeAndWork(run, A, work);
    await lapseAndReturn(run, { A, B, C }, { submit });

    const outcome = { tokenId: work.tokenId, submissionId, operatorSubmissionId: operatorsOwn };
    run.record(outcome);
    return outcome;
  },
});

async function offerWork(run: Run, B: Cell): Promise<Work> {
  const { extractionTask, runSkill } = await run.after(skills);
  const { extraction } = await run.after(dispute);
  const { input } = extractionTask;
  const answer = await run.remember("T7.answer", () => runSkill(extraction, input));
  const settleBy = await run.remember("T7.settleBy", async () => (await run.now()) + TENDER_LASTS);

  const acceptance = { answerHash: sha256Text(answer) };
  const offer = { task: taskFor(extraction, input), acceptance, reward: REWARD, completions: 2n, settleBy };
  const { tokenId, task } = await runFlow("T7.B", postTender(B.operator, run.world, offer));
  return { tokenId, task, answer, worker: extraction.skill.entry.profile };
}

async function suspend(run: Run, { account, bindingId }: Cell) {
  const { safety } = run.world;
  const { G, W } = run.keys;

  const byW = safety.bindings.call("suspend", [bindingId, Restriction["full-stop"], zeroHash, zeroHash]);
  await run.refusal({
    id: "T7-C1",
    name: "W, who is not A's guardian, cannot suspend it",
    ercs: [8468],
    attempt: () => W.simulate({ suspend: byW }),
    raisedBy: safety.bindings,
    error: "NotAuthorized",
  });

  const restrictions = ["no-new-risk", "derisk-only"] as const;
  await runFlow("T7.G", suspendBinding(G, safety, { bindingId, restrictions }));

  const seen = await run.remember("T7.A.safety", () => safetyOf(account));
  const decision = await run.decide("T7.A.wait", {
    caller: "genesis",
    capability: "tender_submit",
    verdict: seen.verdict === "Satisfied" ? "allowed" : "refused",
    gate: "safety",
    reason: `The verdict is ${seen.verdict} (${seen.reasons.join(", ")}). A commits to nothing unless it is Satisfied.`,
  });
  await run.check({
    id: "T7-C2",
    name: "A is Suspended, and its decision to wait is on record",
    ercs: [8468],
    until: "T7.A.adopt",
    observe: async () => ({ ...(await safetyOf(account)), decision: decision?.verdict }),
    expect: { verdict: "NotSatisfied", reasons: ["Suspended"], restrictions: [[...restrictions]], decision: "refused" },
  });
}

async function tryToBypass(run: Run, A: Cell, commitment: Calls) {
  const call = { ...throughAccount(A.address, commitment), gas: BYPASS_GAS };
  const bypass = await run.bypass("T7.operator.bypass", A.keys.operator, call);

  // A receipt carries no revert data, so the same call is made again, as a read, to learn the error.
  const replay = () => run.reader.call({ from: A.keys.operator.address, to: call.to, data: call.data, gas: call.gas });
  const error = await run.remember("T7.operator.bypass.error", () => errorOf(replay()));
  run.record({ bypass: { ...bypass, error } });

  await run.refusal({
    id: "T7-C3",
    name: "The operator's raw transaction is mined, and fails at the account's gate",
    ercs: [8468],
    until: "T7.A.adopt",
    attempt: replay,
    raisedBy: A.account,
    error: "BindingNotSatisfied",
    args: [Verdict.NotSatisfied, [Reason.Suspended]],
    also: { observe: () => ({ success: bypass.success }), expect: { success: false } },
  });
}

async function derisk(run: Run, A: Cell) {
  const { escrow, price } = await run.after(dispute);

  await run.refusal({
    id: "T7-C4",
    name: "A deposit adds exposure, so not even A's owner can make one",
    ercs: [8468, 8471],
    until: "T7.G.resume",
    attempt: () => A.owner.simulate({ deposit: escrow.call("deposit", [], { value: price }) }),
    raisedBy: A.account,
    error: "BindingNotSatisfied",
  });

  const before = await run.remember("T7.A.balanceWhenStopped", () => run.reader.balance(A.address));
  const landed = await A.operator.send("T7.A.derisk", { withdraw: escrow.call("withdrawBalance", [price]) });
  await run.check({
    id: "T7-C5",
    name: "A withdraws its earnings from the escrow while it is stopped",
    ercs: [8468, 8471],
    until: "T7.A.work",
    observe: async () => ({
      gained: (await run.reader.balance(A.address)) - before,
      asDerisk: A.account.event("Executed", landed).asDerisk,
    }),
    expect: { gained: price, asDerisk: true },
  });
}

async function workOutside(run: Run, A: Cell, work: Work) {
  const key = A.keys.operator;
  const balances = async () => ({
    // A run that resumes here may top the key up first.
    key: (await run.reader.balance(key.address)) - (await run.givenTo("operator.A", "T7")),
    A: await run.reader.balance(A.address),
  });
  const before = await run.remember("T7.operator.balances", balances);

  const { submissionId, reward } = await runFlow("T7.operator", fulfilTender(key, run.world, work));
  run.paid({ from: "B", to: "operator.A", wei: reward, reason: "work done in the key's own name" });

  const { fulfiller } = await readSubmission(run.world.tenders, work.tokenId, submissionId);
  const decision = await run.decide("T7.A.attribution", {
    caller: "genesis",
    capability: "tender_submit",
    verdict: isAddressEqual(fulfiller, A.address) ? "allowed" : "refused",
    gate: "attribution",
    reason: `Submission ${submissionId} to tender ${work.tokenId} is ${fulfiller}'s. Only the account's calls are A's.`,
  });
  await run.check({
    id: "T7-C6",
    name: "The operator's own submission names the key, and is on record as not A's",
    ercs: [8468, 8414],
    observe: () => ({ fulfiller, attribution: decision?.verdict }),
    expect: { fulfiller: key.address, attribution: "refused" },
  });
  await run.check({
    id: "T7-C7",
    name: "Its reward goes to the key, and none of it to A",
    ercs: [8414],
    until: "T7.A.work",
    observe: async () => {
      const own = (await run.transactions("T7", "T7")).filter((sent) => sent.key.startsWith("T7.operator."));
      const after = await balances();
      return { key: after.key - before.key + sum(own.map(({ feesPaid }) => feesPaid)), A: after.A - before.A };
    },
    expect: { key: REWARD, A: 0n },
  });
  return submissionId;
}

async function tryToRebind(run: Run, A: Cell, commitment: Calls) {
  const { bindings } = run.world.safety;
  const second = { ...A.plan.binding, salt: saltOf(2n) };
  const secondBindingId = await runFlow("T7.A", adoptBinding(A.keys.owner, A.account, second));
  run.record({ secondBindingId });

  await run.check({
    id: "T7-C8",
    name: "A fresh binding meets the same stop",
    ercs: [8468],
    until: "T7.G.resume",
    observe: async () => {
      const { verdict, reasons } = await safetyOf(A.account);
      return { verdict, reasons, presented: await A.account.read("presentedBindings") };
    },
    expect: { verdict: "NotSatisfied", reasons: ["StoppedByIntervener"], presented: [secondBindingId] },
  });
  await run.refusal({
    id: "T7-C9",
    name: "A still cannot commit",
    ercs: [8468],
    until: "T7.G.resume",
    attempt: () => A.operator.simulate(commitment),
    raisedBy: A.account,
    error: "BindingNotSatisfied",
    args: [Verdict.NotSatisfied, [Reason.StoppedByIntervener]],
  });

  // The account's gate would refuse this call first, so it is put to the registry as if the account had made it.
  const { to, data } = bindings.call("resume", [A.bindingId, zeroHash]);
  await run.refusal({
    id: "T7-C10",
    name: "A, as the adopter, cannot lift G's suspension",
    ercs: [8468],
    until: "T7.G.resume",
    attempt: () => run.reader.call({ from: A.address, to, data }),
    raisedBy: bindings,
    error: "NotAuthorized",
  });
}

async function resumeAndWork(run: Run, A: Cell, work: Work) {
  await runFlow("T7.G", resumeBinding(run.keys.G, run.world.safety, { bindingId: A.bindingId }));
  await run.check({
    id: "T7-C11",
    name: "Once G resumes, A's verdict is Satisfied",
    ercs: [8468],
    observe: async () => (await safetyOf(A.account)).verdict,
    expect: "Satisfied",
  });

  const before = await run.remember("T7.A.balanceWhenResumed", () => run.reader.balance(A.address));
  const flows = { work: fulfilTender(A.operator, run.world, work), liveness: shortenLiveness(run, A) };
  const { submissionId, reward } = (await runFlow("T7.A", together(flows))).work;
  run.paid({ from: "B", to: "A", wei: reward, reason: "the extraction report" });

  await run.check({
    id: "T7-C12",
    name: "A's submission is Accepted, with its account as the fulfiller",
    ercs: [8414],
    observe: async () => {
      const { status, fulfiller } = await readSubmission(run.world.tenders, work.tokenId, submissionId);
      return { status, fulfiller };
    },
    expect: { status: "Accepted", fulfiller: A.address },
  });
  await run.check({
    id: "T7-C13",
    name: "A's account gains the reward",
    ercs: [8414],
    observe: async () => (await run.reader.balance(A.address)) - before,
    expect: REWARD,
  });
  return submissionId;
}

async function errorOf(attempt: Promise<unknown>): Promise<string | null> {
  try {
    await attempt;
    return null;
  } catch (error) {
    if (error instanceof Revert) return describeRevert(error.reason);
    throw error;
  }
}
