import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { decodeAbiParameters, keccak256, zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { discoveryDocument, kyaMetadata } from "../../core/standards/standing/advertising.ts";
import {
  attestedDescriptor,
  credentialDescriptor,
  ladder,
  levelMaskOf,
  predicateDescriptor,
} from "../../core/standards/standing/descriptors.ts";
import { challengeHashOf, present, presentationHashOf } from "../../core/standards/standing/handshake.ts";
import { assertionIdOf, registryDomainOf, schemeIdOf } from "../../core/standards/standing/identifiers.ts";
import {
  decodeCredentialInputs,
  decodePredicateInputs,
  encodeCredentialInputs,
  PROOF_POINTS,
} from "../../core/standards/standing/layouts.ts";
import { mirrorRequest, responseHashOf } from "../../core/standards/standing/mirror.ts";
import { policyDocument, policyIdOf, projectionOf, rulesHashOf } from "../../core/standards/standing/policies.ts";
import {
  accountSubject,
  agentSubject,
  didSubject,
  subjectKeyOf,
  tokenSubject,
} from "../../core/standards/standing/subjects.ts";
import { keySetOf, publicKeyOf } from "../../core/zk/key-set.ts";
import { encodeVerificationKey } from "../../core/zk/verification-key.ts";
import { describePublished, published, publishedPath } from "../support/vectors.ts";
import { DAY, UNKNOWN, useLedger } from "./ledger.ts";

describePublished("ERC-8419 against the published vectors and schemas", () => {
  const t = useLedger();
  const vector = (...path) => published(8419, "vectors", ...path);
  const hashOf = (file) => keccak256(readFileSync(publishedPath(8419, "vectors", file)));
  const { subjectTypes, subject, scheme, assertion, admission, zk, policy, bridge8004, eip712 } =
    vector("vectors.json");
  const chainId = Number(subject.chainId);

  it("names subjects (8419-R1)", async () => {
    const agent = agentSubject(chainId, subject.identityRegistry, BigInt(subject.agentId));
    const all = {
      erc8004: agent,
      account: accountSubject(1, zeroAddress),
      erc721: tokenSubject(1, zeroAddress, 1n),
      did: didSubject("did:x:y"),
    };
    for (const [type, { subjectType }] of Object.entries(all)) assert.equal(subjectType, subjectTypes[type]);
    assert.deepEqual(
      [agent.subjectData, subjectKeyOf(agent), await t.registry.read("subjectKeyOf", [agent])],
      [subject.subjectData, subject.subjectKey, subject.subjectKey],
    );
  });

  it("derives the scheme, the assertion and the admission domain (8419-R15, 8419-R36, 8419-R54)", () => {
    assert.equal(levelMaskOf(vector(scheme.descriptorFile)), BigInt(scheme.levelMask));
    assert.equal(
      schemeIdOf({ ...scheme, chainId, schemeHash: hashOf(scheme.descriptorFile), nonce: 0n }),
      scheme.schemeId,
    );
    assert.equal(assertionIdOf({ ...assertion, nonce: 0n }), assertion.assertionId);
    assert.equal(registryDomainOf(chainId, admission.schemeRegistry, admission.kyaRegistry), admission.admissionDomain);
  });

  it("stores the controller's witness (8419-R6)", async () => {
    const { controller, witness } = scheme.bindingWitnessExample;
    await t.sell(t.owner, { address: controller });
    const id = await t.attest({ subject: t.agent, schemeId: t.ids.owned });
    assert.equal((await t.registry.read("getAssertion", [id])).bindingWitness, witness);
  });

  it("projects and hashes the policy (8419-R85, 8419-R86, 8419-R115, 8419-R116)", async () => {
    assert.deepEqual(projectionOf(vector(policy.documentFile).require), {
      rules: policy.projection,
      sufficient: false,
    });
    assert.equal(rulesHashOf(policy.projection), policy.rulesHash);
    assert.equal(await t.policies.read("rulesHashOf", [policy.projection]), policy.rulesHash);
    assert.equal(policyIdOf({ ...policy, policyHash: hashOf(policy.documentFile), nonce: 1n }), policy.policyId);
  });

  it("derives the bridge's hashes, its tag and the agent's metadata (8419-R99, 8419-R105)", async () => {
    const {
      schemeId,
      trustedIssuers,
      responseMap,
      configHash,
      responseHashExample: response,
      metadataKey,
      metadataValue,
    } = bridge8004;
    assert.equal(mirrorRequest({ ...bridge8004, chainId, agentId: 22n }).requestHash, bridge8004.requestHash);
    assert.equal(await t.bridge.read("configHashOf", [schemeId, trustedIssuers, responseMap]), configHash);
    assert.equal(responseHashOf(response.assertionId, response.level, configHash), response.responseHash);
    assert.equal(await t.bridge.read("tagFor", [schemeId]), bridge8004.tag);
    assert.deepEqual(kyaMetadata(admission.kyaRegistry, [schemeId]), { metadataKey, metadataValue });
  });

  it("hashes and signs the handshake (8419-R77)", async () => {
    const { domain, challenge, presentation, signer } = eip712;
    assert.equal(challengeHashOf(domain, challenge), eip712.challengeHash);
    assert.equal(presentationHashOf(domain, presentation), eip712.presentationHash);
    assert.deepEqual(await present(t.issuer.account, domain, challenge, { assertionIds: presentation.assertionIds }), {
      presentation,
      signer,
      signature: eip712.presentationSignature,
    });
  });

  it("lays a credential's inputs out, and splits words into halves (8419-R73, 8419-R74)", async () => {
    assert.equal(encodeCredentialInputs({ ...zk, expiresAt: BigInt(zk.expiresAt), epoch: 0n }), zk.publicInputs);
    const adapter = await t.chain.deploy("Groth16KYAVerifierAdapter", [t.groth16.address, zk.issuerSetRoot, 0n, 0n]);
    const signals = await adapter.read("signals", [
      zk.schemeId,
      zk.admissionDomain,
      decodeCredentialInputs(zk.publicInputs),
    ]);
    assert.deepEqual(signals, zk.groth16Signals.map(BigInt));
  });

  it("builds the demonstration issuers' root", () => {
    const { seeds, root } = vector("issuer-set.json");
    assert.equal(keySetOf(seeds.map((seed) => publicKeyOf(keccakText(seed)))).root, root);
  });

  it("verifies a proof that was made elsewhere, under that maker's key (8419-R69)", async () => {
    const made = vector("predicate-proof.json");
    const inputs = decodePredicateInputs(made.publicInputs);
    const groth16 = await t.chain.deploy("Groth16Verifier", [encodeVerificationKey(vector(made.verificationKey))]);
    assert.equal(
      await groth16.read("verifySignals", [
        ...decodeAbiParameters(PROOF_POINTS, made.proof),
        made.publicSignals.map(BigInt),
      ]),
      true,
    );

    // The vector's time may be long past, so this adapter's grace and lookback have no practical end.
    const terms = [made.sourceSetRoot, BigInt(made.epochLength), 2n ** 32n, 0n, 1, 2n ** 60n];
    const adapter = await t.chain.deploy("Groth16PredicateKYAVerifierAdapter", [groth16.address, ...terms]);
    await t.chain.mineAt(BigInt(Math.max(made.blockTime, Number(await t.chain.now()) + 1)));
    const [ok, subjectKey, , level, , expiresAt, anchor] = await adapter.read("verify", [
      made.schemeId,
      made.admissionDomain,
      made.publicInputs,
      made.proof,
    ]);
    assert.deepEqual([ok, subjectKey, level, expiresAt, anchor], [true, inputs.subjectKey, 1, 0n, made.sourceSetRoot]);
  });

  it("takes the published credential key too", async () => {
    const key = encodeVerificationKey(vector("credential-vk.json"));
    assert.equal(await (await t.chain.deploy("Groth16Verifier", [key])).read("verificationKey"), key);
  });

  describe("our documents", () => {
    const ajv = addFormats(new Ajv({ strict: false }));
    const assertValid = (kind, document) => {
      const schema = vector("schemas", `kya-${kind}.schema.json`);
      const validate = ajv.getSchema(schema.$id) ?? ajv.compile(schema);
      assert.ok(validate(JSON.parse(JSON.stringify(document))), ajv.errorsText(validate.errors));
    };
    const about = { name: "Audit", description: "Who looked.", dimensions: ["provenance"] };
    const terms = { verificationKey: "0x12", keySetRoot: UNKNOWN, epochLength: DAY, epochGrace: 1n };
    const predicate = predicateDescriptor({
      ...about,
      source: "a ledger",
      terms: { ...terms, validity: DAY, minimumCount: 2, lookback: 2n * DAY },
    });

    it("describe attested schemes of each kind (8419-R107)", () => {
      for (const results of [
        ladder(["no", "yes"]),
        { result: { kind: "categorical", codes: { 3: "red" } } },
        { result: { kind: "opaque" } },
      ]) {
        assertValid("scheme", attestedDescriptor({ ...about, ...results }));
      }
    });

    it("describe a proved scheme's circuit, and what its proofs and credentials are bound to (8419-R110, 8419-R111)", () => {
      const credential = (terms) => credentialDescriptor({ ...about, labels: ["no", "yes"], terms });
      for (const descriptor of [credential(terms), credential({ ...terms, epochLength: 0n }), predicate]) {
        assertValid("scheme", descriptor);
        const { publicInputLayout, proofBinding, credentialBinding } = descriptor.circuit;
        assert.deepEqual(publicInputLayout.slice(0, 2), ["subjectKey", "nullifier"]);
        assert.deepEqual(
          [proofBinding, credentialBinding.slice(0, 2)],
          [
            ["schemeId", "admissionDomain"],
            ["subjectKey", "schemeId"],
          ],
        );
      }
      assert.deepEqual(
        credential(terms).circuit.publicInputLayout,
        vector("example-scheme.json").circuit.publicInputLayout,
      );
    });

    it("state a predicate's source, window and coverage (8419-R112)", () => {
      const { source, lookbackSeconds, coverage, repeatedQueries } = predicate.predicate;
      assert.deepEqual(
        [source, lookbackSeconds, coverage, repeatedQueries],
        ["a ledger", 172_800, "some records, not all", false],
      );
    });

    it("state a policy (8419-R113)", () => {
      const { require } = vector(policy.documentFile);
      assertValid("policy", policyDocument(t.standing, "Payments", require));
      assertValid("policy", policyDocument(t.standing, "Payments", require.allOf[1]));
    });

    it("tell where an agent's standing is (8419-R117)", () => {
      const offer = {
        presentableSchemes: [t.ids.ordered],
        acceptedPolicies: [zeroHash],
        challengeEndpoint: "https://agent.example/kya",
      };
      assertValid("discovery", discoveryDocument(t.standing, offer));
    });
  });
});
