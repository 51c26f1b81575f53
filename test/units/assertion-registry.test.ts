import assert from "node:assert/strict";
import { concat, encodeAbiParameters, getAbiItem, hashTypedData, parseEventLogs, zeroAddress, zeroHash } from "viem";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { keccakJcs, keccakText } from "../../core/formats/json.ts";
import {
  AssertionKind,
  AssertionStatus,
  assertionTypedData,
  evidenceOf,
  isCurrent,
  OBSERVATION_PROFILE,
  observationInput,
} from "../../core/standards/units/assertions.ts";
import { assertionIdOf } from "../../core/standards/units/identifiers.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { scriptedSigner } from "../support/scripted.ts";
import { HASH, startUnits } from "./support.ts";

const { Active, Revoked, Superseded } = AssertionStatus;
const DOCUMENT = { seen: "something" };
const OBSERVATION = observationInput({ unitId: 1n, version: 1 }, { start: 10n, end: 20n }, DOCUMENT);
const CHARACTERIZATION = { kind: AssertionKind.Characterization, payload: "0x" };
const CORE = {
  methodId: keccakText("a method"),
  interestId: keccakText("an interest"),
  assessmentBoundaryHash: HASH,
  snapshotHash: keccakText("a snapshot"),
  resultKind: 1,
  decimals: 2,
  value: -7000n,
  denominationId: keccakText("USD"),
  asOf: 30n,
  horizonEnd: 40n,
};

describe("ERC-8454 assertion registry", () => {
  let chain, units, assertions, alice, bob;

  const send = (by, changes) => by.do(assertions.call("assertStatement", [{ ...OBSERVATION, ...changes }]));
  const asserted = async (by, changes) => assertions.event("Asserted", await send(by, changes)).assertionId;
  const read = (assertionId) => assertions.read("assertionOf", [assertionId]);
  const revoke = (by, assertionId) => by.do(assertions.call("revoke", [assertionId]));
  const eventsOf = ({ logs }) => parseEventLogs({ abi: assertions.abi, logs }).map(({ eventName }) => eventName);
  const valuation = (changes) => ({
    kind: AssertionKind.Valuation,
    profileId: CORE.methodId,
    payload: encodeAbiParameters(getAbiItem({ abi: assertions.abi, name: "valuationCoreOf" }).outputs, [
      { ...CORE, ...changes },
    ]),
  });

  before(async () => {
    ({ chain, units } = await startUnits());
    ({ assertions } = units);
    [, alice, bob] = chain.wallets;
    for (const controller of [alice.address, zeroAddress]) {
      await alice.do(units.registry.call("registerUnit", [controller, HASH, "", []]));
    }
    await alice.do(units.registry.call("publishVersion", [1n, HASH, "", []]));
  });
  rewindAfterEach(() => chain);

  it("is tied to its unit registry (8454-R15)", async () => {
    assert.equal(await assertions.read("unitRegistry"), units.registry.address);
  });

  it("takes anyone's assertion about any version that exists, old or frozen (8454-R16)", async () => {
    await send(bob, { unitId: 1n, version: 1 });
    await send(bob, { unitId: 2n, version: 1 });
    await assertReverts(send(bob, { unitId: 3n }), "AUF_UnitNotFound", [3n]);
    await assertReverts(send(bob, { version: 3 }), "AUF_VersionNotFound", [1n, 3]);
    await assertReverts(send(bob, { version: 0 }), "AUF_VersionNotFound", [1n, 0]);
  });

  it("refuses no kind, and no content (8454-R17)", async () => {
    await assertReverts(send(bob, { kind: AssertionKind.None }), "AUF_InvalidKind");
    await assertReverts(send(bob, { contentHash: zeroHash }), "AUF_ZeroHash");
  });

  it("refuses a validity that does not end after it begins, unless it never ends (8454-R18)", async () => {
    await assertReverts(send(bob, { validFrom: 5n, validUntil: 5n }), "AUF_InvalidValidity");
    await send(bob, { validFrom: 5n, validUntil: 0n });
  });

  it("keeps an active observation whole, and lists it under its version (8454-R23, 8454-R26, 8454-R40)", async () => {
    const validity = { validFrom: 2n ** 64n - 2n, validUntil: 2n ** 64n - 1n };
    const landed = await send(bob, validity);
    const { assertionId } = assertions.event("Asserted", landed);

    assert.deepEqual(eventsOf(landed), ["ObservationAsserted", "Asserted"]);
    assert.deepEqual(await read(assertionId), {
      kind: AssertionKind.Observation,
      status: Active,
      byController: false,
      version: 1,
      assertedAt: await chain.now(),
      ...validity,
      asserter: bob.address,
      unitId: 1n,
      profileId: OBSERVATION_PROFILE,
      contentHash: keccakJcs(DOCUMENT),
      supersedes: zeroHash,
      supersededBy: zeroHash,
      contentURI: inlineUri(DOCUMENT),
    });
    const core = { snapshotHash: keccakJcs(DOCUMENT), windowStart: 10n, windowEnd: 20n };
    assert.deepEqual(await assertions.read("observationCoreOf", [assertionId]), core);
    assert.deepEqual(assertions.event("ObservationAsserted", landed), { assertionId, unitId: 1n, ...core });
    assert.equal(await assertions.read("assertionAt", [1n, 1, 0n]), assertionId);
    assert.equal(await assertions.read("assertionCount", [1n, 2]), 0n);
    await assertReverts(assertions.read("valuationCoreOf", [assertionId]), "AUF_AssertionNotFound", [assertionId]);
  });

  it("refuses an observation with another payload, or a window that runs backwards (8454-R23)", async () => {
    const windowed = (start, end) => observationInput(OBSERVATION, { start, end }, DOCUMENT);
    await assertReverts(send(bob, { payload: concat([OBSERVATION.payload, "0x00"]) }), "AUF_InvalidPayload");
    await assertReverts(send(bob, windowed(2n, 1n)), "AUF_InvalidWindow");
    await send(bob, windowed(2n, 2n));
  });

  it("keeps a valuation's core, which must be its whole payload (8454-R19)", async () => {
    const landed = await send(bob, valuation());
    const { assertionId, value, asOf } = assertions.event("ValuationAsserted", landed);

    assert.deepEqual([value, asOf], [CORE.value, CORE.asOf]);
    assert.deepEqual(await assertions.read("valuationCoreOf", [assertionId]), CORE);
    assert.equal((await read(assertionId)).contentURI, OBSERVATION.contentURI);
    await assertReverts(assertions.read("observationCoreOf", [assertionId]), "AUF_AssertionNotFound", [assertionId]);
    await assertReverts(send(bob, { ...valuation(), payload: OBSERVATION.payload }), "AUF_InvalidPayload");
  });

  it("knows the result kinds 1 to 11, of which 1, 2, 4 and 6 may have a value (8454-R20, 8454-R22)", async () => {
    for (const resultKind of [0, 12]) {
      await assertReverts(send(bob, valuation({ resultKind })), "AUF_InvalidResultKind", [resultKind]);
    }
    for (const resultKind of [1, 2, 4, 6]) await send(bob, valuation({ resultKind }));
    for (const resultKind of [3, 5, 7, 8, 9, 10, 11]) {
      await assertReverts(send(bob, valuation({ resultKind })), "AUF_ValueNotAllowed", [resultKind]);
      await send(bob, valuation({ resultKind, value: 0n }));
    }
  });

  it("refuses a valuation whose method is not its profile (8454-R21)", async () => {
    await assertReverts(send(bob, valuation({ methodId: HASH })), "AUF_MethodMismatch", [CORE.methodId, HASH]);
  });

  it("takes characterizations and extensions only without a payload (8454-R24)", async () => {
    for (const kind of [AssertionKind.Characterization, AssertionKind.Extension]) {
      await assertReverts(send(bob, { kind }), "AUF_InvalidPayload");
      assert.equal((await read(await asserted(bob, { kind, payload: "0x" }))).contentURI, OBSERVATION.contentURI);
    }
  });

  it("remembers whether the asserter controlled the unit at the time (8454-R27)", async () => {
    const earlier = await asserted(alice);
    await alice.do(units.registry.call("setController", [1n, bob.address]));
    const later = await asserted(alice);
    assert.deepEqual([(await read(earlier)).byController, (await read(later)).byController], [true, false]);
  });

  describe("superseding and revoking", () => {
    let first;
    beforeEach(async () => {
      first = await asserted(bob);
    });

    it("supersedes across versions and profiles, leaving the content and the count (8454-R30, 8454-R32, 8454-R33)", async () => {
      const before = await read(first);
      const landed = await send(bob, { supersedes: first, version: 2, profileId: HASH });
      const { assertionId } = assertions.event("Asserted", landed);

      assert.deepEqual(eventsOf(landed), ["ObservationAsserted", "Superseded", "Asserted"]);
      assert.deepEqual(await read(first), { ...before, status: Superseded, supersededBy: assertionId });
      assert.equal((await read(assertionId)).supersedes, first);
      assert.equal(await assertions.read("assertionCount", [1n, 1]), 1n);
    });

    it("supersedes only what exists and is active, and so never itself (8454-R28)", async () => {
      const ownId = assertionIdOf(assertions.address, bob.address, 1n);
      await assertReverts(send(bob, { supersedes: ownId }), "AUF_AssertionNotFound", [ownId]);
      await send(bob, { supersedes: first });
      await assertReverts(send(bob, { supersedes: first }), "AUF_NotActive", [first]);
    });

    it("supersedes only the same asserter's assertion of the same kind and unit (8454-R29)", async () => {
      for (const [by, changes] of [[alice], [bob, CHARACTERIZATION], [bob, { unitId: 2n }]]) {
        await assertReverts(send(by, { ...changes, supersedes: first }), "AUF_SupersedeMismatch", [first]);
      }
    });

    it("lets the asserter alone revoke, once, and keeps it readable (8454-R31, 8454-R33)", async () => {
      const before = await read(first);
      await assertReverts(revoke(bob, HASH), "AUF_AssertionNotFound", [HASH]);
      await assertReverts(revoke(alice, first), "AUF_NotAsserter", [first, alice.address]);

      assert.deepEqual(assertions.event("Revoked", await revoke(bob, first)), {
        assertionId: first,
        asserter: bob.address,
      });
      assert.deepEqual(await read(first), { ...before, status: Revoked });
      await assertReverts(revoke(bob, first), "AUF_NotActive", [first]);
    });

    it("counts an assertion as current only while it is active and valid (8454-R81)", async () => {
      const timed = await read(await asserted(bob, { validFrom: 10n, validUntil: 20n }));
      assert.deepEqual(
        [9n, 10n, 19n, 20n].map((time) => isCurrent(timed, time)),
        [false, true, true, false],
      );
      await revoke(bob, first);
      assert.equal(isCurrent(await read(first), 10n), false);
    });

    it("gives the status of a valuation's evidence, the gravest first (8454-R87, 8454-R89)", async () => {
      const statusOf = async (...observations) => (await evidenceOf(units, { observations, asOf: 15n })).status;
      const expiredSince = await asserted(bob, { validUntil: 16n });
      const expiredBefore = await asserted(bob, { validUntil: 14n });
      const noObservation = await asserted(bob, CHARACTERIZATION);
      const revoked = await asserted(bob, { supersedes: first });
      await revoke(bob, revoked);

      assert.equal(await statusOf(HASH, noObservation), "not-cited");
      assert.equal(await statusOf(expiredSince), "supported");
      assert.equal(await statusOf(expiredSince, expiredBefore), "expired");
      assert.equal(await statusOf(expiredBefore, noObservation), "unresolved");
      assert.equal(await statusOf(HASH, first), "superseded");
      assert.equal(await statusOf(first, revoked), "withdrawn");
    });
  });

  describe("by signature", () => {
    const typedData = (nonce, deadline) =>
      assertionTypedData(chain.reader.chainId, assertions.address, { ...OBSERVATION, nonce, deadline });
    async function relay({ signer = alice, asserter = alice.address, nonce = 0n, deadline = 2n ** 40n, changes } = {}) {
      const signature = await signer.account.signTypedData(typedData(nonce, deadline));
      const landed = await bob.do(
        assertions.call("assertStatementBySig", [{ ...OBSERVATION, ...changes }, asserter, deadline, signature]),
      );
      return assertions.event("Asserted", landed);
    }

    it("records the signer, under ids that share one nonce with direct assertions (8454-R25, 8454-R35)", async () => {
      const direct = await asserted(alice);
      const { assertionId, asserter, byController } = await relay({ nonce: 1n });

      assert.deepEqual([asserter, byController], [alice.address, true]);
      assert.deepEqual(
        [direct, assertionId],
        [0n, 1n].map((nonce) => assertionIdOf(assertions.address, alice.address, nonce)),
      );
      assert.deepEqual(
        [await assertions.read("nonces", [alice.address]), await assertions.read("nonces", [bob.address])],
        [2n, 0n],
      );
      assert.equal(await assertions.read("hashAssertion", [OBSERVATION, 7n, 8n]), hashTypedData(typedData(7n, 8n)));
    });

    it("holds up to its deadline and no later (8454-R34)", async () => {
      const deadline = (await chain.now()) + 100n;
      await chain.nextAt(deadline);
      await relay({ deadline });
      await assertReverts(relay({ nonce: 1n, deadline }), "AUF_Expired", [deadline]);
    });

    it("refuses another's signature, an altered input and a replay (8454-R35)", async () => {
      await assertReverts(relay({ signer: bob }), "AUF_InvalidSignature");
      await assertReverts(relay({ changes: { contentURI: "ipfs://other" } }), "AUF_InvalidSignature");
      await relay();
      await assertReverts(relay(), "AUF_InvalidSignature");
    });

    it("asks a contract by ERC-1271 (8454-R35)", async () => {
      const [willing, unwilling] = [await scriptedSigner(chain, true), await scriptedSigner(chain, false)];
      await assertReverts(relay({ asserter: unwilling.address }), "AUF_InvalidSignature");
      assert.equal((await relay({ asserter: willing.address })).asserter, willing.address);
    });
  });

  it("registers a descriptor once for each hash, even with no kind or URI (8454-R36)", async () => {
    const register = (by, hash, kind, uri) => by.do(assertions.call("registerDescriptor", [hash, kind, uri]));
    await assertReverts(assertions.read("descriptorOf", [HASH]), "AUF_DescriptorNotFound", [HASH]);
    await assertReverts(register(bob, zeroHash, HASH, ""), "AUF_ZeroHash");

    const landed = await register(bob, HASH, CORE.methodId, "ipfs://method");
    assert.equal(assertions.event("DescriptorRegistered", landed).publisher, bob.address);
    assert.deepEqual(await assertions.read("descriptorOf", [HASH]), [
      bob.address,
      CORE.methodId,
      await chain.now(),
      "ipfs://method",
    ]);

    await register(bob, CORE.methodId, zeroHash, "");
    await assertReverts(register(alice, CORE.methodId, HASH, "ipfs://mine"), "AUF_DescriptorExists", [CORE.methodId]);
  });
});
