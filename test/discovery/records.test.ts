import assert from "node:assert/strict";
import { zeroHash } from "viem";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { jcs, sha256Text } from "../../core/formats/json.ts";
import { kindId, recordIdOf } from "../../core/standards/discovery/anchors.ts";
import {
  agentDescriptor,
  descriptorHash,
  skillDescriptor,
  taskDescriptor,
} from "../../core/standards/discovery/descriptors.ts";
import {
  commitDescriptor,
  findTasks,
  RecordStatus,
  readRecord,
  registerRecord,
} from "../../core/standards/discovery/records.ts";
import { ARD_CONTEXT, isListed, servedEntry } from "../../core/standards/discovery/served-entry.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { discoveryWorld, PACKAGE_HASH, REWARD, TASK_HASH } from "./support.ts";

describe("reading ERC-8444 records", () => {
  const probe = skillDescriptor({ name: "probe", version: "1.0.0", summary: "Probes.", packageHash: PACKAGE_HASH });
  let world, discovery, chainId, alice, bob;

  const idOf = (anchor) => recordIdOf(chainId, anchor);
  const read = (anchor) => readRecord(discovery, idOf(anchor));
  const setStatus = (anchor, status) =>
    alice.do(discovery.registry.call("setStatus", [idOf(anchor), RecordStatus[status]]));
  const sellToBob = (token, { id }) => alice.do(token.call("transferFrom", [alice.address, bob.address, id]));
  async function recorded(minting, descriptor) {
    const anchor = await minting;
    await alice.do(registerRecord(discovery, anchor, descriptor));
    return anchor;
  }

  before(async () => {
    world = await discoveryWorld();
    ({ discovery, alice, bob } = world);
    ({ chainId } = world.chain.reader);
  });
  rewindAfterEach(() => world.chain);

  it("finds nothing under an unknown id", async () => {
    assert.equal(await readRecord(discovery, zeroHash), null);
  });

  it("gives level 2 only to an active record that names the package its token holds now (8444-R54)", async () => {
    const skill = await recorded(world.mintSkill(), probe);
    const { level, descriptor, kind } = await read(skill);
    assert.deepEqual({ level, descriptor, kind }, { level: 2, descriptor: probe, kind: "skill" });

    await bob.do(world.skills.call("updateSkill", [skill.id, TASK_HASH, sha256Text("the next package")]));
    assert.equal((await read(skill)).level, 1);
    await setStatus(skill, "Suspended");
    assert.equal((await read(skill)).level, 0);
  });

  it("gives an agent level 2 once it is backed (8444-R54)", async () => {
    const descriptor = agentDescriptor({ chainId, account: alice.address, name: "Alice" });
    const agent = await recorded({ target: alice.address, id: 0n }, descriptor);
    assert.equal((await read(agent)).level, 1);
    await world.bindAgent(alice);
    assert.equal((await read(agent)).level, 2);
  });

  it("leaves a sold record unlisted until the buyer commits its descriptor again (8444-R45, 8444-R46)", async () => {
    const skill = await recorded(world.mintSkill(), probe);
    await sellToBob(world.skills, skill);
    const sold = await read(skill);
    assert.deepEqual([sold.controller, sold.adopted, isListed(sold)], [bob.address, false, false]);

    await bob.do(commitDescriptor(discovery, sold.recordId, sold.descriptor));
    assert.deepEqual(await read(skill), { ...sold, attestor: bob.address, adopted: true });
    assert.equal(isListed(await read(skill)), true);
  });

  it("never lists a retired record (8444-R47)", async () => {
    const skill = await recorded(world.mintSkill(), probe);
    await setStatus(skill, "Retired");
    assert.equal(isListed(await read(skill)), false);
  });

  it("serves no descriptor that is altered, of another kind, malformed or not inline (8444-R41, 8444-R44)", async () => {
    const mislabelled = { ...probe, "value:kind": "agent" };
    const commitments = [
      [probe, inlineUri({ ...probe, description: "Altered." })],
      [mislabelled, inlineUri(mislabelled)],
      [probe, "data:application/json,{"],
      [probe, `data:application/json,${"[".repeat(4000)}${"]".repeat(4000)}`],
      [probe, "ipfs://elsewhere"],
    ];
    for (const [hashed, uri] of commitments) {
      const skill = await world.mintSkill();
      await alice.do(
        discovery.registry.call("register", [kindId("skill"), skill.target, skill.id, descriptorHash(hashed), uri, ""]),
      );

      const record = await read(skill);
      assert.deepEqual([record.descriptor, record.level, isListed(record)], [null, 0, false]);
      assert.equal(servedEntry(discovery, record, { gateway: "g.example", binding: "none", canonical: false }), null);
    }
  });

  it("serves the content under the gateway's alias, with resolved members of its own (8444-R51, 8444-R52, 8444-R53, 8444-R55)", async () => {
    const boastful = { ...probe, "value:binding": "verified", "value:canonical": true };
    const record = await read(await recorded(world.mintSkill(), boastful));
    const token = world.skills.address.toLowerCase();

    const entry = servedEntry(discovery, record, { gateway: "g.example", binding: "claimed", canonical: false });
    assert.deepEqual(entry, {
      ...probe,
      "@context": ARD_CONTEXT,
      identifier: `urn:air:g.example:onchain:eip155-${chainId}-erc721-${token}-${record.id}`,
      trustManifest: { identity: "g.example" },
      "value:anchor": `eip155:${chainId}/erc721:${token}/${record.id}`,
      "value:registry": `eip155:${chainId}:${discovery.registry.address.toLowerCase()}`,
      "value:descriptorHash": `sha256:${descriptorHash(probe).slice(2)}`,
      "value:status": "Active",
      "value:level": 2,
      "value:adopted": true,
      "value:binding": "claimed",
      "value:claimedUrn": "urn:air:foga.local:skills:probe",
      "value:stale": ["urn:air:foga.local:skills:probe"],
    });
    assert.equal(descriptorHash(entry), record.descriptorHash);

    const canonical = servedEntry(discovery, record, { gateway: "g.example", binding: "verified", canonical: true });
    assert.deepEqual([canonical.identifier, canonical.trustManifest], [probe.identifier, { identity: "foga.local" }]);
    assert.doesNotMatch(jcs(canonical), /value:stale|value:claimedUrn/);
  });

  it("finds the tenders on offer: of the given token, funded, active and adopted", async () => {
    const acceptance = { mode: "judge", authority: bob.address };
    const task = taskDescriptor({
      chainId,
      name: "Report",
      taskHash: TASK_HASH,
      reward: REWARD,
      completions: 1n,
      acceptance,
    });
    const offered = await recorded(world.mintTask(), task);
    await recorded(world.mintTask({ funded: false }), task);
    await setStatus(await recorded(world.mintTask(), task), "Suspended");
    await sellToBob(world.tasks, await recorded(world.mintTask(), task));
    await recorded(world.mintSkill(), probe);

    const found = await findTasks(discovery, { token: world.tasks.address });
    assert.deepEqual(
      found.map(({ id, level }) => ({ id, level })),
      [{ id: offered.id, level: 2 }],
    );
    assert.deepEqual(await findTasks(discovery, { token: world.skills.address }), []);
  });
});
