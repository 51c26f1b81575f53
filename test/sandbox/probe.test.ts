import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { bareActor } from "../../core/chain/actor.ts";
import { openChain } from "../../core/chain/chain.ts";
import { keccakText, stringify } from "../../core/formats/json.ts";
import { createSender } from "../../core/sender/sender.ts";
import { openStore } from "../../core/store/store.ts";
import { byRole, roleKeys } from "../../tasks/genesis/roles.ts";
import { createStage } from "../../tasks/genesis/run.ts";
import { council } from "../../tasks/genesis/scenes/t0-council.ts";
import { births } from "../../tasks/genesis/scenes/t1-births.ts";
import { skills } from "../../tasks/genesis/scenes/t2-skills.ts";
import { hashlockWork } from "../../tasks/genesis/scenes/t3-hashlock.ts";
import { swarm } from "../../tasks/genesis/scenes/t4-swarm.ts";
import { governance } from "../../tasks/genesis/scenes/t5-governance.ts";
import { dispute } from "../../tasks/genesis/scenes/t6-dispute.ts";
import { createTreasury } from "../../tasks/genesis/treasury.ts";
import { startWorld } from "../support/world.ts";
import { assertFault, executor, reportOf, shipped } from "./support.ts";

describe("the skill foga-probe", () => {
  let chain, world, probe, A, B, C, kya, swarmId, adapter, bornAt, block;

  /** The genesis as far as the dispute, by when every registry has something to say. */
  before(async () => {
    ({ chain, world } = await startWorld());
    probe = await shipped("foga-probe");
    const store = (await openStore(":memory:")).cell("probe");
    const kernel = { chain: await openChain({ endpoints: [chain.endpoint], note: store.journal.append }), store };
    const keys = roleKeys(true);
    const sender = createSender(kernel);
    const players = byRole((role) => {
      const signer = sender.signer(keys[role].account);
      return { ...keys[role], ...bareActor(signer), signer };
    });
    const treasury = createTreasury(
      { ...kernel, world, keys, feeFloor: 0n },
      { store, until: "T6", W: players.W.signer },
    );
    const { play } = createStage({ ...kernel, world, players, treasury, thief: kernel, zk: "skip", isRepeat: false });
    const head = async () => Number((await chain.reader.block()).number);

    ({ A, B, C } = await play(births));
    bornAt = await head();
    for (const scene of [skills, hashlockWork, swarm, governance, dispute]) await play(scene);
    ({ swarmId } = await play(swarm));
    ({ adapter } = await play(council));
    block = await head();
    kya = { schemeId: A.standing.schemeId, issuers: [keys.W.address] };
  });

  const report = ({ address }, input, granted = world) =>
    reportOf(probe, { input: { subject: address, block, ...input }, grants: { chain: granted } });
  const checks = async (...args) => (await report(...args)).checks;
  const plain = (value) => JSON.parse(stringify(value).replace(/"0x\w{40}"/g, (address) => address.toLowerCase()));

  it("reports what all eleven standards say about a cell that has worked", async () => {
    const { registry: anchors } = world.liveness;
    const binding = await anchors.read("bindingOf", [A.address]);
    const { descriptorHash, urn } = await world.discovery.registry.read("recordOf", [A.recordId]);
    const units = await world.units.registry.scan("UnitRegistered", { args: { controller: A.address } });
    const token = async (tokenId) => {
      const { packageHash, version } = await world.skills.token.read("skillOf", [tokenId]);
      return { tokenId, packageHash, version };
    };

    assert.equal(units.length, 3);
    assert.deepEqual(
      await report(A, { kya }),
      plain({
        schema: "foga.probe/1",
        skill: { name: "foga-probe", packageHash: probe.packageHash },
        world: {
          worldId: world.id,
          chainId: 31337,
          block,
          blockHash: (await chain.reader.at(BigInt(block)).block()).hash,
        },
        subject: `eip155:31337:${A.address.toLowerCase()}`,
        checks: {
          erc8004: {
            bound: true,
            registry: world.identity.registry.address,
            agentId: A.agentId,
            owner: A.address,
            agentURI: await world.identity.registry.read("tokenURI", [A.agentId]),
          },
          erc8434: {
            state: "ACTIVE",
            ...binding,
            lastSeen: await anchors.read("lastSeen", [A.address]),
            documentDigest: (await anchors.read("documentURI", [A.address]))[1],
          },
          erc8419: { ...kya, level: "2", expiresAt: A.standing.expiresAt, assertionId: A.standing.assertionId },
          erc8468: { bindingsAsSubject: "1", status: { verdict: "1", reasons: ["0"], restrictions: ["0"] } },
          erc8444: { agentRecord: { recordId: A.recordId, status: "1", descriptorHash, urn, backed: true } },
          erc8454: { unitsControlled: units.map(({ args }) => args.unitId) },
          erc8338: { held: "2", tokens: [await token(1n), await token(2n)] },
          erc8414: { held: "0", submissions: "1", accepted: "1" },
          erc8447: { memberships: [{ swarmId, status: "2" }] },
          erc8436: { issuesFiled: "0" },
          erc8471: { casesAsParty: "1" },
        },
      }),
    );
  });

  it("counts tenders held, issues filed and cases for whoever has them", async () => {
    assert.partialDeepStrictEqual(await checks(B), { erc8414: { held: "1" }, erc8471: { casesAsParty: "0" } });
    assert.equal((await checks(C)).erc8471.casesAsParty, "1");
    assert.equal((await checks(adapter)).erc8436.issuesFiled, "2");
  });

  it("leaves no section out for a stranger, and needs no scheme", async () => {
    assert.deepEqual(await checks(chain.wallets[19]), {
      erc8004: { bound: false },
      erc8434: {
        state: "DORMANT",
        registry: zeroAddress,
        agentId: "0",
        boundAt: "0",
        lastSeen: "0",
        documentDigest: zeroHash,
      },
      erc8419: {
        schemeId: null,
        issuers: [],
        level: null,
        expiresAt: null,
        assertionId: null,
        note: "No scheme was named, so standing was not looked up.",
      },
      erc8468: { bindingsAsSubject: "0", status: null },
      erc8444: { agentRecord: null },
      erc8454: { unitsControlled: [] },
      erc8338: { held: "0", tokens: [] },
      erc8414: { held: "0", submissions: "0", accepted: "0" },
      erc8447: { memberships: [] },
      erc8436: { issuesFiled: "0" },
      erc8471: { casesAsParty: "0" },
    });
  });

  it("speaks of the block that it is given, and searches logs no further back than it is told", async () => {
    assert.partialDeepStrictEqual(await checks(A, { block: bornAt }), {
      erc8338: { held: "0" },
      erc8414: { submissions: "0" },
    });

    const since = async (first) => (await checks(C, { lookback: block - first })).erc8454.unitsControlled;
    const [{ blockNumber }] = await world.units.registry.scan("UnitRegistered", { args: { controller: C.address } });
    assert.deepEqual(await since(Number(blockNumber)), [`${C.unitId}`]);
    assert.deepEqual(await since(Number(blockNumber) + 1), []);
    assert.deepEqual(await since(-1000), [`${C.unitId}`]);
  });

  it("gives the same bytes later, and however the input is spelled, though tokens and units have moved since", async () => {
    const answer = async (input) => (await executor.run(probe, { input, grants: { chain: world } })).answer;
    const first = await answer({ subject: A.address, block, kya });

    const heir = chain.wallets[18];
    const { blockNumber } = await A.owner.send("handover", {
      skill: world.skills.token.call("transferFrom", [A.address, heir.address, 1n]),
      unit: world.units.registry.call("setController", [A.unitId, heir.address]),
    });
    const respelled = { schemeId: kya.schemeId, issuers: kya.issuers.map((issuer) => issuer.toLowerCase()) };
    assert.equal(await answer({ kya: respelled, block: `${block}`, subject: A.address.toLowerCase() }), first);

    const holdings = async (holder) => {
      const { erc8338, erc8454 } = await checks(holder, { block: Number(blockNumber) });
      return [erc8338.tokens.map(({ tokenId }) => tokenId), erc8454.unitsControlled.includes(`${A.unitId}`)];
    };
    assert.deepEqual(
      [await holdings(A), await holdings(heir)],
      [
        [["2"], false],
        [["1"], true],
      ],
    );
  });

  it("gives null for a section whose contract reverts, has no code yet or is not in the world", async () => {
    assert.equal((await checks(A, { kya: { ...kya, schemeId: keccakText("no such scheme") } })).erc8419, null);
    assert.deepEqual(Object.values(await checks(A, { block: 0, kya })), Array(11).fill(null));

    const { "8471/ADRFDisputeRegistry": _, ...addresses } = world.addresses;
    assert.deepEqual(await checks(A, {}, { ...world, addresses }), { ...(await checks(A)), erc8471: null });
  });

  it("names what is wrong with its input", async () => {
    await assertFault(report({ address: "A" }), "failed", /`subject` must be an address/);
    await assertFault(report(A, { block: undefined }), "failed", /`block` must be a block number/);
    await assertFault(report(A, { lookback: -1 }), "failed", /`lookback` must be a number of blocks/);
    await assertFault(report(A, { kya: { issuers: [] } }), "failed", /`kya.schemeId` must be 32 bytes/);
    await assertFault(report(A, { kya: { ...kya, issuers: [] } }), "failed", /`kya.issuers` must list/);
  });
});
