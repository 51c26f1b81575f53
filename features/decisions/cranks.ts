import { zeroHash } from "viem";
import { z } from "zod";
import { describeRevert } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { executeCase, finalizeIssue, openCase, settleRound } from "../../core/flows/council.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { executeProposal } from "../../core/flows/swarm-proposals.ts";
import { tenderAdapterAt } from "../../core/standards/decisions/contracts.ts";
import { decisionAdapterAt } from "../../core/standards/swarms/contracts.ts";
import { write } from "../../node/capability.ts";
import { hash } from "../../node/fields.ts";
import { forNow, Refusal } from "../../node/gate.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { requireSubmission } from "../market/view.ts";
import { submissionId, tokenId } from "../tenders/common.ts";
import { adapterAt, matterOf } from "./matters.ts";
import { issueId, requireIssue } from "./queries.ts";
import { casesOf, STEPS, stepOf } from "./stakes.ts";

// Anyone may turn these cranks, so the operator's own key does: no allow-list could name every adapter. They are due,
// and so beyond the budget and the stop, only where the cell's money depends on them.

export const caseOpen = write({
  name: "case_open",
  title: "Put a submission before its council",
  description:
    "Opens a case on a pending submission to a tender that a council judges. Without a case, the work is paid when " +
    "the judge's time is up. The running node of the buyer or of the worker does this by itself.",
  ercs: [8436, 8414],
  visibility: "caller",
  isWayOut: true,
  input: z.strictObject({ tokenId, submissionId }),
  output: z.object({ issueId: hash, ...sent }),
  jobIdOf: recurring("case_open"),

  async plan(ids, { cell }) {
    const { tender } = await requireSubmission(cell, ids.tokenId, ids.submissionId);
    const adapter = tender.acceptanceAuthority;
    if (adapter === cell.address || (await cell.world.reader.code(adapter)) === "0x") {
      throw new FogaError(`Tender ${ids.tokenId} is judged by ${adapter}, which is no council.`);
    }
    const isDue = (await casesOf(cell)).some(({ submission }) => submission.tokenId === ids.tokenId);
    return { terms: { ...ids, adapter }, effects: { isDue, heedsStop: !isDue } };
  },

  flow: ({ adapter, ...ids }, { key, cell }) => openCase(key, tenderAdapterAt(cell.world.reader, adapter), ids),
  conclude: async (_, done) => ({ ...done.outcome, ...sentBy(done) }),
  preview: (_, { jobId }) => ({ issueId: zeroHash, ...unsent(jobId) }),
});

export const issueAdvance = write({
  name: "issue_advance",
  title: "Take an issue a step on",
  description:
    "Does what anyone may do next with an issue: settle its round, finalize it after the appeal window, or enact " +
    "the result of a case or a proposal. A running node does this by itself where the cell has a stake.",
  ercs: [8436],
  visibility: "caller",
  isWayOut: true,
  input: z.strictObject({ issueId }),
  output: z.object({ step: z.enum(STEPS), ...sent }),
  jobIdOf: recurring("issue_advance"),

  async plan({ issueId: id }, { cell }) {
    const { issue, now } = await requireIssue(cell, id);
    const { consumer, state, round } = issue;
    const step = stepOf(issue, now);
    if (step === undefined && round && (state === "Deciding" || state === "Provisional")) {
      const [what, until] = state === "Deciding" ? ["ballots", round.deadline] : ["an appeal", round.appealOpenUntil];
      throw new Refusal("input", forNow(`Issue ${id} is open to ${what} for ${until - now} s more.`));
    }

    const kind = (await adapterAt(cell, consumer))?.kind;
    if (step === undefined || (step === "enact" && kind === undefined)) {
      throw new FogaError(`Issue ${id} is ${state}, and nothing is left that this could do.`);
    }
    const matter = await matterOf(cell, issue);
    const isDue =
      matter.kind === "case" && (await casesOf(cell)).some(({ tender }) => tender.tokenId === matter.tender.tokenId);
    return { terms: { issueId: id, step, consumer, kind }, effects: { isDue, heedsStop: !isDue } };
  },

  *flow({ issueId: id, step, consumer, kind }, { key, cell: { world } }): Flow<void> {
    if (step === "settle") yield* settleRound(key, world.decisions, id);
    else if (step === "finalize") yield* finalizeIssue(key, world.decisions, id);
    else {
      const result =
        kind === "council"
          ? yield* executeCase(key, tenderAdapterAt(world.reader, consumer), id)
          : yield* executeProposal(key, decisionAdapterAt(world.reader, consumer), id);
      if (!result.enacted)
        throw new FogaError(`The result was refused where it applies (${describeRevert(result.refusal)}).`);
    }
  },

  conclude: async ({ step }, done) => ({ step, ...sentBy(done) }),
  preview: ({ step }, { jobId }) => ({ step, ...unsent(jobId) }),
});
