import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroAddress, zeroHash } from "viem";
import { policyIdOf, readPolicy } from "../../core/standards/disputes/policy.ts";
import { assertReverts } from "../support/chain.ts";
import { BOND, EVIDENCED, FORMAL, id, inForum, JUDGED, PAY } from "./forum.ts";

describe("ADRFPolicyRegistry", () => {
  let f;
  inForum((forum) => {
    f = forum;
  });
  const submit = (spec, by = f.admin) => by.do(f.policies.call("registerPolicy", [spec]));

  it("names a policy by the hash of all of it, and gives every field back (8471-R9, 8471-R31)", async () => {
    const upTo = (max) => fc.bigInt(1n, max);
    const tracks = fc.record({
      filingWindow: upTo(2n ** 64n - 1n),
      acceptanceWindow: upTo(2n ** 64n - 1n),
      evidenceWindow: upTo(249n),
      reviewWindow: upTo(2n ** 28n),
      maxReviews: fc.nat(2 ** 32 - 1),
      reviewTypes: fc.integer({ min: 1, max: 31 }),
      reviewMode: fc.nat(1),
      enactmentMargin: upTo(2n ** 64n - 1n),
      answerWindow: upTo(300n),
      silenceRule: fc.constantFrom(1, 2),
    });
    const property = fc.asyncProperty(
      tracks,
      fc.integer({ min: 1, max: 2 ** 32 - 1 }),
      fc.nat(2),
      async (track, version, standing) => {
        const spec = f.policy({
          version,
          standing,
          track: { ...track, optimistic: true, maxTotalDuration: 2n ** 63n - 1n },
        });
        const { policyId } = f.policies.event("PolicyRegistered", await submit(spec));
        assert.equal(policyId, policyIdOf(spec));
        assert.equal(await f.policies.read("policyIdOf", [spec]), policyId);
        assert.deepEqual(await readPolicy(f.disputes, policyId), spec);
      },
    );
    await fc.assert(property, { seed: 8471, numRuns: 8 });
  });

  it("holds the largest policy: 32 methods and 32 effects (8471-R14, 8471-R18)", async () => {
    const spec = f.policy({
      methods: Array.from({ length: 32 }, (_, obligationKind) => f.methodFor(FORMAL, { obligationKind })),
      effects: Array.from({ length: 32 }, (_, index) => ({ id: id(`effect ${index}`), category: index % 2 })),
    });
    await submit(spec);
    assert.deepEqual(await readPolicy(f.disputes, policyIdOf(spec)), spec);
  });

  it("lets the two document hashes change the id and nothing else (8471-R10)", async () => {
    const spec = f.policy({ economicDeclaration: zeroHash, descriptorHash: zeroHash });
    const variants = [spec, { ...spec, economicDeclaration: id("a") }, { ...spec, descriptorHash: id("a") }];
    assert.equal(new Set(variants.map(policyIdOf)).size, 3);
    await submit(spec);
  });

  it("refuses a policy that it already has (8471-R11)", async () => {
    const spec = f.policy();
    await submit(spec);
    await assertReverts(submit(spec, f.stranger), "ADRF_PolicyExists", [policyIdOf(spec)]);
  });

  const optimistic = { optimistic: true, answerWindow: 10n, silenceRule: 1 };
  const tracks =
    (...list) =>
    () =>
      list.map((track) => ({ track }));
  const refusals = [
    ["another result profile (8471-R12)", "result profile", () => [{ resultProfile: id("v2") }]],
    [
      "no method, or over 32 (8471-R14)",
      "method count",
      () => [{ methods: [] }, { methods: Array(33).fill(f.methodFor(FORMAL)) }],
    ],
    [
      "a method that does not declare its type's interface (8471-R14, 8471-R15)",
      "method interface",
      () =>
        [
          [FORMAL, zeroAddress],
          [EVIDENCED, f.versionVerifier.address],
          [JUDGED, f.quorumRule.address],
          [FORMAL, f.bridge.address],
        ].map(([qType, method]) => ({ methods: [f.methodFor(qType, { method })] })),
    ],
    [
      "two methods for one kind and type (8471-R16)",
      "duplicate method",
      () => [{ methods: [f.methodFor(FORMAL), f.methodFor(FORMAL)] }],
    ],
    [
      "a judgment that cannot happen, or outlasts a round (8471-R17)",
      "judgment duration",
      () => [{ methods: [f.methodFor(JUDGED, { method: f.bridge.address })] }, { track: { decisionWindow: 249n } }],
    ],
    ["over 32 effects (8471-R18)", "effect count", () => [{ effects: Array(33).fill({ id: PAY, category: 0 }) }]],
    ["an effect without an id (8471-R18)", "zero effect", () => [{ effects: [{ id: zeroHash, category: 0 }] }]],
    [
      "one effect twice (8471-R18)",
      "duplicate effect",
      () => [{ effects: [0, 1].map((category) => ({ id: PAY, category })) }],
    ],
    [
      "no time to file, or evidence that lasts the whole round (8471-R19)",
      "windows",
      tracks({ filingWindow: 0n }, { evidenceWindow: 300n }),
    ],
    [
      "reviews without a window or a known type (8471-R20)",
      "reviews",
      tracks({ reviewWindow: 0n }, { reviewTypes: 0 }, { reviewTypes: 32 }),
    ],
    [
      "an optimistic track without a fitting window or a rule (8471-R21)",
      "optimistic track",
      tracks(
        { ...optimistic, answerWindow: 0n },
        { ...optimistic, answerWindow: 301n },
        { ...optimistic, silenceRule: 0 },
      ),
    ],
    [
      "optimistic settings on another track (8471-R22)",
      "optimistic track",
      tracks({ answerWindow: 1n }, { silenceRule: 2 }),
    ],
    [
      "a total below its rounds, or above 2^63 - 1 (8471-R23)",
      "total duration",
      tracks({ maxTotalDuration: 649n }, { maxTotalDuration: 2n ** 63n }),
    ],
    [
      "a zero family, version or authority (8471-R24)",
      "family",
      () => [{ family: zeroHash }, { version: 0 }, { updateAuthority: zeroAddress }],
    ],
  ];
  for (const [what, label, variants] of refusals) {
    it(`refuses ${what}`, async () => {
      for (const fields of variants()) await assertReverts(f.register(fields), "ADRF_InvalidPolicy", [label]);
    });
  }

  it("lets anyone start a family, at any version but with no predecessor (8471-R25)", async () => {
    await assertReverts(f.register({ previous: id("x") }), "ADRF_BadFamilyLink", ["previous"]);
    const policyId = await f.register({ family: id("new"), version: 5 }, f.stranger);
    assert.deepEqual(await f.policies.read("familyLatest", [id("new")]), [policyId, 5]);
  });

  it("takes a next version only from the authority, in order, and hands the family on (8471-R26, 8471-R27, 8471-R28, 8471-R29)", async () => {
    const family = id("line");
    const previous = await f.register({ family });
    const next = { family, previous, version: 2, updateAuthority: f.stranger.address };

    await assertReverts(f.register(next, f.stranger), "ADRF_NotFamilyAuthority", [family]);
    await assertReverts(f.register({ ...next, previous: zeroHash }), "ADRF_BadFamilyLink", ["previous"]);
    await assertReverts(f.register({ ...next, version: 1 }), "ADRF_BadFamilyLink", ["version"]);

    const spec = f.policy(next);
    assert.deepEqual(f.policies.event("PolicyRegistered", await submit(spec)), {
      policyId: policyIdOf(spec),
      family,
      version: 2,
      by: f.admin.address,
    });
    assert.equal(await f.policies.read("familyAuthority", [family]), f.stranger.address);
    assert.equal((await f.registry.read("getBinding", [await f.bind({ policyId: previous })])).policyId, previous);
  });

  it("finds the earliest method that fits, even a catch-all before an exact one (8471-R30)", async () => {
    const methods = [2, 0, 3].map((obligationKind) => f.methodFor(FORMAL, { obligationKind }));
    const policyId = await f.register({ methods });
    assert.deepEqual(await f.policies.read("findMethod", [policyId, 2, FORMAL]), [true, methods[0]]);
    assert.deepEqual(await f.policies.read("findMethod", [policyId, 3, FORMAL]), [true, methods[1]]);
    assert.equal((await f.policies.read("findMethod", [policyId, 2, JUDGED]))[0], false);
  });

  it("tells an effect's category, and refuses reads past what a policy holds (8471-B5)", async () => {
    assert.deepEqual(await f.policies.read("effectCategory", [f.policyId, BOND]), [true, 1]);
    assert.deepEqual(await f.policies.read("effectCategory", [f.policyId, id("other")]), [false, 0]);
    await assertReverts(f.policies.read("methodOf", [f.policyId, 3]), "ADRF_IndexOutOfRange", [3, 3n]);
    await assertReverts(f.policies.read("effectOf", [f.policyId, 3]), "ADRF_IndexOutOfRange", [3, 3n]);
    await assertReverts(f.policies.read("trackOf", [id("none")]), "ADRF_UnknownPolicy", [id("none")]);
    assert.equal(await readPolicy(f.disputes, id("none")), null);
  });
});
