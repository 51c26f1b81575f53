import assert from "node:assert/strict";
import { parseEther } from "viem";
import { readTender } from "../../core/standards/tenders/tender.ts";
import { CALLERS } from "../support/cell.ts";
import { assertRefusal, outputOf, startMarket } from "./market.ts";

const PRICE = parseEther("0.0008");

describe("posting a tender", () => {
  let rig;
  before(async () => {
    rig = await startMarket();
  });
  after(() => rig.close());

  const mint = (input, options) => rig.invoke("tender_mint", input, options);
  const read = (tokenId) => readTender(rig.world.tenders, BigInt(tokenId));

  it("mints, freezes, commits, funds and records in one transaction, as its simulation said", async () => {
    const input = rig.minting({ record: true, title: "A filing" });
    const { taskHash } = outputOf(await mint(input, { mode: "simulate" }));
    const answer = await mint(input);
    const { tokenId, recordId, settleBy } = outputOf(answer);

    assert.equal(answer.operations.length, 1);
    assert.partialDeepStrictEqual(await read(tokenId), {
      owner: rig.address,
      taskHash,
      frozen: true,
      escrow: PRICE,
      hashlock: { answerHash: input.answerHash },
      task: { input: input.input },
      terms: { settleBy: BigInt(settleBy) },
    });
    assert.equal(await rig.world.discovery.registry.read("backed", [recordId]), true);
  });

  it("never mints twice because time has passed, but does for a new jobId (NODE-7, FF-35)", async () => {
    const input = rig.minting();
    const first = await mint(input);
    await rig.chain.mineAt((await rig.chain.now()) + 10_000n);
    await rig.reopen();

    for (const again of [input, { ...input, jobId: first.jobId }, { ...input, rewardWei: `${PRICE}`, record: false }]) {
      assert.partialDeepStrictEqual(await mint(again), { idempotent: true, output: first.output });
    }
    const second = outputOf(await mint({ ...input, jobId: "second" }));
    assert.equal(BigInt(second.tokenId), BigInt(first.output.tokenId) + 1n);
  });

  it("counts its deadlines from now, however long a local chain has been idle", async () => {
    await rig.chain.rpc("evm_increaseTime", 10_000);
    const { submitBy } = outputOf(await mint(rig.minting()));
    assert.ok(BigInt(submitBy) > (await rig.chain.now()) + 3000n);
  });

  it("builds calls that pay into the minted id, even when a rival mints first (NODE-10)", async () => {
    const built = await mint(rig.minting(), { mode: "build", caller: CALLERS.builder });
    const rivals = await rig.post({ isDraft: true });
    const [{ to, data, value }] = built.calls;
    await rig.cell.sender.send({
      keys: ["built"],
      account: rig.keys.operator,
      call: { to, data, value: BigInt(value), links: [] },
    });

    assert.equal(built.as, rig.keys.operator.address);
    assert.deepEqual([(await read(rivals.id)).escrow, (await read(rivals.id + 1n)).escrow], [0n, PRICE]);
  });

  it("builds the mint alone for a stranger, and the funding once there is an id (NODE-10)", async () => {
    const { rival } = rig;
    const options = { mode: "build", caller: CALLERS.builder };
    const input = rig.minting({ as: rival.address.toLowerCase(), rewardWei: "5 ETH" });
    const sign = ({ to, data, value }) => rival.do({ to, data, value: BigInt(value) });

    const minting = await mint(input, options);
    assert.partialDeepStrictEqual(minting, { as: rival.address, later: ["freeze", "commit", "fund"] });
    assert.deepEqual(
      minting.calls.map(({ label, value }) => [label, value]),
      [["mint", "0"]],
    );
    const { tokenId } = rig.token.event("TaskUpdated", await sign(minting.calls[0]));

    const funding = { tokenId: String(tokenId), amountWei: "5 ETH", commit: true, as: rival.address };
    for (const call of (await rig.invoke("tender_fund", funding, options)).calls) await sign(call);
    assert.partialDeepStrictEqual(await read(tokenId), {
      owner: rival.address,
      frozen: true,
      escrow: parseEther("5"),
      hashlock: { answerHash: input.answerHash },
    });

    assertRefusal(await mint(input), "input", /`as` is for build mode/);
  });

  it("holds calls that are built as the cell itself to the cell's budget", async () => {
    const input = rig.minting({ as: rig.address, rewardWei: "0.2 ETH" });
    assertRefusal(await mint(input, { mode: "build" }), "budget", /perOperationValueWei/);
  });

  it("leaves a draft for tender_fund, which pays once and commits when asked", async () => {
    const { tokenId, answerHash } = outputOf(await mint(rig.minting({ fundAndCommit: false })));
    const fund = async (changes) =>
      outputOf(await rig.invoke("tender_fund", { tokenId, amountWei: "7", ...changes })).escrowWei;

    assert.deepEqual([await fund(), await fund()], ["7", "7"]);
    assert.partialDeepStrictEqual(await read(tokenId), { escrow: 7n, hashlock: { answerHash: null } });
    assert.equal(await fund({ commit: true }), "14");
    assert.deepEqual((await read(tokenId)).hashlock, { answerHash });
  });

  it("pays nothing into a tender that is over", async () => {
    const { tokenId, submission } = await rig.post();
    outputOf(await rig.invoke("tender_submit", submission));
    assertRefusal(await rig.invoke("tender_fund", { tokenId, amountWei: "1" }), "input", /paid all its completions/);
  });

  it("posts the largest input that it accepts", async () => {
    const input = { text: "x".repeat(12_288 - 11) };
    const { tokenId } = outputOf(await mint(rig.minting({ input, deliverable: "界".repeat(1000), record: true })));
    assert.deepEqual((await read(tokenId)).task.input, input);
  });

  it("refuses a request that makes no sense, and names the field", async () => {
    const deep = JSON.parse(`${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`);
    for (const [changes, reason] of [
      [{ rewardWei: "0" }, /rewardWei: must be more than zero/],
      [{ rewardWei: "0.0000000000000000001 ETH" }, /ETH is finer than one wei/],
      [{ settleIn: 60 }, /settleIn \(60\) must not be less than submitIn/],
      [{ answerHash: `0x${"0".repeat(64)}` }, /answerHash: must not be zero/],
      [{ input: { text: "x".repeat(12_288) } }, /input: must be at most 12288 bytes/],
      [{ input: deep }, /input: .* at most 32 levels/],
      [{ input: { text: "\ud800" } }, /input: .*well-formed/],
      [{ title: "\ud800" }, /well-formed/],
      [{ reward: "1" }, /Unrecognized key: "reward"/],
    ]) {
      assertRefusal(await mint(rig.minting(changes)), "input", reason);
    }

    const inTokens = await rig.post({
      token: { address: rig.token.address, symbol: "X", decimals: 18 },
      isDraft: true,
    });
    assertRefusal(
      await rig.invoke("tender_fund", { tokenId: inTokens.tokenId, amountWei: "1" }),
      "input",
      /not in ETH/,
    );
    assertRefusal(
      await rig.invoke("tender_fund", { tokenId: "999", amountWei: "1" }),
      "input",
      /There is no tender 999/,
    );
  });
});
