import assert from "node:assert/strict";
import { parseEther } from "viem";
import { budgetUse } from "../../features/budget/books.ts";
import { until } from "../support/waiting.ts";
import { assertRefusal, outputOf, ROOMY, SKILL, startMarket } from "./market.ts";

const PRICE = parseEther("0.0008");

describe("the budget", () => {
  let rig;
  before(async () => {
    rig = await startMarket();
  });
  after(() => rig.close());

  const mint = (changes, options) => rig.invoke("tender_mint", rig.minting(changes), options);
  const use = () => budgetUse(rig.cell);
  const limit = (budget) => rig.setPolicy({ budget: { ...ROOMY, ...budget } });
  const atOnce = async (act) =>
    Object.groupBy(await Promise.all(Array.from({ length: 50 }, act)), ({ gate = "allowed" }) => gate);

  it("has room, by default, for a skill, a recorded tender and work on the first day", async () => {
    const defaults = {
      dailyValueWei: undefined,
      perOperationValueWei: undefined,
      dailyGasWei: undefined,
      maxConcurrentCommitments: undefined,
    };
    await rig.setPolicy({ budget: defaults });
    assert.equal((await use()).fees.limitWei, parseEther("0.005"));

    outputOf(await mint({ rewardWei: "0.001 ETH", record: true }));
    outputOf(await rig.invoke("tender_submit", (await rig.post()).submission));
    assertRefusal(await mint({ rewardWei: "0.005 ETH" }), "budget", /over the 0.001 ETH that one act may pay/);
  });

  it("does not set income against what was paid out, and forgets that after 24 hours", async () => {
    await limit({ dailyValueWei: "0.0015 ETH" });
    assertRefusal(await mint(), "budget", /needs 0.0008 ETH of the 0.0015 ETH .* 0.001 ETH is spent/, {
      passing: true,
    });
    assertRefusal(await mint({ rewardWei: "0.002 ETH" }), "budget", /needs 0.002 ETH of the 0.0015 ETH/);

    await rig.cell.store.db
      .updateTable("operations")
      .set({ updated_at: Date.now() - 86_400_001 })
      .execute();
    await rig.cell.store.db
      .updateTable("spent")
      .set((row) => ({ hour: row("hour", "-", 86_400_000) }))
      .execute();
    outputOf(await mint());
  });

  it("admits of fifty acts at once only those that the value book holds (NODE-5, FF-33)", async () => {
    await limit({ dailyValueWei: `${(await use()).value.spentWei + 3n * PRICE}` });
    const [balance, sent] = [await rig.balance(), await rig.sentByOperator()];
    const { allowed, budget } = await atOnce(() => mint());

    assert.deepEqual([allowed.length, budget.length], [3, 47]);
    assert.deepEqual([await rig.balance(), await rig.sentByOperator()], [balance - 3n * PRICE, sent + 3]);
  });

  it("admits of fifty acts at once only those that the fee book holds, and counts what they cost (NODE-5)", async () => {
    const { tokenId } = await rig.post({ isDraft: true });
    const { spentWei } = (await use()).fees;
    const room = parseEther("0.001");
    await limit({ dailyGasWei: `${spentWei + room}` });
    const gas = () => rig.chain.reader.balance(rig.keys.operator.address);
    const before = await gas();

    const { allowed, budget } = await atOnce((_, index) =>
      rig.invoke("tender_fund", { tokenId, amountWei: `${index + 1}` }),
    );
    const paid = before - (await gas());
    assert.equal(allowed.length + budget.length, 50);
    assert.ok(paid > room / 3n && paid <= room, `${paid}`);
    assert.partialDeepStrictEqual((await use()).fees, { spentWei: spentWei + paid, reservedWei: 0n });
  });

  it("reserves an act's value and its own gas from the moment that it is allowed (NODE-5, FF-22)", async () => {
    await limit();
    const [before, sent] = [await use(), await rig.sentByOperator()];
    let during;
    await rig.withoutMining(async () => {
      await mint({ record: true }, { patienceMs: 0 });
      during = await use();
      await until(async () => (await rig.sentByOperator()) > sent);
    });

    const after = await use();
    assert.deepEqual([during.value.reservedWei, after.value.reservedWei], [PRICE, 0n]);
    assert.equal(after.value.spentWei, before.value.spentWei + PRICE);
    assert.ok(during.fees.reservedWei >= after.fees.spentWei - before.fees.spentWei);
  });

  it("counts a tender as a commitment until it is settled", async () => {
    await rig.setPolicy({ budget: { maxConcurrentCommitments: 2 }, tenders: { acceptance: [rig.judge.address] } });
    const tenders = [];
    while (tenders.length < 4) tenders.push(await rig.post({ isJudged: true }));
    const submit = ({ submission }) => rig.invoke("tender_submit", submission);

    const answers = await Promise.all(tenders.map(submit));
    const { true: taken, false: left } = Object.groupBy(tenders, (_, index) => answers[index].ok);
    assert.deepEqual([taken.length, (await use()).resources.commitments], [2, 2]);
    assertRefusal(await submit(left[0]), "budget", /2 unsettled commitments/, { passing: true });

    await rig.judge.do(rig.token.call("acceptFulfillment", [taken[0].id, 1n]));
    outputOf(await submit(left[0]));
  });

  it("wants gas in the operator's hands to take a tender, and the amount in the cell's to fund one", async () => {
    await limit({ dailyGasWei: "400 ETH", perOperationValueWei: "9 ETH", dailyValueWei: "9 ETH" });
    const { tokenId } = await rig.post({ isJudged: true });
    assertRefusal(await rig.invoke("tender_precheck", { tokenId }), "budget", /needs 100 ETH/, { passing: true });
    assertRefusal(await mint({ rewardWei: "2 ETH" }), "budget", /The cell holds .* this pays 2 ETH/, { passing: true });
  });

  it("leaves out what the guardian sends, and counts skill runs and today's model calls", async () => {
    const before = await use();
    outputOf(await rig.invoke("skill_run", { skill: SKILL, input: { document: "sample-filing.txt" } }));
    outputOf(await rig.invoke("guardian_suspend", { reason: "drill" }));
    await rig.cell.store.facts.set("model-use:2000-01-01", { calls: 9, tokens: 900 });
    await rig.cell.store.facts.set(`model-use:${before.model.day}`, { calls: 3, tokens: 300 });

    const { fees, model, resources } = await use();
    assert.deepEqual([fees, model.calls, resources.skillRuns], [before.fees, 3, before.resources.skillRuns + 1]);
  });
});
