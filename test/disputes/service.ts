import { finalizeIssue, registerPolicy, settleRound, vote } from "../../core/flows/council.ts";
import { decideDispute, fileDispute, finalizeDispute } from "../../core/flows/dispute.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { bindEscrow, deliverCall, openCall } from "../../core/flows/service-call.ts";
import { councilPolicy } from "../../core/standards/decisions/policy.ts";
import { refundClaim } from "../../core/standards/disputes/claims.ts";
import { servicePolicyOf } from "../../core/standards/disputes/service-policy.ts";
import { id } from "./forum.ts";

export const PRICE = 500n;
export const PERIOD = 2000n;
export const [V1, V2] = [id("version 1"), id("version 2")];

export const run = (flow) => runFlow("test", flow);

/** The real escrow under the service policy, with a real council. The claimant is its client. */
export async function openService(f) {
  const { chain, disputes, decisions, claimant: client, respondent: provider } = f;
  const anyone = f.stranger.actor;
  const judges = f.others.slice(0, 3);
  const council = councilPolicy({
    authority: f.admin.address,
    judges: judges.map(({ address }) => address),
    k: 2,
    window: 100n,
    appealWindow: 20n,
  });
  await run(registerPolicy(anyone, decisions, council.spec));

  const windows = {
    filingWindow: 5000n,
    evidenceWindow: 100n,
    decisionWindow: 300n,
    reviewWindow: 50n,
    maxTotalDuration: 650n,
    enactmentMargin: 50n,
  };
  const policy = servicePolicyOf(disputes, { authority: f.admin.address, councilPolicyId: council.id, windows });
  const recourse = await run(bindEscrow(f.admin.actor, disputes, policy));

  const terms = {
    service: "extract",
    provider: provider.address,
    client: client.address,
    price: PRICE,
    committedVersion: V1,
    deliverable: "A report.",
    clause: "Use version 1.",
    disputePeriod: PERIOD,
  };
  const open = async (deposit) => (await run(openCall(client.actor, disputes, { terms, recourse, deposit }))).callId;
  const claim = (callId, complaint = "version") => refundClaim(disputes, { recourse, callId, terms, complaint });

  /** Takes the council's issue to its end. With no `approve` the judges stay silent. */
  async function hear({ issueId }, approve) {
    if (approve === undefined) await chain.mineAt((await chain.now()) + 101n);
    else for (const judge of judges.slice(0, 2)) await run(vote(judge.actor, decisions, { issueId, approve }));

    const { final, appealOpenUntil } = await run(settleRound(anyone, decisions, issueId));
    if (final) return;
    await chain.nextAt(appealOpenUntil + 1n);
    await run(finalizeIssue(anyone, decisions, issueId));
  }

  return {
    client,
    provider,
    council,
    policy,
    recourse,
    terms,
    open,
    claim,
    hear,
    balances: () => Promise.all([client, provider].map(({ address }) => disputes.escrow.read("balanceOf", [address]))),

    /** A call that is paid for and declared as `declaredVersion`. */
    async serve(declaredVersion = V2) {
      const callId = await open();
      await run(deliverCall(provider.actor, disputes, { callId, declaredVersion }));
      return callId;
    },

    /** Files a claim and takes it to its ruling. Gives the case's id. */
    async litigate(filing, approve) {
      const judgment = await run(fileDispute(client.actor, disputes, filing));
      await hear(judgment, approve);
      await chain.nextAt((await run(decideDispute(anyone, disputes, judgment))).reviewOpenUntil + 1n);
      await run(finalizeDispute(anyone, disputes, judgment.caseId));
      return judgment.caseId;
    },
  };
}
