import assert from "node:assert/strict";
import { parseEventLogs, zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { AckKind } from "../../core/standards/units/units.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { HASH, startUnits } from "./support.ts";

describe("ERC-8454 unit registry", () => {
  const ELEMENT = keccakText("an element");
  const NEXT_HASH = keccakText("the next definition");
  let chain, registry, assertions, alice, bob;

  const register = (contains = [], { controller = alice.address, hash = HASH, uri = "ipfs://first" } = {}) =>
    bob.do(registry.call("registerUnit", [controller, hash, uri, contains]));
  const publish = (by, contains = [], hash = NEXT_HASH) =>
    by.do(registry.call("publishVersion", [1n, hash, "ipfs://next", contains]));

  before(async () => {
    let units;
    ({ chain, units } = await startUnits());
    ({ registry, assertions } = units);
    [, alice, bob] = chain.wallets;
    await register();
  });
  rewindAfterEach(() => chain);

  it("declares ERC-165 and each registry's own interface, and no other (8454-R1)", async () => {
    const declared = (contract) =>
      Promise.all(
        ["0x01ffc9a7", "0x7128ef29", "0x46ae6e24", "0xffffffff"].map((id) => contract.read("supportsInterface", [id])),
      );
    assert.deepEqual(await declared(registry), [true, true, false, false]);
    assert.deepEqual(await declared(assertions), [true, false, true, false]);
  });

  it("counts ids from 1, and makes version 1 for a controller who need not be the sender (8454-R2, 8454-R3)", async () => {
    const landed = await register();

    const version = { unitId: 2n, boundaryHash: HASH, descriptorURI: "ipfs://first" };
    assert.deepEqual(
      parseEventLogs({ abi: registry.abi, logs: landed.logs }).map(({ eventName, args }) => [eventName, args]),
      [
        ["UnitRegistered", { ...version, controller: alice.address }],
        ["VersionPublished", { ...version, version: 1, containsCount: 0n }],
      ],
    );
    assert.equal(await registry.read("unitCount"), 2n);
    assert.equal(await registry.read("controllerOf", [2n]), alice.address);
    assert.equal(await registry.read("isFrozen", [2n]), false);
    assert.deepEqual(await registry.read("versionOf", [2n, 1]), [HASH, "ipfs://first", await chain.now(), 0n]);
  });

  it("adds versions one by one and never changes an earlier one (8454-R4)", async () => {
    const first = await registry.read("versionOf", [1n, 1]);
    await publish(alice);

    assert.equal(await registry.read("latestVersion", [1n]), 2);
    assert.deepEqual(await registry.read("versionOf", [1n, 2]), [NEXT_HASH, "ipfs://next", await chain.now(), 0n]);
    assert.deepEqual(await registry.read("versionOf", [1n, 1]), first);
  });

  it("refuses a zero hash (8454-R5)", async () => {
    await assertReverts(register([], { hash: zeroHash }), "AUF_ZeroHash");
    await assertReverts(publish(alice, [], zeroHash), "AUF_ZeroHash");
  });

  it("contains only units and versions that exist (8454-R6)", async () => {
    const aliasOfOne = 2n ** 64n + 1n;
    await assertReverts(register([{ unitId: aliasOfOne, version: 1 }]), "AUF_UnitNotFound", [aliasOfOne]);
    await assertReverts(register([{ unitId: 1n, version: 2 }]), "AUF_VersionNotFound", [1n, 2]);
    await assertReverts(register([{ unitId: 1n, version: 0 }]), "AUF_VersionNotFound", [1n, 0]);
  });

  it("refuses a unit that contains itself, even by the id that it is about to get (8454-R7)", async () => {
    await assertReverts(publish(alice, [{ unitId: 1n, version: 1 }]), "AUF_SelfContainment", [1n]);
    await assertReverts(register([{ unitId: 2n, version: 1 }]), "AUF_SelfContainment", [2n]);
  });

  it("keeps the contained list in order and pinned, apart from the URI (8454-R8)", async () => {
    await register();
    await publish(alice);
    const contains = [
      { unitId: 2n, version: 1 },
      { unitId: 1n, version: 2 },
      { unitId: 1n, version: 1 },
    ];
    await register(contains, { uri: "ipfs://whole" });
    await publish(alice);

    const stored = await Promise.all([0n, 1n, 2n].map((index) => registry.read("containedAt", [3n, 1, index])));
    assert.deepEqual(stored, contains);
    const [, uri, , count] = await registry.read("versionOf", [3n, 1]);
    assert.deepEqual([uri, count], ["ipfs://whole", 3n]);
    await assertReverts(registry.read("containedAt", [3n, 1, 3n]), "Panic", [0x32n]);
  });

  it("takes a thousand contained units, and an empty URI", async () => {
    await register(Array(1000).fill({ unitId: 1n, version: 1 }), { uri: "" });
    assert.deepEqual(await registry.read("containedAt", [2n, 1, 999n]), { unitId: 1n, version: 1 });
    assert.equal((await registry.read("versionOf", [2n, 1]))[1], "");
  });

  it("lets only the present controller publish or hand over (8454-R9)", async () => {
    await assertReverts(publish(bob), "AUF_NotController", [1n, bob.address]);
    await assertReverts(bob.do(registry.call("setController", [1n, bob.address])), "AUF_NotController");

    const landed = await alice.do(registry.call("setController", [1n, bob.address]));
    assert.deepEqual(registry.event("ControllerChanged", landed), {
      unitId: 1n,
      previousController: alice.address,
      newController: bob.address,
    });
    await assertReverts(publish(alice), "AUF_NotController", [1n, alice.address]);
    await publish(bob);
  });

  it("freezes a unit for everyone once its controller is zero (8454-R10)", async () => {
    await alice.do(registry.call("setController", [1n, zeroAddress]));
    await register([], { controller: zeroAddress });

    assert.deepEqual([await registry.read("isFrozen", [1n]), await registry.read("isFrozen", [2n])], [true, true]);
    await assertReverts(publish(alice), "AUF_Frozen", [1n]);
    await assertReverts(alice.do(registry.call("setController", [1n, alice.address])), "AUF_Frozen", [1n]);
  });

  it("refuses to read a unit or a version that is not there", async () => {
    for (const view of ["controllerOf", "isFrozen", "latestVersion"]) {
      await assertReverts(registry.read(view, [2n]), "AUF_UnitNotFound", [2n]);
    }
    await assertReverts(registry.read("versionOf", [1n, 2]), "AUF_VersionNotFound", [1n, 2]);
  });

  it("stamps anyone's acknowledgment of anything, under its own kind and account (8454-R11, 8454-R14)", async () => {
    const subject = [1n, 1, ELEMENT, AckKind.participation];
    await bob.do(registry.call("acknowledge", subject));
    const landed = await bob.do(registry.call("acknowledge", subject));

    assert.equal(registry.event("Acknowledged", landed).account, bob.address);
    assert.equal(await registry.read("acknowledgedAt", [...subject, bob.address]), await chain.now());
    assert.equal(await registry.read("acknowledgedAt", [...subject, alice.address]), 0n);
    assert.equal(await registry.read("acknowledgedAt", [1n, 1, ELEMENT, AckKind["resource-use"], bob.address]), 0n);
  });

  it("refuses an acknowledgment of a missing unit or version, or of no kind (8454-R12)", async () => {
    const acknowledge = (unitId, version, kind) =>
      bob.do(registry.call("acknowledge", [unitId, version, ELEMENT, kind]));
    await assertReverts(acknowledge(2n, 1, AckKind.participation), "AUF_UnitNotFound", [2n]);
    await assertReverts(acknowledge(1n, 2, AckKind.participation), "AUF_VersionNotFound", [1n, 2]);
    await assertReverts(acknowledge(1n, 1, AckKind.none), "AUF_InvalidAckKind");
  });

  it("withdraws the sender's own acknowledgment, once (8454-R13)", async () => {
    const subject = [1n, 1, ELEMENT, AckKind["fund-operation"]];
    const withdraw = registry.call("withdrawAcknowledgment", subject);
    await bob.do(registry.call("acknowledge", subject));
    await assertReverts(alice.do(withdraw), "AUF_NoAcknowledgment");

    assert.equal(registry.event("AcknowledgmentWithdrawn", await bob.do(withdraw)).elementId, ELEMENT);
    assert.equal(await registry.read("acknowledgedAt", [...subject, bob.address]), 0n);
    await assertReverts(bob.do(withdraw), "AUF_NoAcknowledgment");
  });
});
