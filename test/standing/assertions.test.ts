import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { revoke } from "../../core/flows/standing.ts";
import { keccakText } from "../../core/formats/json.ts";
import { readAssertion, readStanding } from "../../core/standards/standing/assertions.ts";
import { assertionIdOf, sealClaims } from "../../core/standards/standing/identifiers.ts";
import { didSubject, subjectKeyOf } from "../../core/standards/standing/subjects.ts";
import { assertReverts } from "../support/chain.ts";
import { DAY, UNKNOWN, useLedger } from "./ledger.ts";

const NOTHING = [0, 0n, zeroHash];

describe("ERC-8419 assertions", () => {
  const t = useLedger();
  const statusOf = async (id) => (await readAssertion(t.standing, id)).status;
  const revokeBy = (by, id) => runFlow("test", revoke(by.actor, t.standing, id));
  const resolve = (...issuers) =>
    t.registry.read("resolve", [t.subject, t.ids.ordered, issuers.map((one) => one.address)]);
  const check = (minLevel) => t.registry.read("check", [t.subject, t.ids.ordered, minLevel, [t.issuer.address]]);

  describe("attesting", () => {
    it("records anyone's word in their own name, and only emits the evidence URI (8419-R33, 8419-R39)", async () => {
      const said = {
        level: 3,
        claimDigest: keccakText("claim"),
        expiresAt: (await t.chain.now()) + DAY,
        evidenceHash: keccakText("evidence"),
      };
      const { level, claimDigest, expiresAt, evidenceHash } = said;
      const landed = await t.stranger.do(
        t.registry.call("attest", [
          t.subject,
          t.ids.ordered,
          level,
          claimDigest,
          expiresAt,
          "ipfs://evidence",
          evidenceHash,
        ]),
      );

      const { assertionId, evidenceURI, ...emitted } = t.registry.event("Asserted", landed);
      const expected = {
        ...said,
        subjectKey: subjectKeyOf(t.subject),
        schemeId: t.ids.ordered,
        issuer: t.stranger.address,
        anchor: zeroHash,
        bindingWitness: zeroHash,
      };
      assert.deepEqual([emitted, evidenceURI], [expected, "ipfs://evidence"]);
      assert.deepEqual(await t.registry.read("getAssertion", [assertionId]), {
        ...expected,
        issuedAt: await t.chain.now(),
        status: 0,
      });
    });

    it("takes any kind of subject, under one nonce an issuer (8419-R1, 8419-R2, 8419-R3, 8419-R4, 8419-R36)", async () => {
      const subjects = [
        t.agent,
        t.subject,
        didSubject("did:web:agent.example"),
        { subjectType: UNKNOWN, subjectData: "0x" },
      ];
      for (const [nonce, subject] of subjects.entries()) {
        const [subjectKey, schemeId] = [subjectKeyOf(subject), nonce % 2 ? t.ids.ordered : t.ids.categorical];
        assert.equal(await t.registry.read("subjectKeyOf", [subject]), subjectKey);
        assert.equal(
          await t.attest({ subject, schemeId }),
          assertionIdOf({ subjectKey, schemeId, issuer: t.issuer.address, nonce: BigInt(nonce) }),
        );
      }
    });

    it("refuses an unknown scheme (8419-R31)", () =>
      assertReverts(t.attest({ schemeId: UNKNOWN }), "KYA_SchemeNotFound", [UNKNOWN]));

    it("refuses a scheme that wants a proof (8419-R32)", () =>
      assertReverts(t.attest({ schemeId: t.ids.echoed }), "KYA_ModeMismatch", [t.ids.echoed, 0, 1]));

    it("refuses a level that the scheme does not declare (8419-R34)", () =>
      assertReverts(t.attest({ level: 4 }), "KYA_LevelNotDeclared", [t.ids.ordered, 4]));

    it("refuses an expiry that the block has reached (8419-R35)", async () => {
      const expiresAt = (await t.chain.now()) + DAY;
      await t.chain.nextAt(expiresAt);
      await assertReverts(t.attest({ expiresAt, level: 4 }), "KYA_Expired", [expiresAt]);
    });

    it("supersedes the issuer's active assertion, and no one else's (8419-R37)", async () => {
      const [first, others] = [await t.attest(), await t.attest({}, t.rival)];
      const second = await t.attest({ level: 1 });

      assert.deepEqual(await Promise.all([first, second, others].map(statusOf)), ["Superseded", "Active", "Active"]);
      assert.deepEqual(
        (await t.registry.scan("Superseded")).map(({ args }) => args),
        [{ previousAssertionId: first, newAssertionId: second }],
      );
    });

    it("keeps a revoked assertion as the latest until another comes, and leaves it revoked (8419-R38)", async () => {
      const latest = () =>
        t.registry.read("latestAssertion", [subjectKeyOf(t.subject), t.ids.ordered, t.issuer.address]);
      assert.equal(await latest(), zeroHash);
      const first = await t.attest();
      await revokeBy(t.issuer, first);
      assert.equal(await latest(), first);

      assert.equal(await t.attest(), await latest());
      assert.equal(await statusOf(first), "Revoked");
      assert.deepEqual(await t.registry.scan("Superseded"), []);
    });

    it("salts a claim's digest with 256 fresh bits (8419-R53)", () => {
      const [one, other] = [sealClaims({ adult: true }), sealClaims({ adult: true })];
      assert.notEqual(one.claimDigest, other.claimDigest);
      assert.equal(one.salt.length, 66);
      assert.deepEqual(sealClaims({ adult: true }, one.salt), one);
    });
  });

  describe("revoking", () => {
    it("is for the issuer and the scheme's present controller (8419-R41)", async () => {
      const assertionId = await t.attest();
      await t.controller.do(t.schemes.call("transferSchemeController", [t.ids.ordered, t.rival.address]));
      for (const by of [t.controller, t.owner]) {
        await assertReverts(revokeBy(by, assertionId), "KYA_NotIssuer", [assertionId, by.address]);
      }

      const landed = await t.rival.do(t.registry.call("revoke", [assertionId, 7]));
      assert.deepEqual(t.registry.event("Revoked", landed), {
        assertionId,
        subjectKey: subjectKeyOf(t.subject),
        revoker: t.rival.address,
        reasonCode: 7,
      });
    });

    it("needs an assertion that exists and is active (8419-R42)", async () => {
      const [superseded, revoked] = [await t.attest(), await t.attest()];
      await revokeBy(t.issuer, revoked);

      for (const id of [superseded, revoked])
        await assertReverts(revokeBy(t.issuer, id), "KYA_AssertionNotActive", [id]);
      await assertReverts(revokeBy(t.issuer, UNKNOWN), "KYA_AssertionNotFound", [UNKNOWN]);
    });
  });

  describe("resolving", () => {
    for (const [name, ...threshold] of [["resolve"], ["resolveLocal"], ["check", 1]]) {
      it(`${name} needs named issuers and an ordered scheme (8419-R43, 8419-R44)`, async () => {
        const ask = (schemeId, issuers) => t.registry.read(name, [t.subject, schemeId, ...threshold, issuers]);
        await assertReverts(ask(UNKNOWN, []), "KYA_EmptyIssuers");
        await assertReverts(ask(UNKNOWN, [t.issuer.address]), "KYA_SchemeNotFound", [UNKNOWN]);
        await assertReverts(ask(t.ids.categorical, [t.issuer.address]), "KYA_NotOrderedLevel", [t.ids.categorical, 1]);
      });
    }

    it("never falls back on an older assertion (8419-R45)", async () => {
      await t.attest({ level: 3 });
      await revokeBy(t.issuer, await t.attest({ level: 1 }));
      assert.deepEqual(await resolve(t.issuer), NOTHING);
    });

    it("counts an assertion until the second at which it expires (8419-R46)", async () => {
      const expiresAt = (await t.chain.now()) + DAY;
      const id = await t.attest({ expiresAt });
      await t.chain.mineAt(expiresAt - 1n);
      assert.deepEqual(await resolve(t.issuer), [2, expiresAt, id]);

      await t.chain.mineAt(expiresAt);
      assert.deepEqual(await resolve(t.issuer), NOTHING);
      const { status, counts } = await readAssertion(t.standing, id);
      assert.deepEqual({ status, counts }, { status: "Active", counts: false });
    });

    it("picks the highest level of the named issuers, then the newest (8419-R47)", async () => {
      const issuer = fc.constantFrom(0, 1, 2, 3);
      const words = fc.array(fc.record({ by: issuer, level: fc.nat(3), revoked: fc.boolean() }), { maxLength: 5 });
      const latest = new Map();
      let order = 0;

      const property = fc.asyncProperty(
        words,
        fc.array(issuer, { minLength: 1, maxLength: 4 }),
        async (said, named) => {
          for (const { by, level, revoked } of said) {
            const id = await t.attest({ level }, t.chain.wallets[by]);
            if (revoked) await revokeBy(t.controller, id);
            latest.set(by, revoked ? undefined : { id, level, order: order++ });
          }
          const [best] = named
            .flatMap((by) => latest.get(by) ?? [])
            .sort((a, b) => b.level - a.level || b.order - a.order);
          assert.deepEqual(
            await resolve(...named.map((by) => t.chain.wallets[by])),
            best ? [best.level, 0n, best.id] : NOTHING,
          );
        },
      );
      await fc.assert(property, { seed: 8419, numRuns: 20 });
    });

    it("refuses to check for level 0, which would hold of anyone (8419-R49)", () =>
      assertReverts(check(0), "KYA_ZeroThreshold"));

    it("checks a level against any threshold, declared or not (8419-R50)", async () => {
      assert.equal(await check(1), false);
      await t.attest({ level: 2 });
      assert.deepEqual(await Promise.all([1, 2, 3, 200].map(check)), [true, true, false, false]);
    });

    it("tells a scheme's kind of result and its levels (8419-R51)", async () => {
      assert.deepEqual(await t.registry.read("resultDomain", [t.ids.categorical]), [1, 0b110n]);
    });

    it("reads a categorical result together with its issuer (8419-R119)", async () => {
      const schemeId = t.ids.categorical;
      await t.attest({ schemeId, level: 1 });
      await revokeBy(t.rival, await t.attest({ schemeId }, t.rival));

      const found = await readStanding(
        t.standing,
        t.subject,
        schemeId,
        [t.rival, t.issuer, t.stranger].map((one) => one.address),
      );
      assert.deepEqual(
        found.map(({ issuer, level }) => [issuer, level]),
        [[t.issuer.address, 1]],
      );
    });
  });
});
