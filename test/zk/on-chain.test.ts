import assert from "node:assert/strict";
import { concat, decodeAbiParameters, encodeAbiParameters, keccak256, parseAbiParameters, slice, zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { openCredentialScheme, openPredicateScheme } from "../../core/flows/proved-schemes.ts";
import { attestWithProof } from "../../core/flows/standing.ts";
import { keccakText } from "../../core/formats/json.ts";
import { readAssertion } from "../../core/standards/standing/assertions.ts";
import { challengeHashOf, present } from "../../core/standards/standing/handshake.ts";
import { ephemeralDomainOf } from "../../core/standards/standing/identifiers.ts";
import {
  decodeCredentialInputs,
  decodePredicateInputs,
  encodeCredentialInputs,
  encodePredicateInputs,
  PROOF_POINTS,
} from "../../core/standards/standing/layouts.ts";
import { createRelyingParty } from "../../core/standards/standing/relying-party.ts";
import { readScheme } from "../../core/standards/standing/schemes.ts";
import { subjectKeyOf } from "../../core/standards/standing/subjects.ts";
import { FIELD } from "../../core/zk/circuits.ts";
import { issueCredential, proveCredential } from "../../core/zk/credential.ts";
import { developmentKeys } from "../../core/zk/development-keys.ts";
import { releaseProver } from "../../core/zk/engine.ts";
import { commitmentOf, keySetOf, publicKeyOf } from "../../core/zk/key-set.ts";
import { ACCEPTED, provePredicate, signBatch } from "../../core/zk/predicate.ts";
import { developmentVerificationKey } from "../../core/zk/verification-key.ts";
import { wordOf } from "../../core/zk/words.ts";
import { DAY, UNKNOWN, useLedger } from "../standing/ledger.ts";
import { assertReverts } from "../support/chain.ts";

const EPOCH = 30n * DAY;
const [signingKey, secret] = [keccakText("signer"), keccakText("holder")];
const signers = keySetOf([publicKeyOf(keccakText("another signer")), publicKeyOf(signingKey)]);
const about = { name: "Test", description: "A test.", dimensions: ["provenance"] };
const termsOf = (circuit) => ({
  verificationKey: developmentVerificationKey(circuit),
  keySetRoot: signers.root,
  epochLength: EPOCH,
  epochGrace: 1n,
});

describe("real proofs on chain", () => {
  const t = useLedger();
  let keys;
  let occasion;

  before(async () => {
    keys = await developmentKeys({ onProgress: console.error });
    occasion = { admissionDomain: await t.registry.read("admissionDomain"), epoch: (await t.chain.now()) / EPOCH };
  });
  after(releaseProver);

  const admit = (admission, standing = t.standing) =>
    runFlow("test", attestWithProof(t.stranger.actor, standing, { subject: t.subject, ...admission }));

  describe("a credential", () => {
    const scheme = { ...about, labels: ["none", "known", "verified"], terms: termsOf("credential") };
    let schemeId;
    let adapter;
    let witness;
    let proof;

    before(async () => {
      ({ schemeId, adapter } = await runFlow(
        "test",
        openCredentialScheme(t.controller.actor, t.standing, scheme, t.groth16.address),
      ));
      const verdict = {
        subjectKey: subjectKeyOf(t.subject),
        schemeId,
        level: 2,
        claimDigest: keccakText("claim"),
        expiresAt: 2n ** 40n,
      };
      witness = {
        ...occasion,
        secret,
        issuers: signers,
        credential: issueCredential(signingKey, verdict, commitmentOf(secret)),
      };
      proof = { schemeId, ...(await proveCredential(keys, witness)) };
    });

    const altered = (changes) => ({
      ...proof,
      publicInputs: encodeCredentialInputs({ ...decodeCredentialInputs(proof.publicInputs), ...changes }),
    });

    it("is recorded once, with the issuer set as its anchor (8419-R58, 8419-R61, 8419-R69)", async () => {
      const { issuer, subjectKey, level, claimDigest, expiresAt, anchor } = await readAssertion(
        t.standing,
        await admit(proof),
      );
      assert.deepEqual(
        [issuer, subjectKey, level, claimDigest, expiresAt, anchor],
        [adapter.address, subjectKeyOf(t.subject), 2, keccakText("claim"), 2n ** 40n, signers.root],
      );
      await assertReverts(admit(proof), "KYA_NullifierUsed");
    });

    it("is described by a scheme that is bound to identity and names its key", async () => {
      const { binding, descriptor } = await readScheme(t.standing, schemeId);
      assert.deepEqual(
        [binding, descriptor.circuit.vkHash],
        ["identity", keccak256(await t.groth16.read("verificationKey"))],
      );
    });

    it("fails when any of its public inputs is altered (8419-R60, 8419-R72)", async () => {
      const nullifier = wordOf(BigInt(decodeCredentialInputs(proof.publicInputs).nullifier) + FIELD);
      for (const changes of [
        { subjectKey: UNKNOWN },
        { nullifier },
        { level: 1 },
        { claimDigest: UNKNOWN },
        { expiresAt: 0n },
        { epoch: occasion.epoch - 1n },
      ]) {
        await assertReverts(admit(altered(changes)), "KYA_VerifierRejected");
      }
      const answer = await adapter.read("verify", [schemeId, UNKNOWN, proof.publicInputs, proof.proof]);
      assert.deepEqual(answer, [false, zeroHash, zeroHash, 0, zeroHash, 0n, zeroHash]);
    });

    it("fails under another scheme on the same adapter (8419-R56, 8419-R62)", async () => {
      const twin = await t.register({ mode: 1, verifier: adapter.address });
      await assertReverts(admit({ ...proof, schemeId: twin }), "KYA_VerifierRejected");
    });

    it("fails at another registry on the same catalogue, until it is proved anew (8419-R68)", async () => {
      const registry = await t.chain.deploy("KYARegistry", [t.schemes.address]);
      await assertReverts(admit(proof, { registry }), "KYA_VerifierRejected");

      const anew = await proveCredential(keys, { ...witness, admissionDomain: await registry.read("admissionDomain") });
      assert.equal((await readAssertion({ registry }, await admit({ schemeId, ...anew }, { registry }))).counts, true);
    });

    it("can be shown to one relying party, for one challenge, without being recorded (8419-R75)", async () => {
      const door = createRelyingParty(t.standing, t.rival.address);
      const ask = () =>
        door.challenge(t.subject, {
          require: { schemeId, minLevel: 2, issuers: [adapter.address], anchors: [signers.root] },
        });
      const show = async (challenge, proof) =>
        door.accept(await present(t.owner.account, door.domain, challenge, { proof }));

      const challenge = await ask();
      const admissionDomain = ephemeralDomainOf(31337, t.rival.address, challengeHashOf(door.domain, challenge));
      const shown = { schemeId, ...(await proveCredential(keys, { ...witness, admissionDomain })) };
      assert.equal((await show(challenge, shown))[0].level, 2);

      await assert.rejects(show(await ask(), shown), /does not hold for this challenge/);
      await assertReverts(admit(shown), "KYA_VerifierRejected");
    });

    it("is accepted in its own epoch and the next, and no other (8419-R66)", async () => {
      const { epoch } = occasion;
      await assertReverts(admit(altered({ epoch: epoch + 1n })), "EpochOutOfWindow", [epoch, 1n, epoch + 1n]);

      await t.chain.nextAt((epoch + 2n) * EPOCH - 1n);
      await admit(proof);
      await assertReverts(admit(proof), "EpochOutOfWindow", [epoch + 2n, 1n, epoch]);
    });

    it("needs epoch 0 where the adapter has no epochs (8419-R67)", async () => {
      const timeless = await t.chain.deploy("Groth16KYAVerifierAdapter", [t.groth16.address, signers.root, 0n, 5n]);
      const verify = (epoch) =>
        timeless.read("verify", [schemeId, occasion.admissionDomain, altered({ epoch }).publicInputs, proof.proof]);
      await assertReverts(verify(1n), "EpochOutOfWindow", [0n, 5n, 1n]);
      assert.equal((await verify(0n))[0], false);
    });

    it("must come from the pinned issuer set, and every adapter pins one (8419-R70)", async () => {
      assert.equal(await adapter.read("requiredIssuerSetRoot"), signers.root);
      await assertReverts(admit(altered({ issuerSetRoot: UNKNOWN })), "IssuerSetRootMismatch", [signers.root, UNKNOWN]);
      const deploy = (groth16, root) => t.chain.deploy("Groth16KYAVerifierAdapter", [groth16.address, root, EPOCH, 1n]);
      await assertReverts(deploy(t.groth16, zeroHash), "AdapterRootRequired");
      await assertReverts(deploy(t.rival, signers.root), "AdapterVerifierNotContract", [t.rival.address]);
    });

    it("cannot be padded or cut by whoever relays it", async () => {
      await assertReverts(
        admit({ ...proof, publicInputs: concat([proof.publicInputs, "0x00"]) }),
        "AdapterWrongLength",
        [225n, 256n],
      );
      await assertReverts(admit({ ...proof, proof: slice(proof.proof, 0, 224) }), "AdapterWrongLength", [224n, 224n]);
    });

    describe("the Groth16 verifier", () => {
      let points;
      let signals;
      before(async () => {
        points = decodeAbiParameters(PROOF_POINTS, proof.proof);
        signals = await adapter.read("signals", [
          schemeId,
          occasion.admissionDomain,
          decodeCredentialInputs(proof.publicInputs),
        ]);
      });
      const holds = (points, signals) => t.groth16.read("verifySignals", [...points, signals]);

      it("binds a proof to each of its signals, under one name only", async () => {
        assert.equal(await t.groth16.read("verifyProof", [...points, signals]), true);
        for (const [index, signal] of signals.entries())
          assert.equal(await holds(points, signals.with(index, signal + 1n)), false);
        assert.equal(await holds(points, signals.with(4, signals[4] + FIELD)), false);
      });

      it("refuses a signal too many or too few", async () => {
        assert.deepEqual(
          [await holds(points, [...signals, 0n]), await holds(points, signals.slice(0, -1))],
          [false, false],
        );
      });

      it("refuses points that are zero, off the curve or exchanged", async () => {
        const [a, b, c] = points;
        const zero = [0n, 0n];
        for (const wrong of [
          [zero, [zero, zero], zero],
          [[a[0], a[1] + 1n], b, c],
          [a, b.toReversed(), c],
          [c, b, a],
        ]) {
          assert.equal(await holds(wrong, signals), false);
        }
      });

      it("takes no key that is cut short, or whose setup skipped its second phase", async () => {
        const key = developmentVerificationKey("credential");
        await assertReverts(t.chain.deploy("Groth16Verifier", [slice(key, 0, 448)]), "Groth16MalformedKey", [448n]);
        await assertReverts(t.chain.deploy("Groth16Verifier", [slice(key, 0, 544)]), "Groth16MalformedKey", [544n]);
        await assertReverts(
          t.chain.deploy("Groth16Verifier", [concat([slice(key, 384, 512), slice(key, 128)])]),
          "Groth16UnfinishedSetup",
        );
      });
    });
  });

  describe("a track record", () => {
    const terms = { ...termsOf("predicate"), validity: 10n * DAY, minimumCount: 2, lookback: 8n * DAY };
    const open = (terms, groth16) =>
      runFlow(
        "test",
        openPredicateScheme(t.controller.actor, t.standing, { ...about, source: "a ledger", terms }, groth16),
      );
    let schemeId;
    let adapter;
    let question;
    let proof;

    before(async () => {
      ({ schemeId, adapter } = await open(terms));
      const now = await t.chain.now();
      const records = [1n, 2n].map((taskRef) => ({ taskRef, status: ACCEPTED, time: now - DAY }));
      const batch = signBatch(
        signingKey,
        { subjectKey: subjectKeyOf(t.subject), schemeId, records },
        commitmentOf(secret),
      );
      question = { challenge: keccakText("challenge"), t0: now - 7n * DAY, t1: now, k: 2 };
      proof = { schemeId, ...(await provePredicate(keys, { ...occasion, batch, secret, sources: signers, question })) };
    });

    const altered = (changes) => ({
      ...proof,
      publicInputs: encodePredicateInputs({ ...decodePredicateInputs(proof.publicInputs), ...changes }),
    });

    it("travels in the published layout, and is recorded as level 1 with a digest of the question (ZK-4)", async () => {
      const { challenge, t0, t1, k } = question;
      const layout = parseAbiParameters("bytes32, bytes32, bytes32, uint64, uint64, uint16, bytes32, uint64, uint8");
      const [subjectKey, nullifier, ...rest] = decodeAbiParameters(layout, proof.publicInputs);
      assert.deepEqual(
        [subjectKey, ...rest],
        [subjectKeyOf(t.subject), challenge, t0, t1, k, signers.root, occasion.epoch, 1],
      );

      const { level, claimDigest, anchor, issuedAt, expiresAt } = await readAssertion(t.standing, await admit(proof));
      const asked = keccak256(encodeAbiParameters(layout.slice(2, 7), [challenge, t0, t1, k, signers.root]));
      assert.deepEqual([level, claimDigest, anchor, expiresAt - issuedAt], [1, asked, signers.root, terms.validity]);
      assert.equal(await t.registry.read("isNullifierUsed", [schemeId, nullifier]), true);
    });

    it("takes its scheme and domain from the registry, and its epoch from the clock (ZK-3)", async () => {
      await assertReverts(
        admit({ ...proof, schemeId: await t.register({ mode: 1, verifier: adapter.address }) }),
        "KYA_VerifierRejected",
      );
      await assertReverts(
        admit(proof, { registry: await t.chain.deploy("KYARegistry", [t.schemes.address]) }),
        "KYA_VerifierRejected",
      );
      await assertReverts(admit(altered({ epoch: occasion.epoch - 2n })), "EpochOutOfWindow");
    });

    it("cannot be passed off as the answer to another question", async () => {
      for (const changes of [{ challenge: UNKNOWN }, { t0: question.t0 + 1n }, { t1: question.t1 - 1n }, { k: 3 }]) {
        await assertReverts(admit(altered(changes)), "KYA_VerifierRejected");
      }
    });

    it("must be a yes, from the pinned sources, about a window that exists", async () => {
      assert.equal(await adapter.read("requiredSourceSetRoot"), signers.root);
      await assertReverts(admit(altered({ sourceSetRoot: UNKNOWN })), "SourceSetRootMismatch", [signers.root, UNKNOWN]);
      await assertReverts(admit(altered({ result: 2 })), "InvalidResult", [2]);
      await assertReverts(admit(altered({ result: 0 })), "PredicateNotSatisfied");
      await assertReverts(admit(altered({ t1: 5n })), "EmptyWindow", [question.t0, 5n]);
    });

    it("cannot choose an easier count than the adapter's (ZK-2)", async () => {
      for (const k of [0, 1]) await assertReverts(admit(altered({ k })), "PredicateCountTooLow", [k, 2]);
      for (const minimumCount of [0, 9]) {
        await assertReverts(open({ ...terms, minimumCount }, t.groth16.address), "PredicateMinimumOutOfRange", [
          minimumCount,
        ]);
      }
    });

    it("cannot rest on old records, or on a window yet to come (ZK-2)", async () => {
      await assertReverts(admit(altered({ t0: 2n ** 40n, t1: 2n ** 41n })), "PredicateWindowNotRecent");

      await t.chain.nextAt(question.t0 + terms.lookback);
      await admit(proof);
      await assertReverts(admit(proof), "PredicateWindowNotRecent", [question.t0, terms.lookback]);
    });
  });
});
