import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { IARDKindAdapterAbi } from "../../core/generated/abis/IARDKindAdapter.ts";
import { endpointAnchor } from "../../core/standards/discovery/anchors.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { scriptedContract } from "../support/scripted.ts";
import { discoveryWorld, PACKAGE_HASH, TASK_HASH } from "./support.ts";

const MISSING = { exists: false, controllerOf: zeroAddress, backed: false, anchorHint: zeroHash };

describe("ERC-8444 adapters", () => {
  let world, alice, bob;

  async function answers(adapter, { target, id }) {
    const contract = typeof adapter === "string" ? world.locate(`8444/${adapter}`, IARDKindAdapterAbi) : adapter;
    const views = Object.keys(MISSING).map(async (view) => [view, await contract.read(view, [target, id])]);
    return Object.fromEntries(await Promise.all(views));
  }
  const alices = (backed, anchorHint) => ({ exists: true, controllerOf: alice.address, backed, anchorHint });
  const scripted = async (script) => ({ target: (await scriptedContract(world.chain, script)).address, id: 1n });

  before(async () => {
    world = await discoveryWorld();
    ({ alice, bob } = world);
  });
  rewindAfterEach(() => world.chain);

  it("gives a skill to its holder, not its update authority, with its present package as the hint (8444-R33)", async () => {
    const skill = await world.mintSkill();
    assert.deepEqual(await answers("SkillAdapter", skill), alices(true, PACKAGE_HASH));

    const next = keccakText("the next package");
    await bob.do(world.skills.call("updateSkill", [skill.id, next, next]));
    assert.deepEqual(await answers("SkillAdapter", skill), alices(true, next));
  });

  it("gives a task to its holder, not its judge, and backs it only while it is funded (8444-R34)", async () => {
    assert.deepEqual(await answers("TaskAdapter", await world.mintTask()), alices(true, TASK_HASH));
    assert.deepEqual(await answers("TaskAdapter", await world.mintTask({ funded: false })), alices(false, TASK_HASH));
  });

  it("stops backing a task when it is cancelled, or at its settlement deadline (8444-R34)", async () => {
    const cancelled = await world.mintTask();
    await bob.do(world.tasks.call("cancelTask", [cancelled.id]));
    assert.equal((await answers("TaskAdapter", cancelled)).backed, false);

    const settleBy = (await world.chain.now()) + 1000n;
    const timed = await world.mintTask({ settleBy });
    await world.chain.mineAt(settleBy - 1n);
    assert.equal((await answers("TaskAdapter", timed)).backed, true);
    await world.chain.mineAt(settleBy);
    assert.equal((await answers("TaskAdapter", timed)).backed, false);
  });

  it("backs an agent while its anchor is ACTIVE, with its document's digest as the hint (8444-R35)", async () => {
    const agent = { target: alice.address, id: 0n };
    const digest = keccakText("an identity document");
    assert.deepEqual(await answers("AgentAdapter", agent), alices(false, zeroHash));

    await world.bindAgent(alice);
    await alice.do(world.liveness.call("setDocumentURI", ["ipfs://document", digest]));
    assert.deepEqual(await answers("AgentAdapter", agent), alices(true, digest));
    assert.deepEqual(await answers("AgentAdapter", { ...agent, id: 1n }), MISSING);
    assert.deepEqual(await answers("AgentAdapter", { ...agent, target: zeroAddress }), MISSING);
    assert.deepEqual(
      await answers(await world.chain.deploy("AgentAdapter", [zeroAddress]), agent),
      alices(false, zeroHash),
    );

    await world.chain.mineAt((await world.chain.now()) + 91n * 86_400n);
    assert.deepEqual(await answers("AgentAdapter", agent), alices(false, digest));
  });

  it("gives an endpoint, named by its URL's hash, to its address and never backs it (8444-R36, 8444-R37)", async () => {
    const endpoint = endpointAnchor(alice.address, "https://search.example/api/v1/");
    assert.equal(endpoint.id, BigInt(keccakText("https://search.example/api/v1/")));
    assert.deepEqual(await answers("RegistryAdapter", endpoint), alices(false, zeroHash));
    assert.deepEqual(await answers("RegistryAdapter", { ...endpoint, id: 0n }), MISSING);
    assert.deepEqual(await answers("RegistryAdapter", { ...endpoint, target: zeroAddress }), MISSING);
  });

  it("reads a missing token, a bare key and a malformed answer as no anchor, without reverting (8444-R32)", async () => {
    const claims = { "supportsInterface(bytes4)": [1] };
    const anchors = [
      { target: world.skills.address, id: 99n },
      { target: world.tasks.address, id: 99n },
      { target: bob.address, id: 1n },
      await scripted({}),
      await scripted({ "supportsInterface(bytes4)": [2], "ownerOf(uint256)": [alice.address] }),
      await scripted({ ...claims, "ownerOf(uint256)": alice.address }),
      await scripted({ ...claims, "ownerOf(uint256)": [2n ** 160n + 1n] }),
      await scripted({
        ...claims,
        "ownerOf(uint256)": [0],
        "skillOf(uint256)": [1, 1, 1],
        "taskOf(uint256)": [1, 1, 1],
      }),
    ];
    for (const anchor of anchors) {
      assert.deepEqual(await answers("SkillAdapter", anchor), MISSING);
      assert.deepEqual(await answers("TaskAdapter", anchor), MISSING);
    }
  });

  it("does not back a tender that keeps silent about its cancellation or its terms (8444-R32)", async () => {
    const funded = {
      "supportsInterface(bytes4)": [1],
      "ownerOf(uint256)": [alice.address],
      "escrowBalanceOf(uint256)": [1],
    };
    const open = { "isTenderCancelled(uint256)": [0] };
    const terms = { "tenderTermsOf(uint256)": Array(8).fill(0) };
    const isBacked = async (script) => (await answers("TaskAdapter", await scripted({ ...funded, ...script }))).backed;

    assert.equal(await isBacked({ ...open, ...terms }), true);
    assert.equal(await isBacked(terms), false);
    assert.equal(await isBacked({ ...open, "tenderTermsOf(uint256)": Array(4).fill(0) }), false);
  });
});
