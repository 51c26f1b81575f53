import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { deployment, resultOf, transfer } from "../../core/chain/call.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { deploySwarmAccount } from "../../core/flows/swarm.ts";
import { swarmActor } from "../../core/standards/swarms/actor.ts";
import { SwarmOutcome } from "../../core/standards/swarms/enums.ts";
import { assertReverts } from "../support/chain.ts";
import { active, assertHas, held, hive, inHive, LEAD, OTHER } from "./support.ts";

/** A swarm that Ann represents, with 100 wei in an account that Dan can recover. */
async function funded() {
  const swarm = await active({ holders: { REPRESENT: held("ROLE", { roleId: LEAD }) } });
  const account = await runFlow(
    "",
    deploySwarmAccount(hive.admin.actor, hive.world.swarms, { swarmId: swarm.id, recovery: hive.dan.address }),
  );
  await hive.admin.do(transfer(account.address, 100n));
  const pay = (by, name) => by.do(account.call(name, [hive.cat.address, 10n, "0x"]));
  return { swarm, account, pay, balance: () => hive.chain.reader.balance(account.address) };
}

inHive("a swarm's account", () => {
  it("is bound once, and only if it names this swarm and this registry (8447-R118)", async () => {
    const { chain, registry, boss, dan, moody } = hive;
    const { swarm, account } = await funded();
    const ofAnother = await chain.deploy("SwarmAccount", [registry.address, OTHER, dan.address]);
    const elsewhere = await chain.deploy("SwarmAccount", [moody.address, swarm.id, dan.address]);
    for (const wrong of [dan, moody, ofAnother, elsewhere])
      await swarm.refuses("AccountMismatch", boss, "setAccount", wrong);

    assert.equal((await swarm.do(boss, "setAccount", account)).event("AccountSet").account, account.address);
    await swarm.refuses("AccountSet", boss, "setAccount", account);
    assert.equal(await account.read("supportsInterface", ["0x25e98353"]), true);
  });

  it("acts only for whoever represents the swarm now (8447-R119)", async () => {
    const { boss, ann, bob, cat } = hive;
    const { swarm, account, pay, balance } = await funded();
    for (const one of [boss, bob]) await assertReverts(pay(one, "execute"), "SwarmAccount_NotRepresentative");
    assertHas(account.event("Executed", await pay(ann, "execute")), {
      by: ann.address,
      target: cat.address,
      value: 10n,
    });
    assert.equal(await balance(), 90n);

    await swarm.do(boss, "suspendMember", ann);
    await assertReverts(pay(ann, "execute"), "SwarmAccount_NotRepresentative");
  });

  it("obeys only the recovery address after dissolution, which a representative chose before (8447-R120, 8447-R121)", async () => {
    const { boss, ann, bob, dan } = hive;
    const { swarm, account, pay, balance } = await funded();
    const choose = (by, next) => by.do(account.call("setRecoveryAddress", [next]));
    await assertReverts(pay(dan, "recover"), "SwarmAccount_NotDissolved");
    await assertReverts(choose(dan, bob.address), "SwarmAccount_NotRepresentative");
    assertHas(account.event("RecoveryAddressSet", await choose(ann, bob.address)), {
      previous: dan.address,
      next: bob.address,
    });

    await swarm.do(boss, "conclude", SwarmOutcome.FAILED, zeroHash);
    await pay(ann, "execute");
    await swarm.do(boss, "dissolve");
    await assertReverts(pay(ann, "execute"), "SwarmAccount_NotRepresentative");
    await assertReverts(choose(ann, ann.address), "SwarmAccount_Dissolved");
    await assertReverts(pay(dan, "recover"), "SwarmAccount_NotRecovery");
    assert.equal(account.event("Recovered", await pay(bob, "recover")).value, 10n);
    assert.equal(await balance(), 80n);
  });

  it("takes ERC-1155 tokens, singly or in a batch", async () => {
    const { account } = await funded();
    assert.equal(await account.read("onERC1155Received", [zeroAddress, zeroAddress, 1n, 1n, "0x"]), "0xf23a6e61");
    assert.equal(await account.read("onERC1155BatchReceived", [zeroAddress, zeroAddress, [], [], "0x"]), "0xbc197c81");
    assert.equal(await account.read("supportsInterface", ["0x4e2312e0"]), true);
  });

  it("always has a swarm and a recovery address, so that nothing is stranded", async () => {
    const { chain, registry, ann } = hive;
    const { swarm, account } = await funded();
    for (const swarmless of [
      [registry.address, zeroHash],
      [zeroAddress, swarm.id],
    ]) {
      await assertReverts(chain.deploy("SwarmAccount", [...swarmless, ann.address]), "SwarmAccount_NoSwarm");
    }
    await assertReverts(
      chain.deploy("SwarmAccount", [registry.address, swarm.id, zeroAddress]),
      "SwarmAccount_NoRecovery",
    );
    await assertReverts(ann.do(account.call("setRecoveryAddress", [zeroAddress])), "SwarmAccount_NoRecovery");
  });
});

inHive("a swarm as an actor", () => {
  it("carries an id from one call to the next, and takes a safe mint", async () => {
    const { identity, liveness, ann } = hive;
    const { account } = await funded();
    const register = identity.call("register", []);
    const agentId = resultOf(register, "uint", (landed) => identity.event("Registered", landed).agentId);
    const calls = { register, bind: liveness.call("bind", [identity.address, agentId]) };
    const scopes = [];
    const representative = {
      ...ann.actor,
      send: (scope, calls) => scopes.push(`${scope}.${Object.keys(calls)}`) && ann.actor.send(scope, calls),
    };
    await hive.register(ann);

    await swarmActor(representative, account).simulate(calls);
    const landed = await swarmActor(representative, account).send("T.swarm", calls);
    assert.equal((await liveness.read("bindingOf", [account.address])).agentId, agentId.readFrom(landed));
    assert.deepEqual(scopes, ["T.swarm.register", "T.swarm.bind"]);
  });

  it("spends the account's ether, and shows a target's own refusal", async () => {
    const { swarm, account, balance } = await funded();
    const actor = swarmActor(hive.ann.actor, account);
    await actor.send("", { pay: { ...transfer(hive.cat.address, 30n), gas: 21_000n } });
    assert.equal(await balance(), 70n);

    assert.equal((await assertReverts(actor.simulate({ leave: swarm.call("leave") }), "SAI_NoSeat")).depth, 1);
    await assert.rejects(actor.send("", { deploy: deployment("SpecValidator") }), /cannot deploy a contract/);
  });
});
