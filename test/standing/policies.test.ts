import assert from "node:assert/strict";
import { zeroHash } from "viem";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { keccakJcs, keccakText } from "../../core/formats/json.ts";
import {
  isMet,
  POLICY_TYPE,
  policyDocument,
  policyIdOf,
  registerPolicyCall,
  rulesHashOf,
} from "../../core/standards/standing/policies.ts";
import { readPolicy } from "../../core/standards/standing/read-policy.ts";
import { assertReverts } from "../support/chain.ts";
import { UNKNOWN, useLedger } from "./ledger.ts";

describe("ERC-8419 policies", () => {
  const t = useLedger();
  const policyHash = keccakText("policy");
  const rule = (changes = {}) => ({ schemeId: t.ids.ordered, minLevel: 2, issuers: [t.issuer.address], ...changes });
  const register = async (call) => t.policies.event("PolicyRegistered", await t.rival.do(call));
  const withRules = (rules) =>
    register(t.policies.call("registerPolicyWithRules", ["ipfs://policy", policyHash, rules]));
  const bare = () => register(t.policies.call("registerPolicy", ["ipfs://policy", policyHash]));
  const evaluate = (policyId) => t.policies.read("evaluate", [t.subject, policyId]);

  it("derives ids from one nonce for both ways to register, and keeps what it was given (8419-R85, 8419-R86)", async () => {
    for (const [nonce, rules] of [
      [],
      [rule(), rule({ minLevel: 1, issuers: [t.rival.address, t.owner.address] })],
    ].entries()) {
      const policy = { owner: t.rival.address, policyURI: "ipfs://policy", policyHash, rulesHash: rulesHashOf(rules) };
      const policyId = policyIdOf({ ...policy, nonce: BigInt(nonce) });

      assert.deepEqual(await (rules.length > 0 ? withRules(rules) : bare()), { ...policy, policyId });
      assert.deepEqual(await t.policies.read("getPolicy", [policyId]), Object.values(policy));
      assert.deepEqual(await t.policies.read("getRules", [policyId]), rules);
      assert.equal(await t.policies.read("rulesHashOf", [rules]), policy.rulesHash);
    }
  });

  it("refuses a rule that could never be judged (8419-R87)", async () => {
    await assertReverts(withRules([]), "KYA_NoOnchainRules", [zeroHash]);
    await assertReverts(withRules([rule(), rule({ issuers: [] })]), "KYA_EmptyIssuers");
    await assertReverts(withRules([rule({ minLevel: 0 })]), "KYA_ZeroThreshold");
    await assertReverts(withRules([rule({ schemeId: UNKNOWN })]), "KYA_SchemeNotFound", [UNKNOWN]);
    await assertReverts(withRules([rule({ schemeId: t.ids.categorical })]), "KYA_NotOrderedLevel", [
      t.ids.categorical,
      1,
    ]);
  });

  it("holds only when every rule does (8419-R88)", async () => {
    const { policyId } = await withRules([rule(), rule({ issuers: [t.rival.address] })]);
    await t.attest();
    assert.equal(await evaluate(policyId), false);
    await t.attest({}, t.rival);
    assert.equal(await evaluate(policyId), true);
    await t.attest({ level: 1 });
    assert.equal(await evaluate(policyId), false);
  });

  it("cannot judge a policy that has no rules, or does not exist (8419-R89)", async () => {
    const { policyId } = await bare();
    await assertReverts(evaluate(policyId), "KYA_NoOnchainRules", [policyId]);
    await assertReverts(evaluate(UNKNOWN), "KYA_PolicyNotFound", [UNKNOWN]);
  });

  describe("documents", () => {
    it("puts the top-level minimums on chain, and says when they are not the whole policy (8419-R115, 8419-R116)", async () => {
      for (const [allOf, sufficient] of [
        [[rule()], true],
        [[rule({ anchors: [UNKNOWN] })], false],
        [[rule(), { anyOf: [rule({ minLevel: 3 })] }], false],
        [[rule(), { schemeId: t.ids.categorical, level: 1, issuers: [t.issuer.address] }], false],
      ]) {
        const { policyId, rulesHash } = await register(registerPolicyCall(t.standing, "Payments", { allOf }));
        const { onchain } = policyDocument(t.standing, "Payments", { allOf });
        assert.deepEqual(
          [rulesHash, onchain.rulesHash, onchain.sufficient],
          [rulesHashOf([rule()]), rulesHash, sufficient],
        );
        assert.deepEqual(await readPolicy(t.standing, policyId), {
          owner: t.rival.address,
          name: "Payments",
          require: { allOf },
        });
      }
    });

    it("registers a choice between rules as a document alone", async () => {
      assert.equal((await register(registerPolicyCall(t.standing, "Either", { anyOf: [rule()] }))).rulesHash, zeroHash);
    });

    it("writes no rule without an issuer, and none that anyone would meet (8419-R113)", () => {
      const write = (require) => () => policyDocument(t.standing, "Payments", require);
      assert.throws(write({ anyOf: [rule({ issuers: [] })] }), /must name an issuer/);
      assert.throws(write(rule({ minLevel: 0 })), /a minimum starts at 1/);
      assert.throws(write({ allOf: [] }), /Anyone would meet this policy/);
    });

    it("refuses a stranger's policy that it cannot wholly understand, or that the chain contradicts", async () => {
      const read = async (require, rules = [rule()]) => {
        const document = { type: POLICY_TYPE, require };
        const call = t.policies.call("registerPolicyWithRules", [inlineUri(document), keccakJcs(document), rules]);
        return readPolicy(t.standing, (await register(call)).policyId);
      };
      const nested = Array.from({ length: 17 }).reduce((inner) => ({ anyOf: [inner] }), rule());

      await assert.rejects(read({ allOf: [rule({ unless: "weekends" })] }), /does not follow ERC-8419/);
      await assert.rejects(read({ allOf: [rule(), nested] }), /does not follow ERC-8419/);
      await assert.rejects(
        read({ allOf: [rule({ minLevel: 3 })] }),
        /on-chain rules of policy .* are not those of its document/,
      );
    });

    it("judges minimums, exact levels, anchors and unrecorded proofs (8419-R114)", () => {
      const finding = { schemeId: t.ids.ordered, issuer: t.issuer.address.toLowerCase(), level: 2, anchor: UNKNOWN };
      const { minLevel: _, ...exact } = rule({ level: 1 });
      for (const [requirement, changes, met] of [
        [rule(), {}, true],
        [rule(), { level: 1 }, false],
        [rule(), { issuer: t.rival.address }, false],
        [rule(), { schemeId: UNKNOWN }, false],
        [rule({ minLevel: 0 }), { level: 0 }, false],
        [exact, { level: 1 }, true],
        [exact, { level: 2 }, false],
        [rule({ anchors: [UNKNOWN] }), {}, true],
        [rule({ anchors: [UNKNOWN] }), { anchor: zeroHash }, false],
        [rule(), { ephemeral: true }, true],
        [rule({ allowEphemeral: false }), { ephemeral: true }, false],
        [{ anyOf: [exact, rule()] }, {}, true],
        [{ allOf: [exact, rule()] }, {}, false],
      ]) {
        assert.equal(isMet(requirement, [{ ...finding, ...changes }]), met, JSON.stringify([requirement, changes]));
      }
    });
  });
});
