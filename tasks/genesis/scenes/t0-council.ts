import { deployTenderAdapter, registerPolicy } from "../../../core/flows/council.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { COUNCIL_FAMILY, councilPolicy, nextLineage, readPolicy } from "../../../core/standards/decisions/policy.ts";
import { scene } from "../scene.ts";

const TASK_VERIFIER_INTERFACE = "0x9977db15";

export const council = scene({
  step: "T0",
  title: "A council is seated",
  story:
    "W registers a council of three judges, any two of whom decide, with one appeal. " +
    "An adapter lets that council judge tenders whose work no machine can check.",

  async play(run) {
    const { decisions, tenders } = run.world;
    const { W, J1, J2, J3 } = run.keys;
    const judges = [J1.address, J2.address, J3.address];

    const { spec, id, descriptor } = councilPolicy({
      authority: W.address,
      judges,
      k: 2,
      window: run.terms.councilRound,
      appealWindow: run.terms.appeal,
      lineage: await run.remember("T0.council.lineage", () =>
        nextLineage(decisions.policies, COUNCIL_FAMILY, W.address),
      ),
    });
    const policyId = await runFlow("T0.acdf.policy", registerPolicy(W, decisions, spec));
    const adapter = await runFlow(
      "T0.acdf.tenderAdapter",
      deployTenderAdapter(W, decisions, { task: tenders.token.address, policyId, margin: run.terms.executionMargin }),
    );
    run.record({ councilPolicyId: policyId, councilDescriptor: descriptor, tenderAdapter: adapter.address });

    await run.check({
      id: "T0-C6",
      name: "The council's policy seats three judges, of whom two decide",
      ercs: [8436],
      observe: async () => (await readPolicy(decisions, id))?.bodies.map(({ members, k }) => ({ members, k })),
      expect: [{ members: judges, k: 2 }],
    });
    await run.check({
      id: "T0-C7",
      name: "The tender adapter uses that policy, and does not pass for a machine verifier",
      ercs: [8436, 8414],
      observe: async () => ({
        policyId: await adapter.read("policyId"),
        isVerifier: await adapter.read("supportsInterface", [TASK_VERIFIER_INTERFACE]),
      }),
      expect: { policyId: id, isVerifier: false },
    });

    return { policyId, adapter };
  },
});
