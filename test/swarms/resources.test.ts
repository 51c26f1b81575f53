import assert from "node:assert/strict";
import { pad, zeroAddress, zeroHash } from "viem";
import { resourceIdOf, termId } from "../../core/standards/swarms/identifiers.ts";
import { assertReverts } from "../support/chain.ts";
import { active, assertHas, CHARTER, form, HAND, hive, inHive, OTHER } from "./support.ts";

const DATASET = termId("sai.resource.dataset");

const resource = (fields) => ({
  kind: DATASET,
  chainId: 5n,
  target: hive.cat.address,
  id: 1n,
  digest: pad("0x01"),
  digestKind: pad("0x02"),
  uri: "ipfs://données",
  roleId: HAND,
  provider: hive.dan.address,
  ...fields,
});

inHive("a swarm's resources", () => {
  it("needs a kind, a digest, and no role or a declared one (8447-R112)", async () => {
    const swarm = await form();
    await swarm.refuses("ZeroKind", hive.boss, "attach", resource({ kind: zeroHash }));
    await swarm.refuses("ZeroDigest", hive.boss, "attach", resource({ digest: zeroHash }));
    await swarm.refuses("UnknownRole", hive.boss, "attach", resource({ roleId: OTHER }));
  });

  it("keeps each attachment whole, under an id of its own (8447-R114)", async () => {
    const { boss } = hive;
    const swarm = await active();
    for (const [index, input] of [resource(), resource({ kind: OTHER, roleId: zeroHash, uri: "" })].entries()) {
      const attached = await swarm.do(boss, "attach", input);
      const resourceId = resourceIdOf(swarm.id, BigInt(index));
      assert.deepEqual(attached.event("ResourceAttached"), {
        ...input,
        swarmId: swarm.id,
        resourceId,
        by: boss.address,
      });
      assert.deepEqual(await swarm.read("getResource", resourceId), {
        ...input,
        attachedBy: boss.address,
        attachedAt: await attached.at(),
        detached: false,
      });
      assert.equal(await swarm.read("resourceAt", BigInt(index)), resourceId);
    }
    await assertReverts(swarm.read("resourceAt", 2n), "SAI_UnknownResource");
    assertHas(await swarm.read("getResource", OTHER), { kind: zeroHash, uri: "" });
  });

  it("detaches a resource once, and keeps its record (8447-R115)", async () => {
    const { boss } = hive;
    const swarm = await active();
    const { resourceId } = (await swarm.do(boss, "attach", resource())).event("ResourceAttached");
    await swarm.refuses("UnknownResource", boss, "detach", CHARTER);
    assert.deepEqual((await swarm.do(boss, "detach", resourceId)).names, ["ResourceDetached", "Changed"]);
    await swarm.refuses("Detached", boss, "detach", resourceId);
    assertHas(await swarm.read("getResource", resourceId), { ...resource(), detached: true });
    assert.equal(await swarm.read("resourceCount"), 1n);
  });

  it("checks an anchor through the adapter that was bound to its kind at deployment (8447-R113, 8447-R116)", async () => {
    const { chain, world, boss } = hive;
    const adapter = (await chain.deployMock("OneDatasetAdapter")).address;
    const libraries = ["Lifecycle", "Membership", "Resource"].map((name) => world.addresses[`8447/${name}Lib`]);
    await assertReverts(
      chain.deploy("SwarmRegistry", [...libraries, [adapter, adapter]]),
      "SwarmRegistryDuplicateAdapter",
      [DATASET],
    );
    const registry = await chain.deploy("SwarmRegistry", [...libraries, [adapter]]);
    assert.equal(await registry.read("resourceAdapterOf", [DATASET]), adapter);

    const swarm = await form({ registry });
    await swarm.refuses("AnchorMissing", boss, "attach", resource({ id: 2n }));
    await swarm.refuses("DigestMismatch", boss, "attach", resource({ digest: OTHER }));
    await swarm.refuses("DigestMismatch", boss, "attach", resource({ digestKind: OTHER }));
    await swarm.do(boss, "attach", resource());
    await swarm.do(boss, "attach", resource({ chainId: 0n, target: zeroAddress, digest: OTHER }));
    assert.equal(await swarm.read("resourceCount"), 2n);
  });
});
