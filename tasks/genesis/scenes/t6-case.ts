import { finalizeIssue, settleRound, vote } from "../../../core/flows/council.ts";
import { decideDispute, fileDispute, finalizeDispute, type Judgment } from "../../../core/flows/dispute.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { readIssue } from "../../../core/standards/decisions/issues.ts";
import { readCase, readFinding, readRuling } from "../../../core/standards/disputes/cases.ts";
import type { Claim } from "../../../core/standards/disputes/claims.ts";
import { EFFECT_REFUND } from "../../../core/standards/disputes/identifiers.ts";
import type { Run } from "../scene.ts";
import type { Cast } from "./t6-dispute.ts";

/** Takes C's claim from its filing, through the council, to a final ruling. */
export async function bringCase(run: Run, cast: Cast, claim: Claim): Promise<Judgment> {
  const judgment = await file(run, cast, claim);
  await hear(run, cast, judgment);
  await rule(run, cast, judgment);
  return judgment;
}

async function file(run: Run, { A, B, C, disputes, escrow, councilPolicyId }: Cast, claim: Claim) {
  const { registry, bridge, versionVerifier } = disputes;
  const filing = { file: registry.call("file", [claim.bindingId, claim.input]) };

  await run.refusal({
    id: "T6-C6",
    name: "B, who is no party to the call, has no standing",
    ercs: [8471],
    until: "T6.C.call1.file",
    attempt: () => B.owner.simulate(filing),
    raisedBy: registry,
    error: "ADRF_NoStanding",
    args: [B.address],
  });
  await run.refusal({
    id: "T6-C7",
    name: "A cannot file against itself",
    ercs: [8471],
    attempt: () => A.owner.simulate(filing),
    raisedBy: registry,
    error: "ADRF_NotAccountable",
    args: [A.address],
  });

  const judgment = await runFlow("T6.C.call1", fileDispute(C.operator, disputes, claim));
  const { caseId, issueId } = judgment;
  await run.check({
    id: "T6-C8",
    name: "C's case against A is admitted, and binds the escrow",
    ercs: [8471],
    until: "T6.call1.decide",
    async observe() {
      const { state, effectClass, source, claimant, respondent } = await readCase(disputes, caseId);
      return { state, effectClass, source, claimant, respondent };
    },
    expect: {
      state: "Admitted",
      effectClass: "Binding",
      source: escrow.address,
      claimant: C.address,
      respondent: A.address,
    },
  });
  await run.refusal({
    id: "T6-C9",
    name: "The same point cannot be filed twice",
    ercs: [8471],
    until: "T6.wait",
    attempt: () => C.operator.simulate(filing),
    raisedBy: registry,
    error: "ADRF_Duplicate",
  });
  await run.check({
    id: "T6-C10",
    name: "The verifier computes that the declared version differs",
    ercs: [8471],
    async observe() {
      const finding = await readFinding(disputes, caseId, 0);
      return { value: finding?.value, support: finding?.support, by: finding?.acceptedBy };
    },
    expect: { value: "TRUE", support: ["computed"], by: versionVerifier.address },
  });
  await run.check({
    id: "T6-C11",
    name: "The bridge's issue is before the council, and due by the case's decision deadline",
    ercs: [8471, 8436],
    async observe() {
      const { policyId, consumer, consumerDeadline } = await readIssue(run.world.decisions, issueId);
      return { policyId, consumer, consumerDeadline };
    },
    expect: { policyId: councilPolicyId, consumer: bridge.address, consumerDeadline: judgment.decisionDeadline },
  });

  return judgment;
}

async function hear(run: Run, { disputes: { registry } }: Cast, { caseId, issueId }: Judgment) {
  const { decisions } = run.world;
  const { W, J1, J2 } = run.keys;

  await runFlow("T6.call1.J1", vote(J1, decisions, { issueId, approve: false }));
  await runFlow("T6.call1.J2", vote(J2, decisions, { issueId, approve: false }));
  const { final, appealOpenUntil } = await runFlow("T6.call1.acdf", settleRound(W, decisions, issueId));
  if (!final) {
    await run.waitUntil("T6.wait.appeal", appealOpenUntil + 1n, "the time to appeal against the council");
    await runFlow("T6.call1.acdf", finalizeIssue(W, decisions, issueId));
  }

  await run.check({
    id: "T6-C12",
    name: "The council's final answer is that the committed version was not used",
    ercs: [8436],
    async observe() {
      const { state, outcome } = await readIssue(decisions, issueId);
      return { state, outcome };
    },
    expect: { state: "Final", outcome: "No" },
  });
  await run.refusal({
    id: "T6-C13",
    name: "The case cannot be decided before that answer is imported",
    ercs: [8471],
    until: "T6.call1.import",
    attempt: () => W.simulate({ decide: registry.call("decide", [caseId]) }),
    raisedBy: registry,
    error: "ADRF_DecisiveUnresolved",
  });
}

async function rule(run: Run, { disputes }: Cast, judgment: Judgment) {
  const { W } = run.keys;
  const { caseId, issueId, subQuestion } = judgment;

  const { reviewOpenUntil } = await runFlow("T6.call1", decideDispute(W, disputes, judgment));
  await run.check({
    id: "T6-C14",
    name: "The decisive finding is the council's, and cites its issue",
    ercs: [8471, 8436],
    async observe() {
      const finding = await readFinding(disputes, caseId, subQuestion);
      return { value: finding?.value, support: finding?.support, issueId: finding?.source.issueId };
    },
    expect: { value: "FALSE", support: ["judged"], issueId },
  });
  await run.refusal({
    id: "T6-C15",
    name: "The case cannot be closed while a review may be asked for",
    ercs: [8471],
    until: "T6.wait.review",
    attempt: () => W.simulate({ finalize: disputes.registry.call("finalize", [caseId]) }),
    raisedBy: disputes.registry,
    error: "ADRF_WindowOpen",
    args: ["review"],
  });

  await run.waitUntil("T6.wait.review", reviewOpenUntil + 1n, "the time to ask for a review");
  await runFlow("T6.call1", finalizeDispute(W, disputes, caseId));
  await run.check({
    id: "T6-C16",
    name: "With no review asked for, the claim is sustained for good and the refund allowed",
    ercs: [8471],
    async observe() {
      const ruling = await readRuling(disputes, caseId);
      return { state: ruling?.state, result: ruling?.result, allows: ruling?.allowedEffect, closure: ruling?.closure };
    },
    expect: { state: "Final", result: "Sustained", allows: EFFECT_REFUND, closure: "REVIEW_LAPSED" },
  });
}
