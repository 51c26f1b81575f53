import assert from "node:assert/strict";
import * as fc from "fast-check";
import { getAddress, maxUint256, numberToHex, zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { bindingIdOf } from "../../core/standards/safety/identifiers.ts";
import { BindingState } from "../../core/standards/safety/types.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { CONTENT, OTHER, SCOPE, SUBJECT, startRegistries } from "./registries.ts";

describe("ERC-8468 adoption", () => {
  let s;
  before(async () => {
    s = await startRegistries();
  });
  rewindAfterEach(() => s.chain);

  const crowd = (count) =>
    Array.from({ length: count }, (_, i) => ({
      account: getAddress(numberToHex(i + 1, { size: 20 })),
      rights: (i % 7) + 1,
    }));

  it("creates an Active binding of the sender, under the derived id (8468-R2, 8468-R12, 8468-R26)", async () => {
    const input = s.input();
    const landed = await s.adopter.do(s.bindings.call("adopt", [input]));
    const id = bindingIdOf(s.chain.reader.chainId, s.bindings.address, s.adopter.address, input);
    const { salt, interveners, ...stated } = input;
    const now = await s.chain.now();

    assert.equal(await s.bindings.read("computeBindingId", [s.adopter.address, input]), id);
    assert.deepEqual(s.eventNames(landed), ["BindingCreated", "BindingStateChanged"]);
    assert.deepEqual(await s.record(id), {
      ...stated,
      adopter: s.adopter.address,
      depth: 0,
      createdAt: now,
      stateChangedAt: now,
      state: BindingState.Active,
      restrictions: 0,
      responseRef: zeroHash,
      suspendedBy: zeroAddress,
    });
    const rights = [s.adopter, s.guardian, s.stranger].map(({ address }) => s.bindings.read("rightsOf", [id, address]));
    assert.deepEqual(await Promise.all(rights), [7, 3, 0]);
  });

  it("gives back any terms exactly as they were adopted, under the id that the client derives", async () => {
    const word = fc.bigInt(0n, maxUint256).map((value) => numberToHex(value, { size: 32 }));
    const terms = fc.record({
      subjectKey: word,
      scopeKey: word,
      paramsHash: word,
      authorityRef: word,
      paramsLocator: fc.string({ unit: "grapheme" }),
      enforcement: fc.nat(0xffff),
      validFrom: fc.bigInt(0n, 2n ** 63n),
      validUntil: fc.bigInt(2n ** 63n + 1n, 2n ** 64n - 1n),
      interveners: fc.nat(16).map(crowd),
    });
    let adoptions = 0;
    const roundTrips = fc.asyncProperty(terms, async ({ interveners, ...stated }) => {
      const input = s.input({ ...stated, interveners, salt: keccakText(`${adoptions++}`) });
      const id = await s.adopt(input);
      assert.equal(id, bindingIdOf(s.chain.reader.chainId, s.bindings.address, s.adopter.address, input));
      assert.partialDeepStrictEqual(await s.record(id), { ...stated, contentHash: CONTENT, version: 1 });
      assert.deepEqual(await s.bindings.read("intervenersOf", [id]), interveners);
    });
    await fc.assert(roundTrips, { seed: 8468, numRuns: 20 });
  });

  it("knows nothing of an id that was never adopted", async () => {
    await assertReverts(s.record(OTHER), "UnknownBinding");
    await assertReverts(s.bindings.read("intervenersOf", [OTHER]), "UnknownBinding");
    assert.equal(await s.bindings.read("rightsOf", [OTHER, zeroAddress]), 0);
  });

  it("refuses an id that exists, even a Terminated one (8468-R13)", async () => {
    const id = await s.adopt({ salt: OTHER });
    await assertReverts(s.adopt({ salt: OTHER }), "BindingExists");
    await s.terminate(s.adopter, id);
    await assertReverts(s.adopt({ salt: OTHER }), "BindingExists");
  });

  it("refuses an end that is not after both now and the start (8468-R14)", async () => {
    const next = (await s.chain.now()) + 10n;
    await s.chain.nextAt(next);
    await assertReverts(s.adopt({ validUntil: next }), "InvalidValidity");
    await assertReverts(s.adopt({ validFrom: next + 99n, validUntil: next + 99n }), "InvalidValidity");
  });

  it("keeps a start in the past as it was given (8468-R15)", async () => {
    const id = await s.adopt({ validFrom: 5n });
    assert.equal((await s.record(id)).validFrom, 5n);
    assert.deepEqual(await s.judge(id), ["None", 0]);
  });

  it("refuses a pin that its specification registry does not bear out (8468-R16, 8468-R17, 8468-R18)", async () => {
    await assertReverts(s.adopt({ specRegistry: s.stranger.address }), "SpecRegistryNotSupported");
    await assertReverts(s.adopt({ specRegistry: s.bindings.address }), "SpecRegistryNotSupported");
    await assertReverts(s.adopt({ specId: OTHER }), "UnknownVersion");
    await assertReverts(s.adopt({ version: 2 }), "UnknownVersion");
    await assertReverts(s.adopt({ contentHash: OTHER }), "ContentHashMismatch");
  });

  it("takes sixteen interveners and no more (8468-R19)", async () => {
    await s.adopt({ interveners: crowd(16) });
    await assertReverts(s.adopt({ interveners: crowd(17) }), "TooManyInterveners");
  });

  it("refuses an intervener that is zero, the adopter, repeated or without valid rights (8468-R20)", async () => {
    const { named, guardian } = s;
    await assertReverts(s.adopt({ interveners: [{ account: zeroAddress, rights: 1 }] }), "ZeroIntervener");
    await assertReverts(s.adopt({ interveners: [named(s.adopter, 1)] }), "DuplicateIntervener");
    await assertReverts(s.adopt({ interveners: [named(guardian, 1), named(guardian, 2)] }), "DuplicateIntervener");
    await assertReverts(s.adopt({ interveners: [named(guardian, 0)] }), "InvalidRights");
    await assertReverts(s.adopt({ interveners: [named(guardian, 8)] }), "InvalidRights");
  });

  it("derives only from an Active parent (8468-R22)", async () => {
    await assertReverts(s.adopt({ parentBindingId: OTHER }), "ParentNotActive");
    const parentBindingId = await s.adopt();
    await s.suspend(s.adopter, parentBindingId, 1);
    await assertReverts(s.adopt({ parentBindingId }), "ParentNotActive");
  });

  it("derives under the parent's pin, for any adopter, subject and scope (8468-R23)", async () => {
    const parentBindingId = await s.adopt();
    await s.publisher.do(s.specifications.call("publishVersion", [s.specId, CONTENT, "", []]));

    await assertReverts(s.adopt({ parentBindingId, version: 2 }), "ParentMismatch");
    const child = await s.adopt({ parentBindingId, subjectKey: OTHER, scopeKey: OTHER }, s.stranger);
    assert.equal((await s.record(child)).parentBindingId, parentBindingId);
  });

  it("ends a child no later than its parent (8468-R24)", async () => {
    const validUntil = (await s.chain.now()) + 1000n;
    const parentBindingId = await s.adopt({ validUntil });

    await assertReverts(s.adopt({ parentBindingId }), "ParentWindowExceeded");
    await assertReverts(s.adopt({ parentBindingId, validUntil: validUntil + 1n }), "ParentWindowExceeded");
    await s.adopt({ parentBindingId, validUntil });
  });

  it("derives to a depth of eight (8468-R25)", async () => {
    let parentBindingId = zeroHash;
    for (let depth = 0; depth <= 8; depth++) {
      parentBindingId = await s.adopt({ parentBindingId });
      assert.equal((await s.record(parentBindingId)).depth, depth);
    }
    await assertReverts(s.adopt({ parentBindingId }), "DepthExceeded");
  });

  it("lists each adopter's own bindings, which may coexist, in pages (8468-R27, 8468-R28)", async () => {
    const ids = [await s.adopt(), await s.adopt(), await s.adopt()];
    await s.adopt({}, s.stranger);

    for (const [by, key] of Object.entries({ Subject: SUBJECT, Scope: SCOPE })) {
      const page = (offset, limit) => s.bindings.read(`bindingsBy${by}`, [key, s.adopter.address, offset, limit]);
      assert.equal(await s.bindings.read(`countBy${by}`, [key, s.adopter.address]), 3n);
      assert.deepEqual(await page(0n, 0n), ids);
      assert.deepEqual(await page(1n, 1n), [ids[1]]);
      assert.deepEqual(await page(1n, maxUint256), ids.slice(1));
      assert.deepEqual(await page(4n, 0n), []);
    }
    for (const id of ids) assert.deepEqual(await s.judge(id), ["None", 0]);
  });

  it("lets the adopter move the parameters of a binding that is not Terminated (8468-R29)", async () => {
    const id = await s.adopt();
    const before = await s.record(id);
    const move = (by) => by.do(s.bindings.call("setParamsLocator", [id, "moved"]));

    await assertReverts(move(s.guardian), "NotAdopter");
    assert.deepEqual(s.eventNames(await move(s.adopter)), ["BindingParamsLocatorUpdated"]);
    assert.deepEqual(await s.record(id), { ...before, paramsLocator: "moved" });
    await s.terminate(s.adopter, id);
    await assertReverts(move(s.adopter), "InvalidState");
  });
});
