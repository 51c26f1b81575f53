import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { KINDS, kindId, recordIdOf } from "../../core/standards/discovery/anchors.ts";
import { RecordStatus } from "../../core/standards/discovery/records.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { discoveryWorld, PACKAGE_HASH } from "./support.ts";

const { None, Active, Suspended, Retired } = RecordStatus;
const HASH = keccakText("a descriptor");

describe("ERC-8444 registry", () => {
  let world, registry, alice, bob, skill, recordId;

  const register = (
    by,
    { kind = "skill", target, id, hash = HASH, uri = "ipfs://first", urn = "urn:air:a.example:skills:x" },
  ) => by.do(registry.call("register", [kindId(kind), target, id, hash, uri, urn]));
  const update = (by, hash = HASH, id = recordId) =>
    by.do(registry.call("updateDescriptor", [id, hash, "ipfs://next", ""]));
  const setStatus = (by, status, id = recordId) => by.do(registry.call("setStatus", [id, status]));
  const sellToBob = () => alice.do(world.skills.call("transferFrom", [alice.address, bob.address, skill.id]));

  before(async () => {
    world = await discoveryWorld();
    ({ alice, bob } = world);
    ({ registry } = world.discovery);
  });
  rewindAfterEach(() => world.chain);
  beforeEach(async () => {
    skill = await world.mintSkill();
    recordId = recordIdOf(world.chain.reader.chainId, skill);
  });

  it("declares ERC-165 and its own interface, and no other (8444-R1)", async () => {
    const declared = ["0x01ffc9a7", "0x881908a5", "0xffffffff"].map((id) => registry.read("supportsInterface", [id]));
    assert.deepEqual(await Promise.all(declared), [true, true, false]);
  });

  describe("registering", () => {
    it("makes an active record under the derived id, with the sender as attestor (8444-R3, 8444-R9)", async () => {
      const landed = await register(alice, skill);

      const fields = {
        ...skill,
        kind: kindId("skill"),
        descriptorHash: HASH,
        descriptorURI: "ipfs://first",
        urn: "urn:air:a.example:skills:x",
        attestor: alice.address,
      };
      assert.deepEqual(registry.event("Registered", landed), { recordId, ...fields });
      assert.deepEqual(await registry.read("recordOf", [recordId]), {
        ...fields,
        status: Active,
        updatedAt: await world.chain.now(),
      });
      assert.equal(await registry.read("recordIdOf", [skill.target, skill.id]), recordId);
    });

    it("gives back any id, URI and URN as they were sent, empty ones included (8444-R10)", async () => {
      const text = fc.string({ unit: "grapheme", maxLength: 40 });
      const ids = fc.uniqueArray(fc.bigInt(1n, 2n ** 256n - 1n), { minLength: 12, maxLength: 12 });
      const texts = [["", ""], ...(await fc.sample(fc.tuple(text, text), { seed: 8444, numRuns: 11 }))];

      for (const [index, id] of (await fc.sample(ids, { seed: 8444, numRuns: 1 }))[0].entries()) {
        const [uri, urn] = texts[index];
        const landed = await register(alice, { kind: "registry", target: alice.address, id, uri, urn });
        const record = await registry.read("recordOf", [registry.event("Registered", landed).recordId]);
        assert.deepEqual([record.target, record.id, record.descriptorURI, record.urn], [alice.address, id, uri, urn]);
      }
    });

    it("refuses a kind that has no adapter (8444-R4)", async () => {
      await assertReverts(register(alice, { ...skill, kind: "market" }), "UnknownKind", [kindId("market")]);
    });

    it("refuses a zero hash, also in an update (8444-R5)", async () => {
      await assertReverts(register(alice, { ...skill, hash: zeroHash }), "EmptyDescriptor");
      await register(alice, skill);
      await assertReverts(update(alice, zeroHash), "EmptyDescriptor");
    });

    it("refuses an anchor that does not exist, or is of another kind (8444-R6)", async () => {
      await assertReverts(register(alice, { ...skill, id: 99n }), "AnchorMissing");
      await assertReverts(register(alice, { ...skill, kind: "task" }), "AnchorMissing");
    });

    it("refuses anyone but the controller, even an approved operator (8444-R7)", async () => {
      await alice.do(world.skills.call("setApprovalForAll", [bob.address, true]));
      await assertReverts(register(bob, skill), "NotController");
    });

    it("gives an anchor one record, also after retirement (8444-R8)", async () => {
      await register(alice, skill);
      await assertReverts(register(alice, skill), "AlreadyRegistered", [recordId]);
      await setStatus(alice, Retired);
      await assertReverts(register(alice, skill), "AlreadyRegistered", [recordId]);
    });

    it("refuses a URI too long to keep, and says by how much", async () => {
      const attempt = register(alice, { ...skill, uri: "x".repeat(24_448), urn: "" });
      await assertReverts(attempt, "CodeStoreTooLong", [24_576n, 24_575n]);
    });
  });

  describe("a record", () => {
    beforeEach(() => register(alice, skill));

    it("cannot be written where it is unknown (8444-R11)", async () => {
      await assertReverts(update(alice, HASH, zeroHash), "UnknownRecord", [zeroHash]);
      await assertReverts(setStatus(alice, Suspended, zeroHash), "UnknownRecord", [zeroHash]);
    });

    it("answers to whoever holds the token now, with no call to the registry (8444-R12, 8444-R13)", async () => {
      await assertReverts(update(bob), "NotController");
      await assertReverts(setStatus(bob, Suspended), "NotController");

      await sellToBob();
      assert.equal(await registry.read("controllerOf", [recordId]), bob.address);
      await assertReverts(update(alice), "NotController");
      await setStatus(bob, Suspended);
    });

    it("changes its attestor by an update alone (8444-R14)", async () => {
      await sellToBob();
      await setStatus(bob, Suspended);
      const before = await registry.read("recordOf", [recordId]);
      assert.equal(before.attestor, alice.address);

      const committed = { descriptorHash: keccakText("another"), descriptorURI: "ipfs://next", urn: "" };
      const landed = await update(bob, committed.descriptorHash);
      assert.deepEqual(registry.event("DescriptorUpdated", landed), { recordId, ...committed });
      assert.deepEqual(await registry.read("recordOf", [recordId]), {
        ...before,
        ...committed,
        attestor: bob.address,
        updatedAt: await world.chain.now(),
      });
    });

    it("moves between active and suspended, and never to None or to where it is (8444-R15)", async () => {
      await assertReverts(setStatus(alice, Active), "InvalidTransition", [Active, Active]);
      await assertReverts(setStatus(alice, None), "InvalidTransition", [Active, None]);

      assert.deepEqual(registry.event("StatusChanged", await setStatus(alice, Suspended)), {
        recordId,
        status: Suspended,
      });
      await assertReverts(setStatus(alice, Suspended), "InvalidTransition", [Suspended, Suspended]);
      await setStatus(alice, Active);

      const { status, updatedAt } = await registry.read("recordOf", [recordId]);
      assert.deepEqual([status, updatedAt], [Active, await world.chain.now()]);
    });

    it("stays retired, even for a later owner (8444-R11, 8444-R16)", async () => {
      await setStatus(alice, Retired);
      await sellToBob();
      await assertReverts(setStatus(bob, Active), "RecordRetired", [recordId]);
      await assertReverts(update(bob), "RecordRetired", [recordId]);
    });

    it("reports its adapter's live answers, and none for an unknown id (8444-R17)", async () => {
      assert.equal(await registry.read("backed", [recordId]), true);
      assert.equal(await registry.read("anchorHintOf", [recordId]), PACKAGE_HASH);

      for (const view of ["controllerOf", "backed", "anchorHintOf"]) {
        await assertReverts(registry.read(view, [zeroHash]), "UnknownRecord", [zeroHash]);
      }
      assert.equal((await registry.read("recordOf", [zeroHash])).status, None);
    });
  });

  describe("kinds", () => {
    let owner, unsealed, adapter;
    const registerKind = (by, kind, address) =>
      by.do(unsealed.call("registerKind", [kindId(kind), address, "ipfs://kind"]));

    beforeEach(async () => {
      [owner] = world.chain.wallets;
      unsealed = await world.chain.deploy("ARDOnchainRegistry");
      adapter = await registry.read("kindAdapter", [kindId("skill")]);
    });

    it("are the four in a world, whose table is then sealed (8444-R2, 8444-R38)", async () => {
      const registered = await registry.scan("KindRegistered");
      assert.deepEqual(
        registered.map(({ args }) => args.kind),
        KINDS.map(kindId),
      );
      assert.equal(await registry.read("owner"), zeroAddress);
    });

    it("are the owner's business (8444-R28)", async () => {
      await assertReverts(registerKind(alice, "skill", adapter), "NotOwner");
      await assertReverts(alice.do(unsealed.call("transferOwnership", [alice.address])), "NotOwner");
    });

    it("get their adapter once (8444-R29)", async () => {
      const landed = await registerKind(owner, "skill", adapter);
      assert.deepEqual(unsealed.event("KindRegistered", landed), {
        kind: kindId("skill"),
        adapter,
        uri: "ipfs://kind",
      });
      await assertReverts(registerKind(owner, "skill", adapter), "KindExists", [kindId("skill")]);
    });

    it("refuse no adapter, and another kind's (8444-R30)", async () => {
      await assertReverts(registerKind(owner, "task", zeroAddress), "ZeroAddress");
      await assertReverts(registerKind(owner, "task", adapter), "AdapterKindMismatch", [
        kindId("task"),
        kindId("skill"),
      ]);
    });

    it("are sealed by a transfer to zero, and every transfer is logged (8444-R31)", async () => {
      await owner.do(unsealed.call("transferOwnership", [zeroAddress]));

      await assertReverts(registerKind(owner, "skill", adapter), "NotOwner");
      assert.deepEqual(
        (await unsealed.scan("OwnershipTransferred")).map(({ args }) => args),
        [
          { previousOwner: zeroAddress, newOwner: owner.address },
          { previousOwner: owner.address, newOwner: zeroAddress },
        ],
      );
    });
  });
});
