import assert from "node:assert/strict";
import { keccak256, pad, zeroHash } from "viem";
import { keccakJcs } from "../../core/formats/json.ts";
import * as enums from "../../core/standards/disputes/enums.ts";
import {
  callVersionHash,
  duplicateSettlementQuestion,
  EFFECT_REFUND,
  exclusivityKeyOf,
  objectKeyOf,
  obligationRefOf,
  RESULT_PROFILE_V1,
} from "../../core/standards/disputes/identifiers.ts";
import { policyIdOf } from "../../core/standards/disputes/policy.ts";
import { servicePolicyOf } from "../../core/standards/disputes/service-policy.ts";
import { describePublished, published } from "../support/vectors.ts";
import { assertHas, FORMAL, hashOf, inForum, question } from "./forum.ts";

const vector = (name) => published(8471, "vectors", `${name}.json`);

describePublished("ERC-8471 published vectors", () => {
  let f;
  inForum((forum) => {
    f = forum;
  });

  it("give the same policy ids, off chain and on (8471-R9)", async () => {
    for (const { input, expected } of [vector("policy-id"), vector("foga-service-policy")]) {
      assert.equal(policyIdOf(input.spec), expected.policyId);
      assert.equal(await f.policies.read("policyIdOf", [input.spec]), expected.policyId);
    }
  });

  it("describe the service policy that we build, but for the wording of its documents", () => {
    const { input, expected } = vector("foga-service-policy");
    const { economicDeclaration, descriptorHash, methods, track, updateAuthority } = input.spec;
    const { filingWindow, evidenceWindow, decisionWindow, reviewWindow, maxTotalDuration, enactmentMargin } = track;
    const { spec } = servicePolicyOf(
      {
        escrow: { address: input.descriptor.object.escrow },
        versionVerifier: { address: methods[0].method },
        bridge: { address: methods[1].method },
      },
      {
        authority: updateAuthority,
        councilPolicyId: methods[1].params,
        windows: { filingWindow, evidenceWindow, decisionWindow, reviewWindow, maxTotalDuration, enactmentMargin },
      },
    );
    assert.equal(keccakJcs(input.descriptor), expected.descriptorHash);
    assert.equal(policyIdOf({ ...spec, economicDeclaration, descriptorHash }), expected.policyId);
  });

  it("give the same keys", async () => {
    const { input, expected } = vector("keys");
    const { obligationRef, proposition } = expected;
    const object = { ...input.object, chainId: BigInt(input.object.chainId), id: BigInt(input.object.id) };
    assertHas(expected, {
      objectKey: objectKeyOf(object),
      obligationRef: obligationRefOf(17n, input.obligationLabel),
      proposition: duplicateSettlementQuestion(input.source, 17n, input.ordinal).proposition,
      exclusivityKey: exclusivityKeyOf(input.source, obligationRef, proposition),
    });
    assertHas(expected, {
      objectKey: await f.registry.read("objectKeyOf", [object]),
      proposition: await f.duplicateVerifier.read("propositionFor", [input.source, 17n, input.ordinal]),
      exclusivityKey: await f.registry.read("exclusivityKeyOf", [input.source, obligationRef, proposition]),
      bridgeQuestion: hashOf("bytes32, uint32", await f.bridge.read("QUESTION"), input.subQuestion),
    });
  });

  it("have our constants, interface ids and enums", async () => {
    const { constants, interfaceIds, ...lists } = vector("identifiers");
    const getters = [
      [f.bridge, "EFFECT_TRUE", "EFFECT_FALSE", "DISPOSITION_UNDETERMINED", "QUESTION"],
      [f.escrow, "EFFECT_REFUND", "DISPOSITION_STATUS_QUO", "EVENT_DELIVERY", "EVENT_SETTLEMENT"],
      [f.escrow, "STATEMENT_CONFORMS", "STATEMENT_PERFORMED", "STATEMENT_ACTUAL_VERSION"],
    ];
    for (const [contract, ...names] of getters) {
      for (const name of names) assert.equal(await contract.read(name), constants[name].hash, name);
    }
    assert.equal(await f.duplicateVerifier.read("STATEMENT"), constants.DUPLICATE_SETTLEMENT_STATEMENT.hash);
    assert.equal(await f.versionVerifier.read("STATEMENT"), constants.DECLARED_VERSION_STATEMENT.hash);
    assert.equal(RESULT_PROFILE_V1, constants.RESULT_PROFILE_V1.hash);

    const implementers = {
      IADRFPolicyRegistry: f.policies,
      IADRFDisputeRegistry: f.registry,
      IADRFObligationSource: f.escrow,
      IADRFVerifier: f.versionVerifier,
      IADRFEvidenceRule: f.quorumRule,
      IADRFJudgmentMethod: f.bridge,
    };
    for (const [name, interfaceId] of Object.entries(interfaceIds)) {
      assert.equal(await implementers[name].read("supportsInterface", [interfaceId]), true, name);
    }

    const ours = new Map(Object.entries(enums));
    for (const [name, members] of Object.entries(lists.enums))
      assert.deepEqual(
        members.map((_, value) => ours.get(name).nameOf(value)),
        members,
      );
    assert.deepEqual(
      [enums.Support, enums.ReviewType, enums.ObligationKind],
      [lists.supportKinds, lists.reviewTypes, lists.obligationKinds],
    );
  });

  // Our escrow cannot charge twice, so a scripted ledger stands at the address of Sepolia's.
  it("replay Sepolia's case of a duplicate charge to the same finding and ruling", async () => {
    const { input, expected } = vector("sepolia-formal-case");
    const { escrow, ordinal } = input;
    const ledger = await f.scripted({ address: escrow });
    await ledger.answers("settlementCount", input.settlementCount, [1n]);
    const { proposition, inputs } = duplicateSettlementQuestion(escrow, 1n, ordinal);
    assertHas(expected, {
      objectVersionHash: callVersionHash(1n, input.termsHash, input.committedVersion),
      firstSettlementEventRef: await f.escrow.read("settlementEventRef", [1]),
      eventRef: await f.escrow.read("settlementEventRef", [ordinal]),
      exclusivityKey: exclusivityKeyOf(escrow, obligationRefOf(1n, "payment"), proposition),
    });

    const c = await f.openCase({
      policy: {
        methods: [f.methodFor(FORMAL, { method: f.duplicateVerifier.address, params: pad(escrow) })],
        effects: [{ id: EFFECT_REFUND, category: 0 }],
        track: input.track,
      },
      binding: { authorizedEffects: [EFFECT_REFUND] },
      subQuestions: [question(FORMAL, [], { proposition, inputsHash: keccak256(inputs) })],
      requestedEffects: [EFFECT_REFUND],
      effectOnSustained: EFFECT_REFUND,
      effectOnNotSustained: zeroHash,
    });
    const clock = await c.view();
    for (const [name, at] of Object.entries(expected.clock))
      assert.equal(Number(clock[name] - clock.admittedAt), at - input.admittedAt, name);

    await c.poke("resolveFormal", 0, inputs);
    await c.poke("decide");
    await c.justAfter("reviewOpenUntil");
    await c.poke("finalize");
    assertHas(await c.read("getFinding", 0), { ...expected.finding, resultHash: expected.resultHash });
    assertHas(await c.read("getRuling"), expected.ruling);
  });
});
