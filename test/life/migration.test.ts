import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEther } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { cellActor } from "../../core/cell/actor.ts";
import { safetyOf } from "../../core/cell/status.ts";
import { bareActor } from "../../core/chain/actor.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { suspendBinding } from "../../core/flows/guarding.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { SAMPLE_FILING } from "../../core/sandbox/shipped.ts";
import { recordIdOf } from "../../core/standards/discovery/anchors.ts";
import { skillDescriptor } from "../../core/standards/discovery/descriptors.ts";
import { readRecord, registerRecord } from "../../core/standards/discovery/records.ts";
import { readAnchor } from "../../core/standards/liveness/anchor.ts";
import { identityOf } from "../../features/birth/identity.ts";
import { migrateCell } from "../../features/birth/migration.ts";
import { FEATURES } from "../../features/index.ts";
import { heldSkills, saveHeld } from "../../features/skills/held.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { openCell } from "../../node/open.ts";
import { CALLERS, editFile, startCell } from "../support/cell.ts";
import { setBalance } from "../support/chain.ts";
import { RESULT, REWARD, TERMS } from "../tenders/market.ts";
import { asPublic, interruptedAtEachStep, nonceOf, refusal, sharedWorld } from "./support.ts";

const started = [];

/** A born cell, with ways to give it a past. */
async function oldCell() {
  const c = await startCell({ on: await sharedWorld() });
  started.push(c);
  const { world, chain, keys, cell, configPath, endpoints } = c;
  const { token } = world.tenders;
  const [, stranger] = chain.wallets;
  const to = join(c.dir, "next", "cell.config.json");

  let steps = 0;
  async function act(calls) {
    await cell.chain.pin.poll();
    return cellActor(cell.sender.signer(keys.owner), cell.address).send(`past.${steps++}`, calls);
  }

  /** Mints a skill with its record, by the cell or by the stranger. */
  async function skill({ by = { address: cell.address, do: (call) => act({ call }) }, authority = by.address } = {}) {
    const skills = world.skills.token;
    const packageHash = sha256Text(`package ${steps}`);
    const minted = await by.do(
      skills.call("mintSkill", [by.address, authority, packageHash, packageHash, "ipfs://skill"]),
    );
    const anchor = { target: skills.address, id: skills.event("SkillUpdated", minted).tokenId };
    const descriptor = skillDescriptor({ name: "greeter", version: "1.0.0", summary: "Greets.", packageHash });
    await by.do(registerRecord(world.discovery, anchor, descriptor));
    return { tokenId: anchor.id, recordId: recordIdOf(world.chainId, anchor) };
  }

  /** Mints a tender that the stranger judges. */
  async function tender(owner, terms = {}, authority = stranger.address) {
    const mint = token.call("mintTask", [
      owner,
      owner,
      authority,
      RESULT,
      RESULT,
      "ipfs://task",
      { ...TERMS, ...terms },
    ]);
    return token.event("TaskUpdated", await stranger.do(mint)).tokenId;
  }

  const funding = (tokenId, value) => token.call("fundTask", [tokenId, value], { value });
  const submission = (tokenId) => token.call("submitFulfillment", [tokenId, RESULT, ""]);
  const migrate = (more) => migrateCell({ configPath, keys: { owner: keys.owner }, endpoints, to, ...more });

  /** Asserts that a migration is refused with nothing sent and nothing written. */
  async function refused(message, next, more) {
    const nonce = await nonceOf(c, keys.owner.address);
    const error = await refusal(migrate(more), message, next);
    assert.deepEqual([await nonceOf(c, keys.owner.address), existsSync(to)], [nonce, false]);
    return error;
  }
  return { ...c, old: cell.address, token, stranger, to, act, skill, tender, funding, submission, migrate, refused };
}

describe("a migration", () => {
  after(() => Promise.all(started.map((c) => c.close())));

  describe("of a cell with a past, interrupted after every transaction", () => {
    const operator = privateKeyToAddress(generatePrivateKey());
    let c;
    let past;
    let moved;
    let interruptions;
    let sent;
    let heir;

    before(async () => {
      c = await oldCell();
      const { world, chain, old, token, stranger } = c;
      const own = await c.skill();
      await saveHeld(c.cell.store, { name: "greeter", packageHash: sha256Text("greeter"), ...own, offered: true });
      const bought = await c.skill({ by: stranger });
      await stranger.do(world.skills.token.call("transferFrom", [stranger.address, old, bought.tokenId]));
      const maintained = await c.skill({ by: stranger, authority: old });

      // A reward that could not be paid, and so is owed.
      const asset = await chain.deployMock("BlocklistToken");
      const owing = await c.tender(stranger.address, { asset: asset.address });
      await stranger.do(asset.call("mint", [await token.read("vaultOf", [owing]), REWARD]));
      await c.act({ submit: c.submission(owing) });
      await stranger.do(asset.call("setBlocked", [old, true]));
      await stranger.do(token.call("acceptFulfillment", [owing, 1n]));
      await stranger.do(asset.call("setBlocked", [old, false]));

      // A tender past its deadline, whose escrow a wrong answer still holds.
      const settleBy = (await chain.now()) + 100n;
      const lapsed = await c.tender(old, { settleBy }, world.tenders.hashlock.address);
      await c.act({
        fund: c.funding(lapsed, REWARD),
        commit: world.tenders.hashlock.call("commitAnswer", [token.address, lapsed, RESULT]),
        deposit: world.disputes.escrow.call("deposit", [], { value: 7n }),
      });
      await stranger.do(c.submission(lapsed));
      await chain.mineAt(settleBy + 1n);
      await c.refused(new RegExp(`open tenders: ${lapsed}\\.`), /Let its node run/);
      await chain.mineAt(settleBy + TERMS.judgmentWindow);

      // Takings that came by no tender, in a token that has no cap.
      const dollar = await chain.deployMock("DollarToken");
      await stranger.do(dollar.call("mint", [old, 5n]));
      editFile(c.configPath, { policy: { tokens: { USD: { address: dollar.address } } } });

      past = { own, bought, maintained, asset, dollar };
      const nonce = await nonceOf(c, c.keys.owner.address);
      ({ result: moved, interruptions } = await interruptedAtEachStep(chain, (endpoints) =>
        c.migrate({ endpoints, operator }),
      ));
      sent = (await nonceOf(c, c.keys.owner.address)) - nonce;
      heir = await openCell({ configPath: c.to, endpoints: c.endpoints, features: FEATURES });
      started.push(heir);
    });

    it("hands the agent to a successor configured as at birth, and retires the old anchor (ACC-29)", async () => {
      const { world, old } = c;
      const [was, is] = await Promise.all(
        [old, heir.address].map((anchor) => readAnchor(world.liveness.registry, anchor)),
      );
      assert.deepEqual([was.state, was.successor], ["RETIRED", heir.address]);
      assert.deepEqual([is.state, is.binding.agentId], ["ACTIVE", c.identity.agentId]);
      assert.deepEqual(
        [(await safetyOf(heir.account)).verdict, await heir.account.read("operator")],
        ["Satisfied", operator],
      );
      assert.equal(await world.discovery.registry.read("backed", [moved.recordId]), true);
      assert.deepEqual(await Promise.all([heir.address, operator].map(world.reader.balance)), [
        parseEther("0.05"),
        parseEther("0.005"),
      ]);
    });

    it("first collects credits, refunds and escrow, then sweeps the ether and moves the tokens (ACC-29)", async () => {
      assert.deepEqual([moved.sweptWei, await c.world.reader.balance(c.old)], [parseEther("1"), 0n]);
      assert.deepEqual(moved.tokens, [
        { token: past.asset.address, amount: REWARD },
        { token: past.dollar.address, amount: 5n },
      ]);
      assert.equal(await past.asset.read("balanceOf", [heir.address]), REWARD);
    });

    it("moves each skill and update authority, and adopts only the records that the cell wrote (ACC-29)", async () => {
      const { skills, discovery } = c.world;
      const stateOf = async ({ tokenId, recordId }) => [
        await skills.token.read("ownerOf", [tokenId]),
        await skills.token.read("updateAuthorityOf", [tokenId]),
        (await readRecord(discovery, recordId)).attestor,
      ];
      const [next, stranger] = [heir.address, c.stranger.address];
      assert.deepEqual(await stateOf(past.own), [next, next, next]);
      assert.deepEqual(await stateOf(past.bought), [next, stranger, stranger]);
      assert.deepEqual(await stateOf(past.maintained), [stranger, next, stranger]);
    });

    it("leaves the unit and the binding behind (ACC-30)", async () => {
      const controllerOf = ({ unitId }) => c.world.units.registry.read("controllerOf", [unitId]);
      assert.deepEqual([await controllerOf(c.identity), await controllerOf(moved)], [c.old, heir.address]);
      assert.deepEqual(await c.cell.account.read("presentedBindings"), [c.identity.bindingId]);
      assert.deepEqual(await heir.account.read("presentedBindings"), [moved.bindingId]);
      assert.notEqual(moved.bindingId, c.identity.bindingId);
    });

    it("gives the successor a file and a store without the past, and records the move in the old one (ACC-31)", async () => {
      assert.deepEqual(
        [heir.config.skills, heir.config.store],
        [c.cell.config.skills, join(c.dir, "next", "cell.sqlite")],
      );
      assert.equal((await identityOf(heir.store)).unitId, moved.unitId);
      assert.deepEqual(await heldSkills(heir.store), await heldSkills(c.cell.store));
      assert.deepEqual(await heir.store.operations.minedAfter(0n), []);
      assert.equal((await c.cell.store.facts.get("succession")).account, heir.address);
    });

    it("sends nothing twice, and nothing on a repeat (ACC-31)", async () => {
      assert.deepEqual([interruptions, sent], [16, 16]);
      assert.deepEqual(await c.migrate({ operator }), { ...moved, sent: 0 });
      await refusal(c.migrate({ to: join(c.dir, "third.json") }), /migration has begun, to .*next/);
    });
  });

  it("leaves a successor that runs its skills and publishes its documents (ACC-31)", async () => {
    const c = await oldCell();
    assert.equal((await c.invoke("skill_mint", { skill: "finch-extract-verify" })).ok, true);
    await c.migrate();

    const { operator } = c.keys;
    const heir = await openCell({ configPath: c.to, keys: { operator }, endpoints: c.endpoints, features: FEATURES });
    started.push(heir);
    const invoke = (name, input) => createCatalog(heir, FEATURES).invoke(name, input, CALLERS.admin);
    const answers = [
      await invoke("skill_run", { skill: "finch-extract-verify", input: { document: SAMPLE_FILING } }),
      await invoke("docs_publish", {}),
    ];
    assert.deepEqual(
      answers.map(({ reason }) => reason),
      [undefined, undefined],
    );
    assert.deepEqual((await invoke("skill_list", {})).output.offered, ["finch-extract-verify"]);
  });

  it("is refused while the cell awaits pay or funds a live tender, but not for a stranger's gift (ACC-29, ACC-32)", async () => {
    const c = await oldCell();
    const [worked, posted, gift] = [await c.tender(c.stranger.address), await c.tender(c.old), await c.tender(c.old)];
    for (const tokenId of [worked, gift]) await c.stranger.do(c.funding(tokenId, REWARD));
    await c.act({ submit: c.submission(worked), fund: c.funding(posted, REWARD) });
    await c.refused(new RegExp(`open tenders: ${worked}, ${posted}\\.`), /Let its node run/);

    await c.stranger.do(c.token.call("acceptFulfillment", [worked, 1n]));
    await c.act({ cancel: c.token.call("cancelTask", [posted]) });
    assert.equal((await c.migrate({ sweep: false })).sweptWei, 0n);
    assert.equal(await c.world.reader.balance(c.old), parseEther("1") + REWARD);
  });

  it("is refused before its first transaction if a later one would fail (ACC-32, FF-28)", async () => {
    const c = await oldCell();
    const { world, stranger, keys, old } = c;
    await c.refused(/three different addresses/, /separate key/, { operator: keys.guardian.address });
    await c.refused(/would fail at the token/, /Nothing was sent/, { tokens: [stranger.address] });
    writeFileSync(join(c.dir, "taken.json"), "");
    await c.refused(/taken\.json exists/, /another name/, { to: join(c.dir, "taken.json") });

    editFile(c.configPath, { identity: { guardian: stranger.address } });
    await c.refused(/The account's guardian is/, /identity\.guardian/);
    editFile(c.configPath, { identity: { guardian: keys.guardian.address } });

    const give = (from, to) => world.identity.registry.call("transferFrom", [from, to, c.identity.agentId]);
    await c.act({ give: give(old, stranger.address) });
    await c.refused(new RegExp(`belongs to ${stranger.address}`), /transferred back/);
    await stranger.do(give(stranger.address, old));

    const stop = { bindingId: c.identity.bindingId, restrictions: ["full-stop"] };
    await runFlow("stop", suspendBinding(bareActor(c.cell.sender.signer(keys.guardian)), world.safety, stop));
    await c.refused(/verdict is NotSatisfied/, /guardian_resume/);
  });

  it("asks a public chain's owner for a sum that is enough to finish (ACC-32)", async () => {
    const c = await oldCell();
    await c.skill();
    const endpoints = [asPublic(c.chain)];
    await setBalance(c, c.keys.owner.address, 0n);
    const { next } = await c.refused(/The owner has 0 ETH/, /Send/, { endpoints });

    await setBalance(c, c.keys.owner.address, parseEther(/Send ([\d.]+) ETH/.exec(next)[1]));
    assert.equal((await c.migrate({ endpoints, sweep: false })).skills.length, 1);
  });
});
