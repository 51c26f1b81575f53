import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { submitWork } from "../../core/flows/fulfil-tender.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { concludeSwarm, deploySwarmAccount } from "../../core/flows/swarm.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { swarmActor } from "../../core/standards/swarms/actor.ts";
import { assertReverts } from "../support/chain.ts";
import { active, assertHas, hive, inHive, OTHER } from "./support.ts";

const settle = (swarm, submissionId = null) =>
  runFlow("", concludeSwarm(hive.stranger.actor, hive.world.swarms, { swarmId: swarm.id, submissionId }));

/** A swarm bound to a tender for two completions, which Judge posted and judges. */
async function engaged(terms) {
  const { chain, world, boss, judge } = hive;
  const { token } = world.tenders;
  const settleBy = (await chain.now()) + 1000n;
  const offer = {
    task: { skill: "count", packageHash: OTHER, input: 1 },
    acceptance: { judge: judge.address },
    reward: 5n,
    completions: 2n,
    settleBy,
    judgmentWindow: 2000n,
    ...terms,
  };
  const { tokenId, task } = await runFlow("", postTender(judge.actor, world, offer));
  const goal = {
    acceptanceAuthority: world.swarms.tenderAdapter.address,
    obligation: { chainId: BigInt(world.chainId), target: token.address, id: tokenId },
  };
  const swarm = await active({ goal });
  const account = await runFlow(
    "",
    deploySwarmAccount(boss.actor, world.swarms, { swarmId: swarm.id, recovery: boss.address }),
  );
  await swarm.do(boss, "setAccount", account);

  return {
    swarm,
    goal,
    account,
    tokenId,
    submit: async (answer, by = swarmActor(boss.actor, account)) =>
      (await runFlow("", submitWork(by, world, { tokenId, task, answer, worker: "test" }))).submissionId,
    rule: (name, ...args) => judge.do(token.call(name, [tokenId, ...args])),
    expire: (after = 1n) => chain.nextAt(settleBy + after),
  };
}

inHive("concluding a swarm from its tender", () => {
  it("serves only a swarm that names it, its tender and an account (8447-R136)", async () => {
    const { goal } = await engaged();
    const bound = (fields) => active({ goal: { ...goal, obligation: { ...goal.obligation, ...fields } } });
    await assertReverts(settle(await active()), "SAITenderNotAcceptanceAuthority");
    await assertReverts(settle(await bound({ chainId: 1n })), "SAITenderNotBound");
    await assertReverts(settle(await bound({ target: hive.cat.address })), "SAITenderNotBound");
    await assertReverts(settle(await bound()), "SAITenderNoSwarmAccount");
    await assertReverts(
      hive.chain.deploy("SwarmTenderAdapter", [hive.registry.address, zeroAddress]),
      "SAITenderZeroAddress",
    );
  });

  it("is ACHIEVED, with the result's hash, once the account's own work is accepted and paid (8447-R136, 8447-R137, 8447-R138)", async () => {
    const { swarm, account, tokenId, submit, rule } = await engaged();
    const [ours, rivals] = [await submit("ours"), await submit("theirs", hive.cat.actor)];
    await rule("acceptFulfillment", rivals);
    await assertReverts(settle(swarm, rivals), "SAITenderNotSwarmSubmission", [tokenId, rivals]);
    await assertReverts(settle(swarm, ours), "SAITenderNotSettled", [tokenId]);

    await rule("acceptFulfillment", ours);
    assert.deepEqual(await settle(swarm, ours), { outcome: "ACHIEVED", resultHash: sha256Text("ours") });
    assertHas(await swarm.get(), { state: "CONCLUDING", outcome: "ACHIEVED", reason: "ACCEPTANCE" });
    assert.equal(await hive.chain.reader.balance(account.address), 5n);
  });

  it("is ABANDONED on cancellation, and FAILED once the time to settle is over (8447-R137)", async () => {
    const cancelled = await engaged();
    await cancelled.rule("cancelTask");
    assert.deepEqual(await settle(cancelled.swarm), { outcome: "ABANDONED", resultHash: zeroHash });

    const { swarm, submit, rule, expire } = await engaged();
    await rule("acceptFulfillment", await submit("theirs", hive.cat.actor));
    await rule("rejectFulfillment", await submit("poor"));
    await expire(0n);
    await assertReverts(settle(swarm), "SAITenderNotSettled");
    assert.equal((await settle(swarm)).outcome, "FAILED");
  });

  it("never fails a swarm whose tender has no time to settle by (8447-R137)", async () => {
    const { swarm, tokenId, expire } = await engaged({ settleBy: 0n });
    await expire();
    await assertReverts(settle(swarm), "SAITenderNotSettled", [tokenId]);
  });

  it("takes the accepted submission that it is pointed to, without a search", async () => {
    const { swarm, submit, rule } = await engaged();
    const [first, second] = [await submit("first"), await submit("second")];
    for (const submissionId of [first, second]) await rule("acceptFulfillment", submissionId);
    assert.equal((await settle(swarm, first)).resultHash, sha256Text("first"));
  });

  it("cannot be told to overlook an accepted submission (8447-R137)", async () => {
    for (const namesRejected of [false, true]) {
      const { swarm, submit, rule, expire } = await engaged();
      await rule("acceptFulfillment", await submit("good"));
      const rejected = await submit("poor");
      await rule("rejectFulfillment", rejected);
      await expire();
      assert.deepEqual(await settle(swarm, namesRejected ? rejected : null), {
        outcome: "ACHIEVED",
        resultHash: sha256Text("good"),
      });
    }
  });

  it("waits for work that is still pending, which a cancelled and expired tender may yet pay (8447-R137)", async () => {
    const { swarm, submit, rule, expire } = await engaged();
    const pending = await submit("late");
    await rule("cancelTask");
    await expire(2000n);
    await assertReverts(settle(swarm), "SAITenderNotSettled");
    await rule("claimUnjudged", pending);
    assert.equal((await settle(swarm)).outcome, "ACHIEVED");
  });
});
