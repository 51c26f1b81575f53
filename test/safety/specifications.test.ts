import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { saltOf } from "../../core/standards/safety/binding.ts";
import { specIdOf } from "../../core/standards/safety/identifiers.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { CONTENT, OTHER, REASON, startRegistries } from "./registries.ts";

describe("ERC-8468 specification registry", () => {
  let s;
  before(async () => {
    s = await startRegistries();
  });
  rewindAfterEach(() => s.chain);

  const write = (name, args, by = s.publisher) => by.do(s.specifications.call(name, args));
  const version = (number, specId = s.specId) => s.specifications.read("versionOf", [specId, number]);
  const publishersWrites = (specId = s.specId) => [
    ["publishVersion", [specId, OTHER, "", []]],
    ["setLocator", [specId, 1, "moved"]],
    ["deprecateVersion", [specId, 1, REASON]],
    ["setPublisher", [specId, s.stranger.address]],
  ];

  it("declares ERC-165 and its own interface alone, as does the binding registry (8468-R1)", async () => {
    const supported = (registry) =>
      Promise.all(
        ["0x01ffc9a7", "0x9bddde77", "0xcff7f826", "0xffffffff"].map((id) => registry.read("supportsInterface", [id])),
      );
    assert.deepEqual(await supported(s.specifications), [true, true, false, false]);
    assert.deepEqual(await supported(s.bindings), [true, false, true, false]);
  });

  it("makes the sender the publisher of version 1, under the derived id (8468-R2, 8468-R3)", async () => {
    assert.equal(s.specId, specIdOf(s.chain.reader.chainId, s.specifications.address, s.publisher.address, saltOf(1n)));
    assert.equal(await s.specifications.read("computeSpecId", [s.publisher.address, saltOf(1n)]), s.specId);
    assert.deepEqual(s.eventNames(s.registered), ["SpecificationRegistered", "SpecificationVersionPublished"]);
    assert.equal(await s.specifications.read("publisherOf", [s.specId]), s.publisher.address);
    assert.deepEqual(await version(1), {
      contentHash: CONTENT,
      locator: "ipfs://spec",
      publishedAt: (await s.chain.reader.at(s.registered.blockNumber).block()).timestamp,
      deprecated: false,
      requiredProfiles: [OTHER],
    });
  });

  it("refuses an id that exists, also once it is frozen (8468-R4)", async () => {
    const again = () => write("registerSpecification", [saltOf(1n), OTHER, "", []]);
    await assertReverts(again(), "SpecificationExists");
    await write("setPublisher", [s.specId, zeroAddress]);
    await assertReverts(again(), "SpecificationExists");
  });

  it("refuses a zero content hash (8468-R5)", async () => {
    await assertReverts(write("registerSpecification", [saltOf(2n), zeroHash, "", []]), "ZeroContentHash");
    await assertReverts(write("publishVersion", [s.specId, zeroHash, "", []]), "ZeroContentHash");
  });

  it("counts versions up and leaves the earlier ones as they were (8468-R6)", async () => {
    const first = await version(1);
    const landed = await write("publishVersion", [s.specId, OTHER, "two", [CONTENT, REASON]]);

    assert.equal(s.specifications.event("SpecificationVersionPublished", landed).version, 2);
    assert.equal(await s.specifications.read("latestVersion", [s.specId]), 2);
    assert.deepEqual((await version(2)).requiredProfiles, [CONTENT, REASON]);
    assert.deepEqual(await version(1), first);
  });

  it("takes writes from the present publisher only (8468-R7)", async () => {
    const landed = await write("setPublisher", [s.specId, s.second.address]);
    assert.deepEqual(s.specifications.event("PublisherChanged", landed), {
      specId: s.specId,
      previousPublisher: s.publisher.address,
      newPublisher: s.second.address,
    });

    for (const [name, args] of publishersWrites()) await assertReverts(write(name, args), "NotPublisher");
    for (const [name, args] of publishersWrites(OTHER)) await assertReverts(write(name, args), "UnknownSpecification");
    for (const [name, args] of publishersWrites()) await write(name, args, s.second);
  });

  it("is frozen for good by a zero publisher, and can still be adopted (8468-R8)", async () => {
    await write("setPublisher", [s.specId, zeroAddress]);

    for (const [name, args] of publishersWrites()) await assertReverts(write(name, args), "SpecificationFrozen");
    assert.equal(await s.specifications.read("publisherOf", [s.specId]), zeroAddress);
    assert.deepEqual(await s.judge(await s.adopt()), ["None", 0]);
  });

  it("changes the locator alone, and the deprecation flag alone (8468-R9)", async () => {
    const before = await version(1);
    assert.deepEqual(s.eventNames(await write("setLocator", [s.specId, 1, "moved"])), ["LocatorUpdated"]);
    assert.deepEqual(await version(1), { ...before, locator: "moved" });
    assert.deepEqual(s.eventNames(await write("deprecateVersion", [s.specId, 1, REASON])), ["VersionDeprecated"]);
    assert.deepEqual(await version(1), { ...before, locator: "moved", deprecated: true });
  });

  it("refuses to read an unknown specification or version (8468-R10)", async () => {
    await assertReverts(version(1, OTHER), "UnknownSpecification");
    await assertReverts(s.specifications.read("publisherOf", [OTHER]), "UnknownSpecification");
    await assertReverts(s.specifications.read("latestVersion", [OTHER]), "UnknownSpecification");
    await assertReverts(version(0), "UnknownVersion");
    await assertReverts(version(2), "UnknownVersion");
    await assertReverts(write("setLocator", [s.specId, 2, ""]), "UnknownVersion");
    assert.equal(await s.specifications.read("specificationExists", [OTHER]), false);
  });

  it("alters no binding by anything that the publisher does (8468-R11, 8468-R21)", async () => {
    const id = await s.adopt();
    const before = await s.record(id);
    for (const [name, args] of publishersWrites()) await write(name, args);

    assert.deepEqual(await s.record(id), before);
    assert.deepEqual(await s.judge(id), ["None", 0]);
  });
});
