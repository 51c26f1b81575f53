import { isAddressEqual } from "viem";
import { runFlow } from "../../../core/flows/flow.ts";
import { bindEscrow, deployEscrow } from "../../../core/flows/service-call.ts";
import { nextLineage } from "../../../core/standards/decisions/policy.ts";
import { EFFECT_REFUND } from "../../../core/standards/disputes/identifiers.ts";
import { readPolicy } from "../../../core/standards/disputes/policy.ts";
import { SERVICE_FAMILY, servicePolicyOf } from "../../../core/standards/disputes/service-policy.ts";
import { scene } from "../scene.ts";
import { council } from "./t0-council.ts";

export const servicePolicy = scene({
  step: "T0",
  title: "An escrow submits to the council",
  story:
    "W registers the policy under which paid calls can be disputed, and commits the escrow to it in advance: " +
    "if a client's claim is sustained, the escrow refunds the charge.",

  async play(run) {
    const { W } = run.keys;
    const { terms } = run;
    const { policyId: councilPolicyId } = await run.after(council);

    let { disputes } = run.world;
    if (!isAddressEqual(await disputes.escrow.read("admin"), W.address)) {
      disputes = await runFlow("T0.adrf.escrow", deployEscrow(W, disputes));
    }

    const policy = servicePolicyOf(disputes, {
      authority: W.address,
      councilPolicyId,
      windows: {
        filingWindow: terms.disputeFiling,
        evidenceWindow: terms.disputeEvidence,
        decisionWindow: terms.disputeDecision,
        reviewWindow: terms.disputeReview,
        maxTotalDuration: terms.disputeHardCap,
        enactmentMargin: terms.enactmentMargin,
      },
      lineage: await run.remember("T0.service.lineage", () =>
        nextLineage(disputes.policies, SERVICE_FAMILY, W.address),
      ),
    });
    const recourse = await runFlow("T0.adrf", bindEscrow(W, disputes, policy));
    const { policyId, bindingId } = recourse;
    const { escrow } = disputes;
    run.record({
      servicePolicyId: policyId,
      servicePolicyDescriptor: policy.descriptor,
      escrow: escrow.address,
      escrowBindingId: bindingId,
      escrowBindingTerms: policy.bindingTerms,
    });

    await run.check({
      id: "T0-C8",
      name: "The service policy is registered, and the escrow is bound to it with the refund authorized",
      ercs: [8471],
      observe: async () => ({
        descriptorHash: (await readPolicy(disputes, policy.id))?.descriptorHash,
        boundTo: (await disputes.registry.read("getBinding", [await escrow.read("bindingId")])).policyId,
        mayRefund: await disputes.registry.read("isAuthorizedEffect", [bindingId, EFFECT_REFUND]),
      }),
      expect: { descriptorHash: policy.spec.descriptorHash, boundTo: policy.id, mayRefund: true },
    });

    return { policyId, bindingId, escrow, recourse, disputes };
  },
});
