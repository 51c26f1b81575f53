import { z } from "zod";
import { FogaError } from "../../../core/errors.ts";
import { finalizeIssue, settleRound } from "../../../core/flows/council.ts";
import { decideDispute, enactRefund, finalizeDispute } from "../../../core/flows/dispute.ts";
import type { Flow } from "../../../core/flows/flow.ts";
import { write } from "../../../node/capability.ts";
import type { Cell } from "../../../node/cell.ts";
import { wei } from "../../../node/fields.ts";
import { forNow, Refusal } from "../../../node/gate.ts";
import { recurring } from "../../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../../node/sent.ts";
import { findIssue } from "../../decisions/queries.ts";
import { stepOf } from "../../decisions/stakes.ts";
import { caseId, type IndexedCase, isEnactable, requireCase } from "./cases.ts";

// Anyone may turn these cranks, so the operator's own key does, and a stop of the account cannot cost the cell a refund.

const STEPS = ["settleRound", "finalizeIssue", "importResult", "decide", "expireDecision", "finalize"] as const;

/** What anyone may do next with a case, or with its issue before the council. `round` is that issue's. */
export async function nextStep({ store }: Cell, found: IndexedCase, now: bigint) {
  const issue = found.issueId ? await findIssue(store, found.issueId) : undefined;
  const at = (step: (typeof STEPS)[number]) => ({ step, round: issue?.round?.number ?? 0 });

  if (found.state === "Provisional") return now > found.reviewOpenUntil ? at("finalize") : undefined;
  if (found.state !== "Admitted") return undefined;
  if (found.hasFinding) return at("decide");
  if (now > found.decisionDeadline) return at("expireDecision");
  if (issue?.state === "Final") return at("importResult");

  const step = issue && stepOf(issue, now);
  return step && at(step === "settle" ? "settleRound" : "finalizeIssue");
}

export const disputeAdvance = write({
  name: "dispute_advance",
  title: "Take a dispute a step on",
  description:
    "Does what anyone may do next with a case: close the council's round, bring its result in, or finalize the " +
    "ruling. Repeat it until the case is Final, then dispute_enact. The claimant's running node does this by itself.",
  ercs: [8471, 8436],
  visibility: "operator",
  isWayOut: true,
  input: z.strictObject({ caseId }),
  output: z.object({ step: z.enum(STEPS), ...sent }),
  jobIdOf: recurring("dispute_advance"),

  async plan({ caseId: id }, { cell }) {
    const { found, now } = await requireCase(cell, id);
    const { state, claimant, decisive: subQuestion } = found;
    const { step } = (await nextStep(cell, found, now)) ?? {};
    if (step === undefined) {
      if (state === "Admitted")
        throw new Refusal("input", forNow("The council is still voting, or can be appealed to."));
      if (state !== "Provisional") throw new FogaError(`The case is ${state}, and no step is left.`);
      throw new Refusal("input", forNow(`The ruling is open to review for ${found.reviewOpenUntil - now} s more.`));
    }
    const isDue = claimant === cell.address;
    const judgment = { caseId: found.caseId, subQuestion, issueId: found.issueId ?? found.caseId };
    return { terms: { step, judgment }, effects: { isDue, heedsStop: !isDue } };
  },

  *flow({ step, judgment }, { key, cell }): Flow<void> {
    const { decisions, disputes } = cell.world;
    if (step === "settleRound") yield* settleRound(key, decisions, judgment.issueId);
    else if (step === "finalizeIssue") yield* finalizeIssue(key, decisions, judgment.issueId);
    else if (step === "importResult") yield* decideDispute(key, disputes, judgment);
    else if (step === "finalize") yield* finalizeDispute(key, disputes, judgment.caseId);
    else yield { by: key, calls: { [step]: disputes.registry.call(step, [judgment.caseId]) } };
  },

  conclude: async ({ step }, done) => ({ step, ...sentBy(done) }),
  preview: ({ step }, { jobId }) => ({ step, ...unsent(jobId) }),
});

export const disputeEnact = write({
  name: "dispute_enact",
  title: "Enact a refund",
  description:
    "Has the escrow refund the call of a claim that is sustained for good. It must come before the call's heldUntil. " +
    "Then service_withdraw. The claimant's running node does both by itself.",
  ercs: [8471],
  visibility: "operator",
  isWayOut: true,
  input: z.strictObject({ caseId }),
  output: z.object({ refunded: wei.nullable().describe("Null if no charge was held"), ...sent }),
  jobIdOf: recurring("dispute_enact"),

  async plan({ caseId: id }, { cell }) {
    const { found } = await requireCase(cell, id);
    if (found.isEnacted) throw new FogaError("The ruling has been enacted already.");
    if (!isEnactable(found)) throw new FogaError(`The case is ${found.state}, with the result ${found.result}.`);
    const isDue = found.claimant === cell.address;
    return { terms: { caseId: found.caseId }, effects: { isDue, heedsStop: !isDue } };
  },

  flow: ({ caseId: id }, { key, cell }) => enactRefund(key, cell.world.disputes, id),
  conclude: async (_, done) => ({ refunded: done.outcome.refunded, ...sentBy(done) }),
  preview: (_, { jobId }) => ({ refunded: null, ...unsent(jobId) }),
});
