import assert from "node:assert/strict";
import { keccak256, pad } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { attestWithProof, revoke } from "../../core/flows/standing.ts";
import { keccakText } from "../../core/formats/json.ts";
import { readAssertion } from "../../core/standards/standing/assertions.ts";
import { registryDomainOf } from "../../core/standards/standing/identifiers.ts";
import { subjectKeyOf } from "../../core/standards/standing/subjects.ts";
import { assertReverts } from "../support/chain.ts";
import { UNKNOWN, useLedger } from "./ledger.ts";

describe("ERC-8419 admission of proofs, with a verifier that says what it is told", () => {
  const t = useLedger();
  const nullifier = keccakText("nullifier");
  const admit = (verdict = {}, changes = {}) =>
    runFlow(
      "test",
      attestWithProof(t.stranger.actor, t.standing, {
        subject: t.subject,
        schemeId: t.ids.echoed,
        ...t.echoing(verdict),
        ...changes,
      }),
    );

  it("records the verifier's verdict in the verifier's name, whoever sends it (8419-R59)", async () => {
    const { issuer, level, claimDigest, expiresAt, anchor, evidenceHash } = await readAssertion(
      t.standing,
      await admit({ expiresAt: 2n ** 40n }),
    );
    assert.deepEqual(
      [issuer, level, claimDigest, expiresAt, anchor, evidenceHash],
      [t.echo.address, 2, keccakText("claim"), 2n ** 40n, keccakText("anchor"), keccak256("0x1234")],
    );
  });

  it("derives its admission domain from the chain, the catalogue and itself (8419-R54)", async () => {
    assert.equal(
      await t.registry.read("admissionDomain"),
      registryDomainOf(31337, await t.registry.read("getSchemeRegistry"), t.registry.address),
    );
  });

  it("needs a proved scheme (8419-R31, 8419-R32)", async () => {
    await assertReverts(admit({}, { schemeId: UNKNOWN }), "KYA_SchemeNotFound", [UNKNOWN]);
    await assertReverts(admit({}, { schemeId: t.ids.ordered }), "KYA_ModeMismatch", [t.ids.ordered, 1, 0]);
  });

  it("refuses a verifier whose code has changed (8419-R55)", async () => {
    const pinned = keccak256(await t.chain.reader.code(t.echo.address));
    await t.chain.rpc("hardhat_setCode", t.echo.address, "0x00");
    await assertReverts(admit(), "KYA_VerifierCodeChanged", [t.ids.echoed, pinned, keccak256("0x00")]);
  });

  it("tests the verdict, then the subject, the nullifier, the expiry and the level (8419-R34, 8419-R35, 8419-R56, 8419-R57, 8419-R58)", async () => {
    await admit();
    const wrong = { expiresAt: 1n, level: 9 };
    await assertReverts(admit({ ...wrong, subjectKey: UNKNOWN, ok: false }), "KYA_VerifierRejected");
    await assertReverts(admit({ ...wrong, subjectKey: UNKNOWN }), "KYA_SubjectMismatch", [
      subjectKeyOf(t.subject),
      UNKNOWN,
    ]);
    await assertReverts(admit(wrong), "KYA_NullifierUsed", [t.ids.echoed, nullifier]);
    await assertReverts(admit({ ...wrong, nullifier: UNKNOWN }), "KYA_Expired", [1n]);
    await assertReverts(admit({ level: 9, nullifier: UNKNOWN }), "KYA_LevelNotDeclared", [t.ids.echoed, 9]);
  });

  it("spends a nullifier under one scheme only (8419-R58)", async () => {
    await admit();
    const schemeId = await t.register({ mode: 1, verifier: t.echo.address });
    const spent = () =>
      Promise.all([t.ids.echoed, schemeId].map((id) => t.registry.read("isNullifierUsed", [id, nullifier])));
    assert.deepEqual(await spent(), [true, false]);
    await admit({}, { schemeId });
    assert.deepEqual(await spent(), [true, true]);
  });

  it("binds a proved assertion to the agent's owner (8419-R6)", async () => {
    const schemeId = await t.register({ mode: 1, verifier: t.echo.address, binding: 1 });
    const id = await admit({ subjectKey: subjectKeyOf(t.agent) }, { subject: t.agent, schemeId });
    assert.equal((await readAssertion(t.standing, id)).bindingWitness, keccak256(pad(t.owner.address)));
  });

  it("keeps a revoked credential out under any new nullifier, and admits one that was issued anew", async () => {
    await runFlow("test", revoke(t.controller.actor, t.standing, await admit()));
    const reissued = await admit({ nullifier: keccakText("second"), claimDigest: keccakText("another salt") });

    await assertReverts(admit({ nullifier: keccakText("third") }), "KYA_CredentialRevoked", [
      t.ids.echoed,
      subjectKeyOf(t.subject),
    ]);
    assert.equal((await readAssertion(t.standing, reissued)).counts, true);
  });
});
