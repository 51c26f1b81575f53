import assert from "node:assert/strict";
import { stringToHex } from "viem";
import { tendersFeature } from "../../features/tenders/feature.ts";
import { settlementWatcher } from "../../features/tenders/settlement.ts";
import { tickOnce } from "../../node/run.ts";
import { CALLERS } from "../support/cell.ts";
import { assertRefusal, outputOf, REWARD, ROOMY, startMarket } from "./market.ts";

const SPENT = { dailyValueWei: "0", perOperationValueWei: "0", dailyGasWei: "0", maxConcurrentCommitments: 0 };

describe("collecting what the cell has earned, with every budget spent (NODE-11)", () => {
  let rig;
  before(async () => {
    rig = await startMarket({ budget: ROOMY });
    await rig.setPolicy({ budget: SPENT });
  });
  after(() => rig.close());

  async function pending(offer) {
    const tender = await rig.post(offer);
    await rig.submitByHand(tender);
    return tender;
  }
  const settle = ({ tokenId }, changes, options) =>
    rig.invoke("tender_settle", { tokenId, submissionId: "1", ...changes }, options);
  const withdraw = ({ tokenId }) => rig.invoke("credit_withdraw", { tokenId });
  const skip = async (seconds) => rig.chain.mineAt((await rig.chain.now()) + seconds);
  const tick = () => tickOnce(rig.catalog, [tendersFeature]);

  /** What the cell gains while `work` runs. */
  async function gainBy(work) {
    const before = await rig.balance();
    await work();
    return (await rig.balance()) - before;
  }

  it("settles by an answer, by a proof or by the stored run", async () => {
    const [first, second, third] = [
      await pending({ isKnown: false }),
      await pending({ isKnown: false }),
      await pending(),
    ];
    assertRefusal(await settle(first), "input", /No stored run/);
    assertRefusal(await settle(first, { answer: "wrong" }), "wallet", /TaskVerificationFailed/);
    assertRefusal(await settle(first, { answer: "a", proof: "0x61" }), "input", /not both/);
    assertRefusal(await settle(third, {}, { mode: "build", caller: CALLERS.builder }), "permission", /level act/);

    const gain = await gainBy(async () => {
      for (const answer of [
        await settle(first, { answer: first.answer }),
        await settle(second, { proof: stringToHex(second.answer) }),
        await settle(third),
      ]) {
        assert.partialDeepStrictEqual(outputOf(answer), { status: "Accepted", paidWei: `${REWARD}`, creditWei: "0" });
      }
    });
    assert.equal(gain, 3n * REWARD);
    assertRefusal(await settle(third, { jobId: "again" }), "input", /already Accepted/);
  });

  it("settles only its own submissions, and only in time", async () => {
    const theirs = await rig.post();
    await rig.rival.do(rig.token.call("submitFulfillment", [theirs.id, theirs.resultHash, ""]));
    assertRefusal(await settle(theirs), "input", /has no submission 1/);
    assertRefusal(await settle({ tokenId: "999" }), "input", /There is no tender 999/);

    const late = await pending({ settleBy: (await rig.chain.now()) + 60n });
    await skip(100n);
    assertRefusal(await settle(late), "input", /time to settle tender \d+ is over/);
  });

  it("withdraws each credit that a tender leaves, and refuses when there is none", async () => {
    const tender = await pending({ isJudged: true, completions: 2n });
    assertRefusal(await withdraw(tender), "input", /no credit/);
    await rig.submitByHand(tender);

    for (const submissionId of [1n, 2n]) {
      await rig.acceptUndelivered(tender, submissionId);
      const gain = await gainBy(async () => assert.equal(outputOf(await withdraw(tender)).withdrawnWei, `${REWARD}`));
      assert.equal(gain, REWARD);
    }
  });

  it("has a watcher that settles, withdraws, and claims what a judge left unjudged (NODE-16)", async () => {
    await pending();
    const unknown = await pending({ isKnown: false });
    await rig.acceptUndelivered(await pending({ isJudged: true }));
    const unjudged = await pending({ isJudged: true, judgmentWindow: 300n });
    assertRefusal(await settle(unjudged), "input", /judge has \d+ s left/, { passing: true });

    assert.equal(await gainBy(tick), 2n * REWARD);
    await skip(301n);
    await rig.know(unknown.answer);
    assert.equal(await gainBy(tick), 2n * REWARD);

    const decided = await rig.cell.store.decisions.count();
    await tick();
    assert.equal(await rig.cell.store.decisions.count(), decided);
  });

  it("tries a failed settlement again as a new job, five times at most (NODE-16)", async () => {
    const { jobs } = rig.cell.store;
    for (const failures of [4, 5]) {
      const { tokenId } = await pending();
      for (let attempt = 1; attempt <= failures; attempt++) {
        const job = {
          id: `due:settle:${tokenId}:1:${attempt}`,
          kind: "tender_settle",
          caller: "watcher",
          reserve: { value: 0n, fees: 0n },
        };
        await jobs.advance(await jobs.accept(job), { status: "failed" });
      }
      assert.equal(await gainBy(tick), failures < 5 ? REWARD : 0n);
    }
  });

  it("is not asked again at every block while a suspension refuses it, but at once after the resume (NODE-16)", async () => {
    await pending();
    outputOf(await rig.invoke("guardian_suspend", { reason: "drill" }));
    const answers = [];
    const invoke = async (name, input) => answers[answers.push(await rig.invoke(name, input)) - 1];
    const turn = settlementWatcher.start({ cell: rig.cell, invoke });
    const takeTurn = async (logs = []) => turn({ head: await rig.cell.follower.catchUp(), logs, isAfresh: false });

    await takeTurn();
    await takeTurn();
    const { txHash } = outputOf(await rig.invoke("guardian_resume", { reason: "over" }));
    const [binding] = settlementWatcher.contracts(rig.cell);
    const { logs } = await rig.chain.reader.receipt(txHash);
    await takeTurn(logs.filter(({ address }) => address === binding.toLowerCase()));

    assert.deepEqual(
      answers.map(({ gate = "allowed" }) => gate),
      ["safety", "allowed"],
    );
  });
});
