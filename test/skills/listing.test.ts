import assert from "node:assert/strict";
import { sha256Text } from "../../core/formats/json.ts";
import { rootLink } from "../../core/packages/objects.ts";
import { recordIdOf } from "../../core/standards/discovery/anchors.ts";
import { skillDescriptor } from "../../core/standards/discovery/descriptors.ts";
import { registerRecord } from "../../core/standards/discovery/records.ts";
import { CALLERS } from "../support/cell.ts";
import { assertRefusal, outputOf, roomyCell } from "./support.ts";

describe("listing skills", () => {
  const asked = [];
  let rig, token, stranger, minted;

  const ask = async (name, input) => outputOf(await rig.invoke(name, input, { caller: CALLERS.anonymous }));
  const inspect = (tokenId) => ask("skill_inspect", { tokenId: String(tokenId) });
  const idsOf = async (input) => (await ask("skill_list", input)).skills.map(({ tokenId }) => BigInt(tokenId));

  async function mintBy({ address, do: send }) {
    const hash = sha256Text("package");
    return token.event("SkillUpdated", await send(token.call("mintSkill", [address, address, hash, hash, "x:1"])))
      .tokenId;
  }

  before(async () => {
    rig = await roomyCell();
    ({ token } = rig.world.skills);
    stranger = rig.chain.wallets[7];
    const request = (request) => asked.push(request.method) && rig.chain.provider.request(request);
    await rig.reopen({ endpoints: [{ name: "counted", request }] });
    minted = outputOf(await rig.invoke("skill_mint", { skill: "foga-probe" }));
    outputOf(await rig.invoke("skill_mint", { skill: "finch-extract-verify", offer: false }));
  });
  after(() => rig.close());

  it("shows anyone the cell's tokens, and which it offers", async () => {
    const { tokenId, mdHash, packageHash, recordId } = minted;
    const { holder, offered, skills } = await ask("skill_list", {});

    assert.deepEqual([holder, offered], [rig.cell.address, ["foga-probe"]]);
    assert.deepEqual(skills[0], {
      name: "foga-probe",
      tokenId,
      owner: rig.cell.address,
      mdHash,
      packageHash,
      version: "1",
      skillURI: `ipfs://${rootLink(packageHash)}`,
      record: { recordId, backed: await rig.world.discovery.registry.read("backed", [recordId]) },
    });
    assert.deepEqual([skills.length, await inspect(tokenId)], [2, skills[0]]);
    assertRefusal(await rig.invoke("skill_inspect", { tokenId: "999999" }), "input", /There is no skill 999999/);
  });

  it("reads neither logs nor contracts while nothing happens", async () => {
    await ask("skill_list", {});
    asked.length = 0;
    await ask("skill_list", {});
    await inspect(minted.tokenId);
    assert.deepEqual(
      asked.filter((method) => /eth_(getLogs|call)/.test(method)),
      [],
    );
  });

  it("follows a stranger's token through its record, its update and its sale", async () => {
    const id = await mintBy(stranger);
    const { name, record, skillURI } = await inspect(id);
    assert.deepEqual([name, record, skillURI], [null, null, "x:1"]);

    const anchor = { target: token.address, id };
    const next = sha256Text("next");
    const descriptor = skillDescriptor({ name: "Theirs", version: "1", summary: "A test.", packageHash: next });
    await stranger.do(registerRecord(rig.world.discovery, anchor, descriptor));
    await stranger.do(token.call("updateSkill", [id, next, next]));
    await stranger.do(token.call("setSkillURI", [id, "x:2"]));
    const updated = await inspect(id);
    assert.deepEqual(
      [updated.name, updated.packageHash, updated.version, updated.skillURI],
      ["Theirs", next, "2", "x:2"],
    );

    const recordId = recordIdOf(rig.world.chainId, anchor);
    await stranger.do(rig.world.discovery.registry.call("updateDescriptor", [recordId, next, "data:,{", "urn:x"]));
    assert.equal((await inspect(id)).name, null);

    const buyer = rig.chain.wallets[8].address;
    await stranger.do(token.call("transferFrom", [stranger.address, buyer, id]));
    assert.deepEqual(
      [await idsOf({ holder: stranger.address }), await idsOf({ holder: buyer.toLowerCase() })],
      [[], [id]],
    );
    assert.deepEqual((await ask("skill_list", { holder: buyer })).offered, []);
  });

  it("gives the newest, within a limit or a number of blocks", async () => {
    const wallet = rig.chain.wallets[9];
    const ids = [await mintBy(wallet), await mintBy(wallet), await mintBy(wallet)];
    assert.deepEqual(await idsOf({ holder: wallet.address, limit: 2 }), ids.slice(1));
    assert.deepEqual(await idsOf({ holder: wallet.address, lookbackBlocks: 0 }), ids.slice(2));
  });

  it("forgets what a reorganization removed", async () => {
    const wallet = rig.chain.wallets[10];
    const kept = await mintBy(wallet);
    const snapshot = await rig.chain.rpc("evm_snapshot");
    await wallet.do(token.call("setSkillURI", [kept, "x:lost"]));
    const lost = await mintBy(wallet);
    assert.deepEqual(await idsOf({ holder: wallet.address }), [kept, lost]);

    await rig.chain.rpc("evm_revert", snapshot);
    for (let block = 0; block < 3; block++) await rig.chain.rpc("evm_mine");
    assert.deepEqual([await idsOf({ holder: wallet.address }), (await inspect(kept)).skillURI], [[kept], "x:1"]);
  });
});
