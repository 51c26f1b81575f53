import assert from "node:assert/strict";
import * as fc from "fast-check";
import { getAddress, numberToHex, zeroAddress, zeroHash } from "viem";
import { keccakJcs, keccakText } from "../../core/formats/json.ts";
import { Acceptance } from "../../core/standards/decisions/enums.ts";
import { councilPolicy, nextLineage, policyIdOf, readPolicy } from "../../core/standards/decisions/policy.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { all, any, court, kOf, leaf, ONE_APPEAL, roster, submitter, veto, WINDOW } from "./court.ts";

const addressOf = (number) => getAddress(numberToHex(number, { size: 20 }));
const [X, Y] = [addressOf(1), addressOf(2)];
const one = roster([X], 1);
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

describe("the policy registry", () => {
  let c, policies;
  before(async () => {
    c = await court();
    ({ policies } = c);
  });
  rewindAfterEach(() => c.chain);

  it("knows a policy by the hash of all of it, and registers it once (8436-R9, 8436-R10)", async () => {
    const spec = c.policy();
    assert.equal(await policies.read("policyIdOf", [spec]), policyIdOf(spec));
    assert.equal(await c.register(spec), policyIdOf(spec));
    assert.notEqual(await policies.read("policyIdOf", [{ ...spec, descriptorHash: zeroHash }]), policyIdOf(spec));
    await assertReverts(c.register(spec), "ACDFPolicyExists", [policyIdOf(spec)]);
  });

  it("gives back every field of any policy, the unused ones too (8436-R32)", async () => {
    const word = fc.oneof(fc.bigInt(1n, 300n), fc.bigInt(1n, 2n ** 256n - 1n)).map((n) => numberToHex(n, { size: 32 }));
    const uint32 = fc.integer({ min: 1, max: 2 ** 32 - 1 });
    const members = fc.uniqueArray(fc.bigInt(1n, 2n ** 160n - 1n), { minLength: 1, maxLength: 6 });
    const fields = fc.record({
      version: uint32,
      descriptorHash: word,
      ackWindow: fc.bigInt(0n, 2n ** 64n - 1n),
      allowAdvisory: fc.boolean(),
      appealable: fc.nat(255),
      appealStanding: fc.nat(1),
      appealMode: fc.nat(1),
    });
    const roundTrips = fc.asyncProperty(fields, members, uint32, async (fields, members, unused) => {
      const spec = c.policy({
        ...fields,
        bodies: [roster(members.map(addressOf), 1), submitter(X, { k: unused, window: 2n * WINDOW }), one],
        nodes: [veto(1, 2, 1), kOf(2, 3, 2), { ...leaf(0), target: unused }, leaf(1)],
      });
      assert.deepEqual(await readPolicy(c.decisions, await c.register(spec)), spec);
      assert.equal(await policies.read("roundDurationOf", [policyIdOf(spec)]), 2n * WINDOW);
    });
    await fc.assert(roundTrips, { seed: 8436, numRuns: 15 });
  });

  it("answers for an unknown policy with zero counts, and refuses to describe it", async () => {
    assert.equal(await readPolicy(c.decisions, zeroHash), null);
    for (const name of ["bodyCount", "nodeCount", "roundDurationOf"])
      assert.equal(await policies.read(name, [zeroHash]), 0n);
    await assertReverts(policies.read("timingOf", [zeroHash]), "ACDFUnknownPolicy");
    await assertReverts(policies.read("policyHeader", [zeroHash]), "ACDFUnknownPolicy");
    await assertReverts(policies.read("bodyOf", [zeroHash, 0]), "ACDFUnknownBody", [0n, 0n]);
    await assertReverts(policies.read("nodeOf", [await c.register(), 1]), "ACDFUnknownNode", [1n, 1n]);
  });

  describe("refuses, with an error that names the cause (8436-R8),", () => {
    const body = (spec) => ({ bodies: [spec] });
    const tree = (bodyCount, ...nodes) => ({ bodies: times(bodyCount, () => one), nodes });
    const malformed = [
      ["no bodies (8436-R11)", { bodies: [] }, "ACDFBodyCountOutOfRange", [0n]],
      ["33 bodies (8436-R11)", tree(33, leaf(0)), "ACDFBodyCountOutOfRange", [33n]],
      ["no nodes (8436-R11)", { nodes: [] }, "ACDFNodeCountOutOfRange", [0n]],
      ["65 nodes (8436-R11)", { nodes: times(65, leaf) }, "ACDFNodeCountOutOfRange", [65n]],
      ["a body without time (8436-R12)", body({ ...one, window: 0n }), "ACDFZeroWindow"],
      ["an empty roster (8436-R13)", body(roster([], 1)), "ACDFEmptyRoster"],
      ["a threshold of none (8436-R13)", body(roster([X], 0)), "ACDFBadBodyThreshold", [0n, 0n]],
      ["a threshold above the roster (8436-R13)", body(roster([X], 2)), "ACDFBadBodyThreshold", [0n, 2n]],
      [
        "a roster that reports (8436-R13)",
        body({ ...one, acceptance: Acceptance.AUTHORIZED_SUBMITTER }),
        "ACDFAcceptanceUnfitForBody",
      ],
      ["the zero address on a roster (8436-R14)", body(roster([X, zeroAddress], 1)), "ACDFZeroMember"],
      ["a member seated twice (8436-R14)", body(roster([X, Y, X], 1)), "ACDFDuplicateMember", [0n, X]],
      ["two submitters (8436-R15)", body(submitter(X, { members: [X, Y] })), "ACDFSingleSubmitterRequired"],
      ["the zero address as submitter (8436-R15)", body(submitter(zeroAddress)), "ACDFZeroMember"],
      ["a submitter that votes (8436-R15)", body(submitter(X, { acceptance: 0 })), "ACDFAcceptanceUnfitForBody"],
      ["a leaf without its body (8436-R16)", tree(1, leaf(1)), "ACDFBadBodyReference", [0n, 1n]],
      ["a leaf with children (8436-R16)", tree(2, { ...leaf(0), children: [1] }, leaf(1)), "ACDFChildrenNotAllowed"],
      ["a veto with children (8436-R17)", tree(2, { ...veto(1, 1), children: [1] }, leaf(0)), "ACDFChildrenNotAllowed"],
      ["a veto over itself (8436-R17)", tree(2, veto(0, 1), leaf(0)), "ACDFBadNodeReference", [0n, 0n]],
      ["a veto over no node (8436-R17)", tree(2, veto(2, 1), leaf(0)), "ACDFBadNodeReference", [0n, 2n]],
      ["a veto by no body (8436-R17)", tree(1, veto(1, 1), leaf(0)), "ACDFBadBodyReference", [0n, 1n]],
      ["a combination of nothing (8436-R18)", tree(1, any()), "ACDFChildrenRequired"],
      ["none of the children (8436-R18)", tree(1, kOf(0, 1), leaf(0)), "ACDFBadNodeThreshold", [0n, 0n]],
      ["more than all the children (8436-R18)", tree(1, kOf(2, 1), leaf(0)), "ACDFBadNodeThreshold", [0n, 2n]],
      ["a child out of range (8436-R19)", tree(1, all(1, 2), leaf(0)), "ACDFBadNodeReference", [0n, 2n]],
      ["a child listed twice (8436-R19)", tree(1, all(1, 1), leaf(0)), "ACDFNodeReused", [1n]],
      ["the root as a child (8436-R19, 8436-R20)", tree(1, all(1), all(0)), "ACDFBadNodeReference", [1n, 0n]],
      ["a node with two parents (8436-R20)", tree(2, all(1, 2), veto(2, 1), leaf(0)), "ACDFNodeReused", [2n]],
      ["a node outside the tree (8436-R20)", tree(2, leaf(0), leaf(1)), "ACDFNodeUnused", [1n]],
      ["a body at two leaves (8436-R21)", tree(1, all(1, 2), leaf(0), leaf(0)), "ACDFBodyReused", [0n]],
      ["a veto body that also votes (8436-R22)", tree(1, veto(1, 0), leaf(0)), "ACDFVetoBodyVotes", [0n]],
      ["a body with no part (8436-R23)", tree(2, leaf(0)), "ACDFBodyUnused", [1n]],
      ["an appeal without time (8436-R24)", { ...ONE_APPEAL, appealWindow: 0n }, "ACDFZeroAppealWindow"],
      ["an appeal against nothing (8436-R24)", { ...ONE_APPEAL, appealable: 0 }, "ACDFBadAppealableMask", [0n]],
      ["an unknown bit in the mask (8436-R24)", { ...ONE_APPEAL, appealable: 4 }, "ACDFBadAppealableMask", [4n]],
      [
        "too little time for its rounds (8436-R25)",
        { ...ONE_APPEAL, maxTotalDuration: 2099n },
        "ACDFTotalDurationTooShort",
        [2099n, 2100n],
      ],
      [
        "rounds that overflow 64 bits (8436-R25)",
        { ...ONE_APPEAL, appealWindow: 2n ** 64n - 1n },
        "ACDFTotalDurationTooShort",
      ],
      ["a duration of 2^63 (8436-R26)", { maxTotalDuration: 2n ** 63n }, "ACDFTotalDurationTooLong"],
      ["a zero family (8436-R27)", { family: zeroHash }, "ACDFZeroFamily"],
      ["version zero (8436-R27)", { version: 0 }, "ACDFZeroVersion"],
      ["no update authority (8436-R27)", { updateAuthority: zeroAddress }, "ACDFZeroUpdateAuthority"],
      ["a first version with a predecessor (8436-R28)", { previous: keccakText("x") }, "ACDFPreviousNotLatest"],
      [
        "rosters too large to keep",
        body(
          roster(
            times(1200, (i) => addressOf(2n ** 159n + BigInt(i))),
            1,
          ),
        ),
        "CodeStoreTooLong",
      ],
    ];
    for (const [what, fields, error, args] of malformed) it(what, () => assertReverts(c.register(fields), error, args));
  });

  it("lets several vetoes share a body, and one address sit in several bodies (8436-R22)", async () => {
    const nodes = [all(1, 2), veto(3, 2), veto(4, 2), leaf(0), leaf(1)];
    assert.equal(await policies.read("nodeCount", [await c.register({ bodies: [one, one, one], nodes })]), 5n);
  });

  describe("families", () => {
    const family = keccakText("council");

    it("gives an unused family to the first policy's authority, whoever sends it (8436-R28, 8436-R30)", async () => {
      assert.equal(await policies.read("familyAuthority", [family]), zeroAddress);
      const spec = c.policy({ family, version: 3 });
      const landed = await c.stranger.do(policies.call("registerPolicy", [spec]));

      const policyId = policyIdOf(spec);
      assert.deepEqual(policies.event("PolicyRegistered", landed), {
        policyId,
        family,
        version: 3,
        by: c.stranger.address,
      });
      assert.equal(await policies.read("familyAuthority", [family]), c.authority.address);
      assert.deepEqual(await policies.read("familyLatest", [family]), [policyId, 3]);
    });

    it("takes a later version only from the authority, after the latest, with a higher number (8436-R29, 8436-R30)", async () => {
      const previous = await c.register({ family });
      const next = { family, version: 2, previous, updateAuthority: c.stranger.address };
      await assertReverts(c.register(next, c.stranger), "ACDFNotFamilyAuthority", [
        c.stranger.address,
        c.authority.address,
      ]);
      await assertReverts(c.register({ ...next, previous: zeroHash }), "ACDFPreviousNotLatest", [zeroHash, previous]);
      await assertReverts(c.register({ ...next, version: 1 }), "ACDFVersionNotIncreasing", [1, 1]);

      const second = await c.register(next);
      assert.deepEqual(await policies.read("familyLatest", [family]), [second, 2]);
      await assertReverts(c.register({ family, version: 3, previous: second }), "ACDFNotFamilyAuthority");
    });

    it("leaves an issue under an older version to its own roster (8436-R31)", async () => {
      const previous = await c.register({ family });
      const issue = await c.file(previous);
      await c.register({ family, version: 2, previous, bodies: [roster([c.stranger], 1)] });

      await assertReverts(issue.vote(c.stranger, true), "ACDFNotMember");
      const decidedAt = await issue.decide(true);
      assert.deepEqual(await issue.node(), ["Yes", "NONE", decidedAt]);
    });

    it("passes over a family that a stranger began in the authority's name, at the last version", async () => {
      await c.register({ family, version: 2 ** 32 - 1 }, c.stranger);
      assert.deepEqual(await nextLineage(policies, "council", c.authority.address), {
        family: keccakText("council/2"),
        version: 1,
        previous: zeroHash,
      });
    });

    it("finds a council another family when a stranger has taken its name, and stays in it", async () => {
      await c.register({ family, updateAuthority: c.stranger.address }, c.stranger);
      const authority = c.authority.address;
      const seat = async () => {
        const lineage = await nextLineage(policies, "council", authority);
        const { spec, id, descriptor } = councilPolicy({
          authority,
          judges: [X, Y],
          k: 2,
          window: 9n,
          appealWindow: 1n,
          lineage,
        });
        assert.equal(await c.register(spec), id);
        assert.equal(spec.descriptorHash, keccakJcs(descriptor));
        return { id, lineage };
      };

      const first = await seat();
      assert.deepEqual(first.lineage, { family: keccakText("council/2"), version: 1, previous: zeroHash });
      assert.deepEqual((await seat()).lineage, { family: keccakText("council/2"), version: 2, previous: first.id });
    });
  });
});
