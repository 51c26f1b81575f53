import assert from "node:assert/strict";
import * as fc from "fast-check";
import { concat, keccak256, numberToHex, pad, zeroAddress, zeroHash } from "viem";
import { transfer } from "../../core/chain/call.ts";
import { Contract } from "../../core/chain/contract.ts";
import { TaskVaultAbi } from "../../core/generated/abis/TaskVault.ts";
import { assertReverts } from "../support/chain.ts";
import { describePublished, published } from "../support/vectors.ts";
import { Manner, RESULT, REWARD, useMarket } from "./market.ts";

describe("a tender's escrow", () => {
  const m = useMarket();
  const accept = (tender, id) => m.judge.do(tender.call("acceptFulfillment", id));
  const give = async (tender, amount) => m.stranger.do(transfer(await tender.read("vaultOf"), amount));

  async function paidIn(mock, funds) {
    const asset = await m.chain.deployMock(mock);
    const tender = await m.tender({ asset: asset.address });
    await m.funder.do(asset.call("mint", [m.funder.address, funds]));
    await m.funder.do(asset.call("approve", [m.token.address, funds]));
    const funded = await m.funder.do(tender.call("fundTask", funds));
    return { asset, tender, funded };
  }

  /** As a rebasing token would. An ERC-20 of OpenZeppelin's keeps its balances in its first slot. */
  async function shrink(asset, tender, balance) {
    const slot = keccak256(concat([pad(await tender.read("vaultOf")), zeroHash]));
    await m.chain.rpc("hardhat_setStorageAt", asset.address, slot, numberToHex(balance, { size: 32 }));
  }

  it("is in a vault of its own, which obeys only the task token (8414-R28, 8414-R29, 8414-R30, 8414-R32)", async () => {
    const [tender, other] = [await m.tender({ funds: REWARD }), await m.tender()];
    const vault = new Contract(m.chain.reader, TaskVaultAbi, await tender.read("vaultOf"));
    assert.equal(new Set([vault.address, await other.read("vaultOf"), m.token.address]).size, 3);
    assert.deepEqual(
      [await vault.read("controller"), await m.chain.reader.balance(vault.address)],
      [m.token.address, REWARD],
    );

    for (const by of [m.owner, m.publisher, m.judge, m.funder]) {
      for (const name of ["payout", "tryPayout"]) {
        await assertReverts(by.simulate(vault.call(name, [zeroAddress, by.address, 1n])), "TaskVaultNotController", [
          by.address,
        ]);
      }
    }
  });

  it("takes exactly the stated amount, from anyone, again and again (8414-R35, 8414-R36, 8414-R38)", async () => {
    const tender = await m.tender({ funds: 5n });
    assert.deepEqual(m.logged(await tender.fund(7n, m.stranger)), [
      ["TenderFunded", tender.id, m.stranger.address, 7n, 12n],
    ]);
    await assertReverts(m.funder.do({ ...tender.call("fundTask", 7n), value: 8n }), "TaskWrongValue", [7n, 8n]);
    await assertReverts(tender.fund(0n), "TaskNothingReceived");
  });

  it("takes nothing once the tender is over, so before any refund (8414-R39, 8414-R40, 8414-R83)", async () => {
    const settleBy = (await m.chain.now()) + 100n;
    const [lapsed, cancelled] = [await m.tender({ funds: REWARD, settleBy }), await m.tender()];
    await m.publisher.do(cancelled.call("cancelTask"));
    await assertReverts(cancelled.fund(1n), "TaskCancelled", [cancelled.id]);

    await assertReverts(m.owner.do(lapsed.call("reclaimResidual")), "TaskStillLive", [lapsed.id]);
    await m.chain.nextAt(settleBy);
    await assertReverts(m.funder.do(lapsed.call("reclaimEscrow")), "TaskStillLive", [lapsed.id]);
    await assertReverts(lapsed.fund(1n), "TaskPastSettleBy", [settleBy]);
    assert.deepEqual(m.logged(await m.funder.do(lapsed.call("reclaimEscrow"))), [
      ["EscrowReclaimed", lapsed.id, m.funder.address, REWARD],
    ]);
  });

  it("gives gifts to the owner alone, once nothing is pending (8414-R33, 8414-R84, 8414-R88)", async () => {
    const tender = await m.tender();
    await give(tender, REWARD);
    await tender.submit();
    await m.publisher.do(tender.call("cancelTask"));
    await assertReverts(m.owner.do(tender.call("reclaimResidual")), "TaskSubmissionsPending", [tender.id]);

    await m.judge.do(tender.call("rejectFulfillment", 1n));
    await assertReverts(m.stranger.do(tender.call("reclaimEscrow")), "TaskNothingToWithdraw", [m.stranger.address]);
    await assertReverts(m.publisher.do(tender.call("reclaimResidual")), "TaskNotOwner", [
      tender.id,
      m.publisher.address,
    ]);
    assert.deepEqual(m.logged(await m.owner.do(tender.call("reclaimResidual"))), [
      ["ResidualReclaimed", tender.id, m.owner.address, REWARD],
    ]);
  });

  it("credits a fulfiller that refuses, burns the gas or calls back (8414-R57, 8414-R58, 8414-R60, 8414-R62)", async () => {
    const fulfiller = await m.puppet();
    const tender = await m.tender({ funds: 4n * REWARD });
    const callback = tender.call("submitFulfillment", `0x${"1".repeat(64)}`, "");
    for (const reaction of [[Manner.Refuses], [Manner.BurnsGas], [Manner.Silent, callback]]) {
      await fulfiller.reacts(...reaction);
      const id = await tender.submit(fulfiller);
      const landed = await accept(tender, id);
      assert.deepEqual(m.logged(landed).at(-1), ["PayoutCredited", tender.id, id, fulfiller.address, REWARD]);
      assert.ok(landed.gasUsed < 400_000n);
    }
    assert.equal(await tender.read("creditOf", fulfiller.address), 3n * REWARD);

    const withdraw = () => m.stranger.do(tender.call("withdrawCredit", fulfiller.address));
    await fulfiller.reacts(Manner.Refuses);
    await assertReverts(withdraw(), "Refused");
    await fulfiller.reacts(Manner.Silent);
    assert.deepEqual(m.logged(await withdraw()), [["PayoutWithdrawn", tender.id, fulfiller.address, 3n * REWARD]]);
    assert.equal(await m.chain.reader.balance(fulfiller.address), 3n * REWARD);
    await assertReverts(withdraw(), "TaskNothingToWithdraw", [fulfiller.address]);
  });

  it("pushes enough gas for a contract to record the receipt (8414-R62)", async () => {
    const [fulfiller, ledger] = [await m.puppet(), await m.chain.deployMock("TenderPuppet")];
    await fulfiller.reacts(Manner.Silent, ledger.call("onCall", [Manner.Silent, m.worker.address, RESULT]));
    const tender = await m.tender({ funds: REWARD });
    const id = await tender.submit(fulfiller);
    assert.equal(await m.gain(fulfiller.address, () => accept(tender, id)), REWARD);
  });

  it("holds its lock against every call that touches money or a submission (8414-R57)", async () => {
    const fulfiller = await m.puppet(Manner.Refuses);
    const tender = await m.tender({ funds: REWARD });
    await accept(tender, await tender.submit(fulfiller));

    const withdraw = tender.call("withdrawCredit", fulfiller.address);
    const rulings = ["acceptFulfillment", "rejectFulfillment", "claimUnjudged", "releaseExpired"];
    for (const intrusion of [
      withdraw,
      tender.call("fundTask", 0n),
      tender.call("reclaimEscrow"),
      tender.call("reclaimResidual"),
      tender.call("submitFulfillment", RESULT, ""),
      tender.call("settleFulfillment", 1n, "0x"),
      ...rulings.map((name) => tender.call(name, 1n)),
    ]) {
      await fulfiller.reacts(Manner.Silent, intrusion);
      await assertReverts(m.stranger.simulate(withdraw), "ReentrancyGuardReentrantCall");
    }
  });

  it("does not refill the funders' pool from a later gift, and refunds nothing without a payment (8414-R33, 8414-R86)", async () => {
    const funder = await m.puppet(Manner.Refuses);
    const tender = await m.tender();
    await tender.fund(REWARD, funder);
    await accept(tender, await tender.submit());
    await give(tender, 7n);
    await m.publisher.do(tender.call("cancelTask"));

    const reclaim = () => funder.do(tender.call("reclaimEscrow"));
    assert.deepEqual(m.logged(await reclaim()), [["EscrowReclaimed", tender.id, funder.address, 0n]]);
    await assertReverts(reclaim(), "TaskNothingToWithdraw", [funder.address]);
  });

  it("sets no limit on the gas of a withdrawal (8414-R63)", async () => {
    const fulfiller = await m.puppet();
    await fulfiller.reacts(Manner.Silent, m.mintCall());
    const tender = await m.tender({ funds: REWARD });
    await accept(tender, await tender.submit(fulfiller));

    const withdraw = () => m.stranger.do(tender.call("withdrawCredit", fulfiller.address));
    assert.equal(await m.gain(fulfiller.address, withdraw), REWARD);
  });

  it("is funded, pays and refunds in a token that returns nothing (8414-R37, F19)", async () => {
    const { asset, tender } = await paidIn("SilentToken", REWARD + 5n);
    await assertReverts(tender.fund(1n), "TaskWrongValue", [0n, 1n]);
    await accept(tender, await tender.submit());
    await m.publisher.do(tender.call("cancelTask"));
    await m.funder.do(tender.call("reclaimEscrow"));

    const balances = [m.worker, m.funder].map(({ address }) => asset.read("balanceOf", [address]));
    assert.deepEqual(await Promise.all(balances), [REWARD, 5n]);
  });

  it("counts what arrives of a token that takes a fee (8414-R37, 8414-R41)", async () => {
    const { tender, funded } = await paidIn("FeeToken", 1000n);
    assert.deepEqual(m.logged(funded), [["TenderFunded", tender.id, m.funder.address, 990n, 990n]]);
  });

  it("owes a blocklisted fulfiller its reward, and refunds the rest meanwhile (8414-R61, F20)", async () => {
    const { asset, tender } = await paidIn("BlocklistToken", REWARD + 5n);
    await m.funder.do(asset.call("setBlocked", [m.worker.address, true]));
    await accept(tender, await tender.submit());
    await m.publisher.do(tender.call("cancelTask"));
    assert.equal(m.token.event("EscrowReclaimed", await m.funder.do(tender.call("reclaimEscrow"))).amount, 5n);

    await m.funder.do(asset.call("setBlocked", [m.worker.address, false]));
    await m.worker.do(tender.call("withdrawCredit", m.worker.address));
    assert.equal(await asset.read("balanceOf", [m.worker.address]), REWARD);
  });

  it("lets no other submission reserve or take what is credited (8414-R48, 8414-R61)", async () => {
    const { asset, tender } = await paidIn("BlocklistToken", 2n * REWARD);
    await m.funder.do(asset.call("setBlocked", [m.worker.address, true]));
    await accept(tender, await tender.submit());
    const second = await tender.submit(m.stranger);
    await assertReverts(tender.submit(m.stranger), "TaskEscrowTooLow", [0n, REWARD]);

    await shrink(asset, tender, REWARD + 30n);
    assert.equal(await tender.read("lockedEscrowOf"), 30n);
    await assertReverts(accept(tender, second), "TaskEscrowTooLow", [30n, REWARD]);
  });

  it("shares a shrunken balance among the funders, and gives the last what is left (8414-R41, 8414-R85)", async () => {
    const { asset, tender } = await paidIn("PlainToken", 100n);
    await m.stranger.do(asset.call("mint", [m.stranger.address, 100n]));
    await m.stranger.do(asset.call("approve", [m.token.address, 100n]));
    await m.stranger.do(tender.call("fundTask", 100n));
    await m.publisher.do(tender.call("cancelTask"));
    const refundOf = async (by) => m.token.event("EscrowReclaimed", await by.do(tender.call("reclaimEscrow"))).amount;

    await shrink(asset, tender, 100n);
    assert.equal(await refundOf(m.funder), 50n);
    await shrink(asset, tender, 20n);
    assert.equal(await refundOf(m.stranger), 20n);
  });

  it("waits for a shrunken balance, and never both pays and credits on a garbled reply (8414-R48, 8414-R55, 8414-R59)", async () => {
    const asset = await m.chain.deployMock("GarbledToken");
    const tender = await m.tender({ asset: asset.address });
    const setEscrow = async (amount) => m.funder.do(asset.call("setBalance", [await tender.read("vaultOf"), amount]));
    await setEscrow(REWARD);
    await tender.submit();

    await setEscrow(REWARD - 1n);
    assert.equal(await tender.read("lockedEscrowOf"), REWARD - 1n);
    await assertReverts(accept(tender, 1n), "TaskEscrowTooLow", [REWARD - 1n, REWARD]);

    await setEscrow(REWARD);
    await accept(tender, 1n);
    assert.deepEqual(
      [await tender.read("creditOf", m.worker.address), await asset.read("balanceOf", [m.worker.address])],
      [REWARD, 0n],
    );
  });

  it("refunds each funder its share in any order, and leaves nothing behind (8414-R34, 8414-R85, 8414-R86, 8414-R87)", async () => {
    const amount = fc.bigInt({ min: 1n, max: 3n * REWARD });
    const story = fc.record({
      contributions: fc.array(amount, { minLength: 3, maxLength: 3 }),
      gift: amount,
      order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
      wanted: fc.bigInt({ min: 0n, max: 3n }),
    });
    const sharesHold = fc.asyncProperty(story, async ({ contributions, gift, order, wanted }) => {
      const funders = m.chain.wallets.slice(10);
      const tender = await m.tender();
      for (const [index, contribution] of contributions.entries()) await tender.fund(contribution, funders[index]);
      await give(tender, gift);

      const funded = contributions.reduce((a, b) => a + b);
      let left = funded + gift;
      for (let done = 0n; done < wanted && left >= REWARD; done++, left -= REWARD)
        await accept(tender, await tender.submit());
      await m.publisher.do(tender.call("cancelTask"));

      const pool = left < funded ? left : funded;
      for (const index of order) {
        const { amount } = m.token.event("EscrowReclaimed", await funders[index].do(tender.call("reclaimEscrow")));
        assert.equal(amount, (contributions[index] * pool) / funded);
        left -= amount;
      }
      if (left > 0n) await m.owner.do(tender.call("reclaimResidual"));
      assert.equal(await tender.read("escrowBalanceOf"), 0n);
    });
    await fc.assert(sharesHold, { seed: 8414, numRuns: 12 });
  });

  describePublished("the escrow vectors", () => {
    it("hold at every step", async () => {
      for (const { name, steps } of published(8414, "vectors", "derived-escrow-scenarios.json").cases) {
        const tender = await m.tender();
        const fulfiller = await m.puppet();
        const funders = { A: m.chain.wallets[10], B: m.chain.wallets[11], C: m.chain.wallets[12] };
        let oldest = 0n;
        const operations = {
          fund: ({ by, amount }) => tender.fund(BigInt(amount), funders[by]),
          gift: ({ amount }) => give(tender, BigInt(amount)),
          submit: () => tender.submit(fulfiller),
          accept: () => accept(tender, ++oldest),
          reject: () => m.judge.do(tender.call("rejectFulfillment", ++oldest)),
          cancel: () => m.publisher.do(tender.call("cancelTask")),
          reclaimEscrow: ({ by }) => funders[by].do(tender.call("reclaimEscrow")),
          reclaimResidual: () => m.owner.do(tender.call("reclaimResidual")),
          withdrawCredit: () => m.stranger.do(tender.call("withdrawCredit", fulfiller.address)),
          async acceptCredited() {
            await fulfiller.reacts(Manner.Refuses);
            await accept(tender, ++oldest);
            await fulfiller.reacts(Manner.Silent);
          },
        };

        for (const step of steps) {
          const attempt = operations[step.op](step);
          const refused =
            { submit: "TaskEscrowTooLow" }[step.op] ??
            (step.after.pending ? "TaskSubmissionsPending" : "TaskNothingToWithdraw");
          const landed = await (step.reverts ? assertReverts(attempt, refused) : attempt);
          if (step.paid) assert.equal(m.logged(landed)[0].at(-1), BigInt(step.paid), name);

          const state = ["escrowBalanceOf", "lockedEscrowOf", "pendingOf"].map((view) => tender.read(view));
          state.push(tender.read("creditOf", fulfiller.address));
          assert.deepEqual(await Promise.all(state), Object.values(step.after).map(BigInt), `${name}: ${step.op}`);
        }
      }
    });
  });
});
