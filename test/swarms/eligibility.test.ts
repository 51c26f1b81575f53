import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { attest, registerScheme } from "../../core/flows/standing.ts";
import { deployCellEligibility } from "../../core/flows/swarm.ts";
import { attestedDescriptor, ladder } from "../../core/standards/standing/descriptors.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import { assertReverts } from "../support/chain.ts";
import { allow, HAND, hive, inHive, Mood, OTHER, setMood } from "./support.ts";

const passes = (module, { address }) => module.read("isEligible", [OTHER, HAND, address]);
const declare = (wallet, agentId, module = hive.world.swarms.agentEligibility) =>
  wallet.do(module.call("declareAgent", [agentId]));

inHive("eligibility modules", () => {
  it("lists accounts at its owner's word alone", async () => {
    const { admin, ann, bob } = hive;
    const { allowlist } = hive.world.swarms;
    await allow(ann);
    assert.deepEqual([await passes(allowlist, ann), await passes(allowlist, bob)], [true, false]);
    await assertReverts(bob.do(allowlist.call("setOwner", [bob.address])), "AllowlistNotOwner", [bob.address]);

    const handed = await admin.do(allowlist.call("setOwner", [bob.address]));
    assert.deepEqual(allowlist.event("OwnerChanged", handed), { previous: admin.address, next: bob.address });
    await assertReverts(allow(ann, false), "AllowlistNotOwner", [admin.address]);
    await bob.do(allowlist.call("setAllowed", [ann.address, false]));
    assert.equal(await passes(allowlist, ann), false);
  });

  it("asks that the account declared an agent and still holds it, agent 0 included (8447-R133, 8447-R134)", async () => {
    const { chain, ann, bob } = hive;
    const identity = await chain.deploy("IdentityRegistry");
    const module = await chain.deploy("ERC8004Eligibility", [identity.address]);
    const { agentId } = identity.event("Registered", await ann.do(identity.call("register", [])));
    assert.deepEqual(
      [agentId, await module.read("declared", [ann.address]), await passes(module, ann)],
      [0n, false, false],
    );
    await assertReverts(declare(bob, agentId, module), "ERC8004EligibilityNotOwnerOrWallet", [agentId, bob.address]);
    await assertReverts(declare(ann, 99n, module), "ERC8004EligibilityNotOwnerOrWallet", [99n, ann.address]);

    await declare(ann, agentId, module);
    assert.equal(await passes(module, ann), true);
    await ann.do(identity.call("transferFrom", [ann.address, bob.address, agentId]));
    assert.deepEqual([await passes(module, ann), await passes(module, bob)], [false, false]);
  });

  it("lets one agent vouch for its owner or its wallet, never both (8447-R133)", async () => {
    const { ann, bob } = hive;
    const module = hive.world.swarms.agentEligibility;
    const agentId = await hive.register(ann);
    await hive.setWallet(ann, bob, agentId);
    await declare(ann, agentId);
    await declare(bob, agentId);
    assert.deepEqual([await passes(module, ann), await passes(module, bob)], [false, true]);
  });

  it("admits a cell only with an agent, a live anchor and standing from a chosen issuer", async () => {
    const { chain, world, admin, judge, ann } = hive;
    const descriptor = attestedDescriptor({
      name: "Known",
      description: "How well.",
      dimensions: ["provenance"],
      ...ladder(["no", "some", "well"]),
    });
    const schemeId = await runFlow("", registerScheme(admin.actor, world.standing, descriptor));
    const module = await runFlow(
      "",
      deployCellEligibility(admin.actor, world, { schemeId, minLevel: 2, issuers: [judge.address] }),
    );
    const rate = (by, level) =>
      runFlow(
        "",
        attest(by.actor, world.standing, {
          subject: accountSubject(world.chainId, ann.address),
          schemeId,
          level,
          expiresAt: 0n,
        }),
      );

    const agentId = await hive.register(ann);
    const answers = [];
    for (const step of [
      () => hive.bind(ann, agentId),
      () => rate(judge, 2),
      () => declare(ann, agentId),
      () => rate(judge, 1),
      () => rate(admin, 2),
      () => rate(judge, 2),
      async () => chain.mineAt((await chain.now()) + 100n * 86_400n),
    ]) {
      await step();
      answers.push(await passes(module, ann));
    }
    assert.deepEqual(answers, [false, false, true, false, false, true, false]);
  });

  it("combines modules by all or by any, stops early, and lets a failed read revert", async () => {
    const { chain, world, moody, ann, bob } = hive;
    const modules = [world.swarms.allowlist.address, moody.address];
    const [all, any] = [
      await chain.deploy("CompositeEligibility", [modules, true]),
      await chain.deploy("CompositeEligibility", [modules, false]),
    ];
    assert.equal(await all.read("moduleCount"), 2n);
    const table = () => Promise.all([all, any].flatMap((module) => [passes(module, ann), passes(module, bob)]));
    await allow(ann);
    assert.deepEqual(await table(), [true, false, true, true]);
    await setMood(Mood.NO);
    assert.deepEqual(await table(), [false, false, true, false]);

    await setMood(Mood.REVERT);
    assert.deepEqual([await passes(all, bob), await passes(any, ann)], [false, true]);
    await assertReverts(passes(all, ann), "Panic");
  });

  it("refuses settings under which a module could never answer", async () => {
    const { chain, ann } = hive;
    for (const [name, args, error] of [
      ["ERC8004Eligibility", [zeroAddress], "ERC8004EligibilityZeroRegistry"],
      ["IdentityStateEligibility", [zeroAddress], "IdentityStateZeroRegistry"],
      ["AssertionLevelEligibility", [ann.address, zeroHash, 1, [ann.address]], "AssertionLevelZeroSource"],
      ["AssertionLevelEligibility", [ann.address, OTHER, 0, [ann.address]], "AssertionLevelNoThreshold"],
      ["AssertionLevelEligibility", [ann.address, OTHER, 1, []], "AssertionLevelNoThreshold"],
      ["CompositeEligibility", [[], true], "CompositeNoModules"],
      ["CompositeEligibility", [[ann.address], true], "CompositeModuleNotContract"],
    ]) {
      await assertReverts(chain.deploy(name, args), error);
    }
  });
});
