import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { sha256Text } from "../../core/formats/json.ts";
import { assertReverts } from "../support/chain.ts";
import { RESULT, REWARD, TERMS, useMarket, WINDOW } from "./market.ts";

describe("a tender's terms", () => {
  const m = useMarket();

  it("are those of the mint, whatever happens to the task (8414-R5, 8414-R6, 8414-R23)", async () => {
    const terms = {
      maxCompletions: 9n,
      submitBy: 2n ** 40n,
      settleBy: 2n ** 41n,
      epochLength: 60n,
      maxCompletionsPerEpoch: 2n,
    };
    const minted = await m.publisher.do(m.mintCall(terms));
    assert.deepEqual(m.logged(minted).at(-1), ["AcceptanceAuthorityChanged", 1n, zeroAddress, m.judge.address]);

    await m.publisher.do(m.token.call("updateTask", [1n, RESULT, RESULT]));
    assert.deepEqual(await m.token.read("tenderTermsOf", [1n]), { ...TERMS, ...terms });
  });

  it("must make sense (8414-R24, 8414-R25, 8414-R26, 8414-R27)", async () => {
    const mint = (terms) => m.publisher.simulate(m.mintCall(terms));
    await assertReverts(mint({ rewardPerCompletion: 0n }), "TaskZeroReward");
    await assertReverts(mint({ submitBy: 2n, settleBy: 1n }), "TaskDeadlinesOutOfOrder", [2n, 1n]);
    await assertReverts(mint({ epochLength: 60n }), "TaskPacingIncomplete");
    await assertReverts(mint({ maxCompletionsPerEpoch: 1n }), "TaskPacingIncomplete");
    await assertReverts(mint({ judgmentWindow: 0n, authority: m.hashlock.address }), "TaskZeroJudgmentWindow");
    await assertReverts(mint({ authority: zeroAddress }), "PackageZeroAuthority");
    await assertReverts(mint({ asset: m.stranger.address }), "TaskAssetNotAContract", [m.stranger.address]);
    await mint({ submitBy: 2n });
  });
});

describe("a submission", () => {
  const m = useMarket();

  it("is numbered within its tender, and records who, what, when and for which version (8414-R42, 8414-R43)", async () => {
    await (await m.tender({ funds: REWARD })).submit();
    const tender = await m.tender({ funds: REWARD });
    await m.publisher.do(tender.call("updateTask", RESULT, sha256Text("next")));

    const landed = await m.worker.do(tender.call("submitFulfillment", RESULT, "ar://result"));
    assert.deepEqual(m.logged(landed), [["FulfillmentSubmitted", 2n, 1n, m.worker.address, RESULT, "ar://result", 2n]]);
    assert.deepEqual(await tender.read("submissionOf", 1n), {
      fulfiller: m.worker.address,
      resultHash: RESULT,
      taskVersion: 2n,
      submittedAt: await m.chain.now(),
      machineSettled: false,
      status: 0,
    });
    assert.equal(await tender.read("submissionCountOf"), 1n);
    for (const id of [0n, 2n]) await assertReverts(tender.read("submissionOf", id), "TaskUnknownSubmission", [id]);
  });

  it("needs a result hash (8414-R44)", async () => {
    await assertReverts((await m.tender({ funds: REWARD })).submit(m.worker, zeroHash), "TaskZeroResultHash");
  });

  it("is in time up to the deadline's own second, and not after it or a cancellation, by absolute times (8414-R45, FF-32)", async () => {
    const deadline = (await m.chain.now()) + 100n;
    const [early, late, cancelled] = [
      await m.tender({ funds: 2n * REWARD, submitBy: deadline }),
      await m.tender({ funds: REWARD, settleBy: deadline }),
      await m.tender({ funds: REWARD }),
    ];
    await m.publisher.do(cancelled.call("cancelTask"));

    await m.chain.nextAt(deadline);
    await early.submit();
    await assertReverts(early.submit(), "TaskPastSubmitBy", [deadline]);
    await assertReverts(late.submit(), "TaskPastSettleBy", [deadline]);
    await assertReverts(cancelled.submit(), "TaskCancelled", [cancelled.id]);
  });

  it("reserves a completion (8414-R46, 8414-R53)", async () => {
    const tender = await m.tender({ funds: 9n * REWARD, maxCompletions: 1n });
    await tender.submit();
    await assertReverts(tender.submit(), "TaskCompletionsExhausted", [tender.id]);

    await m.judge.do(tender.call("acceptFulfillment", 1n));
    await assertReverts(tender.submit(), "TaskCompletionsExhausted", [tender.id]);
    await assertReverts(m.judge.do(tender.call("acceptFulfillment", 1n)), "TaskCompletionsExhausted", [tender.id]);
  });

  it("reserves a reward (8414-R47, 8414-R48)", async () => {
    const tender = await m.tender({ funds: 2n * REWARD - 1n });
    await tender.submit();
    assert.deepEqual([await tender.read("pendingOf"), await tender.read("lockedEscrowOf")], [1n, REWARD]);
    await assertReverts(tender.submit(), "TaskEscrowTooLow", [REWARD - 1n, REWARD]);
  });
});

describe("a tender's judge", () => {
  const m = useMarket();

  it("alone rules and hands the role over (8414-R8, 8414-R9, 8414-R10, 8414-R11)", async () => {
    const tender = await m.tender({ funds: REWARD });
    await tender.submit();
    await m.owner.do(m.token.call("transferFrom", [m.owner.address, m.stranger.address, tender.id]));
    const calls = [
      tender.call("acceptFulfillment", 1n),
      tender.call("rejectFulfillment", 1n),
      tender.call("setAcceptanceAuthority", m.worker.address),
    ];
    for (const by of [m.stranger, m.publisher, m.worker]) {
      for (const call of calls)
        await assertReverts(by.simulate(call), "TaskNotAcceptanceAuthority", [tender.id, by.address]);
    }
    for (const by of [m.stranger, m.judge]) {
      await assertReverts(by.simulate(tender.call("cancelTask")), "PackageNotUpdateAuthority");
    }

    await assertReverts(m.judge.do(tender.call("setAcceptanceAuthority", zeroAddress)), "PackageZeroAuthority");
    assert.deepEqual(m.logged(await m.judge.do(calls[2])), [
      ["AcceptanceAuthorityChanged", tender.id, m.judge.address, m.worker.address],
    ]);
    assert.equal(await tender.read("acceptanceAuthorityOf"), m.worker.address);
  });

  it("pays a pending submission once, also on a frozen task (8414-R16, 8414-R51, 8414-R56)", async () => {
    const tender = await m.tender();
    await m.publisher.do(tender.call("freezeTask"));
    await tender.fund(2n * REWARD);
    await tender.submit();

    const accept = (id) => m.judge.do(tender.call("acceptFulfillment", id));
    const gained = await m.gain(m.worker.address, async () =>
      assert.deepEqual(m.logged(await accept(1n)), [["FulfillmentAccepted", tender.id, 1n, m.worker.address, REWARD]]),
    );
    assert.deepEqual(
      [gained, await tender.status(1n), await tender.read("pendingOf"), await tender.read("completionsOf")],
      [REWARD, "Accepted", 0n, 1n],
    );
    await assertReverts(accept(1n), "TaskSubmissionNotPending", [1n]);
    await assertReverts(accept(2n), "TaskUnknownSubmission", [2n]);
  });

  it("rejects for good and moves no money, and the worker may try again (8414-R67, 8414-R68)", async () => {
    const tender = await m.tender({ funds: REWARD, maxCompletions: 1n });
    await tender.submit();
    assert.deepEqual(m.logged(await m.judge.do(tender.call("rejectFulfillment", 1n))), [
      ["FulfillmentRejected", tender.id, 1n],
    ]);
    assert.deepEqual([await tender.status(1n), await tender.read("escrowBalanceOf")], ["Rejected", REWARD]);

    await assertReverts(m.judge.do(tender.call("acceptFulfillment", 1n)), "TaskSubmissionNotPending");
    await m.chain.mineAt((await tender.deadline(1n)) + 1n);
    await assertReverts(m.worker.do(tender.call("claimUnjudged", 1n)), "TaskSubmissionNotPending");
    assert.equal(await tender.submit(), 2n);
  });

  it("can reject to the window's last second, and after it only accept (8414-R69)", async () => {
    const tender = await m.tender({ funds: REWARD });
    await m.chain.nextAt(await tender.deadline(await tender.submit()));
    await m.judge.do(tender.call("rejectFulfillment", 1n));

    const deadline = await tender.deadline(await tender.submit());
    await m.chain.nextAt(deadline + 1n);
    await assertReverts(m.judge.do(tender.call("rejectFulfillment", 2n)), "TaskWindowClosed", [deadline]);
    await m.judge.do(tender.call("acceptFulfillment", 2n));
  });

  it("pays the worker by staying silent, whatever the demander does (8414-R52, 8414-R73, 8414-R74, 8414-R75, 8414-R80)", async () => {
    const settleBy = (await m.chain.now()) + 100n;
    const tender = await m.tender({ funds: REWARD, settleBy });
    const deadline = await tender.deadline(await tender.submit());
    await m.publisher.do(tender.call("cancelTask"));

    await m.chain.nextAt(deadline);
    await assertReverts(m.stranger.do(tender.call("claimUnjudged", 1n)), "TaskWindowOpen", [deadline]);
    await assertReverts(m.judge.do(tender.call("acceptFulfillment", 1n)), "TaskPastSettleBy", [settleBy]);
    await assertReverts(m.stranger.do(tender.call("releaseExpired", 1n)), "TaskWrongPath", [false]);

    const gained = await m.gain(m.worker.address, async () =>
      assert.deepEqual(m.logged(await m.stranger.do(tender.call("claimUnjudged", 1n))), [
        ["FulfillmentClaimedUnjudged", tender.id, 1n, m.worker.address, deadline],
        ["FulfillmentAccepted", tender.id, 1n, m.worker.address, REWARD],
      ]),
    );
    assert.equal(gained, REWARD);
  });

  it("keeps the longest window open, without overflow (8414-R72)", async () => {
    const judgmentWindow = 2n ** 64n - 1n;
    const tender = await m.tender({ funds: REWARD, judgmentWindow });
    await tender.submit();
    const deadline = (await m.chain.now()) + judgmentWindow;
    await assertReverts(m.worker.do(tender.call("claimUnjudged", 1n)), "TaskWindowOpen", [deadline]);
    await m.judge.do(tender.call("rejectFulfillment", 1n));
  });

  it("still rules on what was pending at a cancellation (8414-R81, 8414-R82)", async () => {
    const tender = await m.tender({ funds: 2n * REWARD });
    await tender.submit();
    await tender.submit();
    const binding = await tender.read("taskOf");

    assert.deepEqual(m.logged(await m.publisher.do(tender.call("cancelTask"))), [["TenderCancelled", tender.id]]);
    await assertReverts(m.publisher.do(tender.call("cancelTask")), "TaskCancelled", [tender.id]);
    const views = ["isTenderCancelled", "taskOf", "isTaskFrozen", "lockedEscrowOf"].map((name) => tender.read(name));
    assert.deepEqual(await Promise.all(views), [true, binding, false, 2n * REWARD]);

    await m.judge.do(tender.call("acceptFulfillment", 1n));
    await m.judge.do(tender.call("rejectFulfillment", 2n));
    assert.equal(await tender.read("escrowBalanceOf"), REWARD);
  });

  it("is paced by epoch, as claims are and submissions are not (8414-R50, 8414-R54, 8414-R76)", async () => {
    const epochLength = 10n * WINDOW;
    const epoch = (await m.chain.now()) / epochLength + 1n;
    await m.chain.mineAt(epoch * epochLength);
    const tender = await m.tender({ funds: 2n * REWARD, epochLength, maxCompletionsPerEpoch: 1n });
    await m.judge.do(tender.call("acceptFulfillment", await tender.submit()));
    await m.chain.mineAt((await tender.deadline(await tender.submit())) + 1n);

    for (const name of ["acceptFulfillment", "claimUnjudged"]) {
      await assertReverts(m.judge.do(tender.call(name, 2n)), "TaskEpochExhausted", [tender.id, epoch]);
    }
    await m.chain.nextAt((epoch + 1n) * epochLength);
    await m.worker.do(tender.call("claimUnjudged", 2n));
    assert.deepEqual(await Promise.all([0n, 1n, 2n].map((n) => tender.read("completionsInEpochOf", epoch + n))), [
      1n,
      1n,
      0n,
    ]);
  });
});
