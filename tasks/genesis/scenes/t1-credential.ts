import { runFlow } from "../../../core/flows/flow.ts";
import { attestWithProof } from "../../../core/flows/standing.ts";
import { sealClaims } from "../../../core/standards/standing/identifiers.ts";
import { decodeCredentialInputs } from "../../../core/standards/standing/layouts.ts";
import { accountSubject, subjectKeyOf } from "../../../core/standards/standing/subjects.ts";
import { YEAR } from "../../../core/time.ts";
import { issueCredential, proveCredential } from "../../../core/zk/credential.ts";
import { commitmentOf } from "../../../core/zk/key-set.ts";
import { holderSecretOf, offering, provingFor, refuseReuse, skipsProofs } from "../proving.ts";
import { scene } from "../scene.ts";
import { attestorKeyOf, standingSchemes } from "./t0-standing.ts";
import { births } from "./t1-births.ts";

const VERIFIED = 4;

const CHECKS = {
  admitted: { id: "T1-C9", name: "A is verified under the credential scheme, on the adapter's word", ercs: [8419] },
  spent: { id: "T1-C10", name: "The credential's nullifier is spent", ercs: [8419] },
  replay: { id: "T1-C11", name: "The credential proof cannot be used again", ercs: [8419] },
  stolen: { id: "T1-C12", name: "B cannot use A's credential proof", ercs: [8419] },
  stale: { id: "T1-C13", name: "A credential proof for two epochs ago is refused", ercs: [8419] },
} as const;

export const credentialProof = scene({
  step: "T1",
  title: "A credential that stays private",
  story:
    "A gives W a commitment to a secret, and W's attestor signs a credential for it. A proves on chain that it holds " +
    "such a credential, showing neither the secret nor which attestor signed.",

  async play(run) {
    if (skipsProofs(run, CHECKS)) return;

    const { schemeId, adapter, issuers } = (await run.after(standingSchemes)).credential;
    const { A, B } = await run.after(births);
    const { standing, chainId } = run.world;
    const { registry } = standing;
    const subject = accountSubject(chainId, A.address);

    const { present, stale } = await run.remember("T1.A.credentialProofs", async () => {
      const secret = holderSecretOf(run, schemeId);
      const { claimDigest } = sealClaims({ owner: A.keys.owner.address }, run.keys.W.secret("kya salt for A"));
      const expiresAt = (await run.now()) + YEAR;
      const verdict = { subjectKey: subjectKeyOf(subject), schemeId, level: VERIFIED, claimDigest, expiresAt };
      const credential = issueCredential(attestorKeyOf(run), verdict, commitmentOf(secret));

      const { keys, admissionDomain } = await provingFor(run);
      const epoch = await adapter.read("currentEpoch");
      const proveFor = (epoch: bigint) =>
        proveCredential(keys, { credential, secret, issuers, admissionDomain, epoch });
      run.progress("Proving A's credential");
      const [present, stale] = await Promise.all([proveFor(epoch), proveFor(epoch - 2n)]);
      return { present, stale };
    });

    const admission = { subject, schemeId, ...present };
    const assertionId = await runFlow("T1.A.credential", attestWithProof(A.operator, standing, admission));
    const { nullifier } = decodeCredentialInputs(present.publicInputs);
    run.record({ assertionId, ...present });

    await run.check({
      ...CHECKS.admitted,
      observe: async () => ({
        meets: await registry.read("check", [subject, schemeId, VERIFIED, [adapter.address]]),
        issuer: (await registry.read("getAssertion", [assertionId])).issuer,
      }),
      expect: { meets: true, issuer: adapter.address },
    });
    await run.check({
      ...CHECKS.spent,
      observe: () => registry.read("isNullifierUsed", [schemeId, nullifier]),
      expect: true,
    });
    await refuseReuse(run, CHECKS, admission, B.address);
    await run.refusal({
      ...CHECKS.stale,
      attempt: offering(run, { ...admission, ...stale }),
      raisedBy: adapter,
      error: "EpochOutOfWindow",
    });
  },
});
