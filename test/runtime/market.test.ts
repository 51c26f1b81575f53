import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroAddress } from "viem";
import { transfer } from "../../core/chain/call.ts";
import { Revert } from "../../core/chain/revert.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { fulfilTender } from "../../core/flows/fulfil-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { readSubmission, readTender } from "../../core/standards/tenders/tender.ts";
import { creditsOf, findTender, pendingSubmissionsOf, submissionsOf } from "../../features/market/queries.ts";
import { nodeError } from "../kernel/rig.ts";
import { CALLERS } from "../support/cell.ts";
import { ANSWER, forkPoint, inspect, listed, mine, output, post, REWARD, startFollowed } from "./support.ts";

const RESULT = sha256Text("a result");

describe("the tender index", () => {
  let rig;
  let token;
  let demander;
  let worker;
  let judge;

  before(async () => {
    rig = await startFollowed();
    ({ token } = rig.world.tenders);
    [, demander, worker, judge] = rig.chain.wallets;
  });
  after(() => rig.close());

  const judged = (offer) => post(rig, { acceptance: { judge: judge.address }, ...offer });
  const submit = (tokenId, by = worker) => by.do(token.call("submitFulfillment", [tokenId, RESULT, ""]));

  async function mint(uri, { hash = sha256Text(uri), ...terms } = {}) {
    const plain = { asset: zeroAddress, rewardPerCompletion: REWARD, maxCompletions: 0n, submitBy: 0n, settleBy: 0n };
    const all = { ...plain, epochLength: 0n, maxCompletionsPerEpoch: 0n, judgmentWindow: 60n, ...terms };
    const { address } = demander;
    const landed = await demander.do(token.call("mintTask", [address, address, judge.address, hash, hash, uri, all]));
    return token.event("TaskUpdated", landed).tokenId;
  }
  const fund = (tokenId, value = REWARD) => demander.do(token.call("fundTask", [tokenId, value], { value }));

  it("lists what is funded, uncancelled, in time and not taken, newest first (NODE-10)", async () => {
    const open = await post(rig);
    const [cancelled, taken, paid] = [await post(rig), await judged(), await post(rig)];
    const expired = await post(rig, { settleBy: (await rig.chain.now()) + 100n });
    const [unfunded, endless] = [await mint("ipfs://a"), await mint("ipfs://b", { settleBy: 2n ** 64n - 1n })];
    await fund(endless);
    await demander.do(token.call("cancelTask", [cancelled]));
    await submit(taken);
    const { task } = await inspect(rig, paid);
    await runFlow("work", fulfilTender(worker.actor, rig.world, { tokenId: paid, task, answer: ANSWER, worker: "a" }));
    await rig.chain.mineAt((await rig.chain.now()) + 200n);

    assert.deepEqual(await listed(rig), [endless, open]);
    const all = [endless, unfunded, expired, paid, taken, cancelled, open];
    const { tenders } = await output(rig, "tender_list", { includeClosed: true });
    assert.deepEqual(
      tenders.map((tender) => [BigInt(tender.tokenId), tender.open]),
      all.map((tokenId) => [tokenId, tokenId === endless || tokenId === open]),
    );

    await judge.do(token.call("rejectFulfillment", [taken, 1n]));
    assert.deepEqual(await listed(rig), [endless, taken, open]);
  });

  it("gives a page at a time, and only recent mints when asked", async () => {
    const [first, second, third] = [await post(rig), await post(rig), await post(rig)];
    assert.deepEqual(await listed(rig, { limit: 2 }), [third, second]);
    assert.deepEqual(await listed(rig, { limit: 1, before: String(second) }), [first]);

    const { fromBlock, toBlock, tenders } = await output(rig, "tender_list", { lookbackBlocks: 3 });
    assert.deepEqual([toBlock - fromBlock, tenders.map(({ tokenId }) => BigInt(tokenId))], [3, [third]]);
  });

  it("shows a tender to anyone, with its task and submissions, and leaves no decision (NODE-3)", async () => {
    const tokenId = await post(rig, { completions: 2n });
    await submit(tokenId);
    const onChain = await readTender(rig.world.tenders, tokenId);

    const answer = await rig.invoke("tender_inspect", { tokenId: String(tokenId) }, { caller: CALLERS.anonymous });
    assert.deepEqual(answer.output, {
      tokenId: String(tokenId),
      open: true,
      skill: "echo",
      demander: demander.address,
      rewardWei: String(REWARD),
      asset: zeroAddress,
      submitBy: String(onChain.terms.submitBy),
      settleBy: String(onChain.terms.settleBy),
      maxCompletions: "2",
      completions: "0",
      pending: "1",
      acceptanceAuthority: rig.world.tenders.hashlock.address,
      cancelled: false,
      escrowWei: String(2n * REWARD),
      taskHash: onChain.taskHash,
      tdHash: onChain.tdHash,
      version: "1",
      taskURI: onChain.uri,
      task: onChain.task,
      submissionCount: "1",
      submissions: [
        { id: "1", fulfiller: worker.address, status: "Pending", machineSettled: true, resultHash: RESULT },
      ],
    });
    assert.equal(await rig.cell.store.decisions.count(), 0);
  });

  it("refuses an unknown tender and a limit past 200", async () => {
    assert.deepEqual(await rig.invoke("tender_inspect", { tokenId: "999" }), {
      ok: false,
      gate: "input",
      reason: "There is no tender 999. tender_list names those that there are.",
    });
    assert.match((await rig.invoke("tender_list", { limit: 201 })).reason, /^limit: .*200/);
  });

  it("shows no task once the token commits to another (NODE-9)", async () => {
    const { taskURI, taskHash, tdHash } = await inspect(rig, await post(rig));
    const tokenId = await mint(taskURI);
    const shown = async () => inspect(rig, tokenId).then(({ skill, task }) => [skill, task?.skill ?? null]);
    assert.deepEqual(await shown(), [null, null]);

    await demander.do(token.call("updateTask", [tokenId, tdHash, taskHash]));
    assert.deepEqual(await shown(), ["echo", "echo"]);
    await demander.do(token.call("setTaskURI", [tokenId, "ipfs://elsewhere"]));
    assert.deepEqual(await shown(), [null, null]);
  });

  it("counts a gift to the vault when it shows one tender", async () => {
    const tokenId = await mint("ipfs://gift");
    await demander.do(transfer(await token.read("vaultOf", [tokenId]), REWARD));
    const { open, escrowWei } = await inspect(rig, tokenId);
    assert.deepEqual([open, escrowWei], [true, String(REWARD)]);

    await submit(tokenId);
    await judge.do(token.call("acceptFulfillment", [tokenId, 1n]));
    await listed(rig);
    assert.equal((await findTender(rig.cell.store, tokenId)).escrow, 0n);
  });

  it("is not stopped by what a stranger puts in a tender", async () => {
    const task = (members) =>
      `{"schema":"foga.task/1","packageHash":"${RESULT}","acceptance":{"mode":"judge"},${members}}`;
    const documents = [
      "not JSON",
      task(`"skill":"${"x".repeat(10_000)}","input":1`),
      task(String.raw`"skill":"\u0000\u001b[2J\ud800'; drop table tenders","input":{"__proto__":"12n"}`),
      ...[500, 2000, 8000].map((depth) => task(`"skill":"deep","input":${"[".repeat(depth)}${"]".repeat(depth)}`)),
    ];
    const uris = documents.map((text) => [`data:application/json;base64,${btoa(text)}`, sha256Text(text)]);
    const ids = [];
    for (const [uri, hash] of [...uris, ["data:;base64,%%"], ["12n"], ["\u0000"]]) ids.push(await mint(uri, { hash }));

    const { tenders } = await output(rig, "tender_list", { includeClosed: true, limit: ids.length });
    assert.deepEqual(tenders.map(({ tokenId }) => BigInt(tokenId)).reverse(), ids);
    assert.equal(tenders.at(-2).skill, "x".repeat(128));
    for (const tokenId of ids) {
      const shown = JSON.parse(JSON.stringify(await inspect(rig, tokenId)));
      assert.equal(shown.taskURI, await token.read("taskURI", [tokenId]));
    }
  });

  it("indexes a tender whose URI cannot be read", async () => {
    const tokenId = await post(rig);
    const { data } = token.call("taskURI", [tokenId]);
    rig.endpoint.on("eth_call", ([call], pass) =>
      call.data === data ? Promise.reject(nodeError("out of gas")) : pass(),
    );
    const { taskURI, task, rewardWei } = await inspect(rig, tokenId);
    rig.endpoint.off("eth_call");
    assert.deepEqual([taskURI, task, rewardWei], ["", null, String(REWARD)]);
  });

  it("knows an account's pending submissions and its credits", async () => {
    const coin = await rig.chain.deployMock("BlocklistToken");
    const fulfiller = rig.chain.wallets[4];
    await demander.do(coin.call("mint", [demander.address, REWARD]));
    const tokenId = await judged({ token: { address: coin.address, symbol: "PLN", decimals: 18 } });
    const owed = async () => {
      await rig.cell.follower.current();
      const pending = await pendingSubmissionsOf(rig.cell.store, fulfiller.address.toLowerCase());
      return [pending.map((each) => each.tokenId), await creditsOf(rig.cell.store, fulfiller.address)];
    };

    await submit(tokenId, fulfiller);
    assert.deepEqual(await owed(), [[tokenId], []]);

    await demander.do(coin.call("setBlocked", [fulfiller.address, true]));
    await judge.do(token.call("acceptFulfillment", [tokenId, 1n]));
    assert.deepEqual(await owed(), [[], [{ tokenId, amount: REWARD }]]);
    assert.equal((await findTender(rig.cell.store, tokenId)).escrow, REWARD);

    await demander.do(coin.call("setBlocked", [fulfiller.address, false]));
    await demander.do(token.call("withdrawCredit", [tokenId, fulfiller.address]));
    assert.deepEqual(await owed(), [[], []]);
    assert.equal((await findTender(rig.cell.store, tokenId)).escrow, 0n);
  });

  it("agrees with the chain after any sequence of acts, looks and reorganizations (F8)", async () => {
    const latest = (tokenId) => token.read("submissionCountOf", [tokenId]);
    const ruling = (name) => async (tokenId) => judge.do(token.call(name, [tokenId, await latest(tokenId)]));
    const acts = {
      fund: (tokenId) => fund(tokenId, 2n * REWARD),
      submit,
      accept: ruling("acceptFulfillment"),
      reject: ruling("rejectFulfillment"),
      cancel: (tokenId) => demander.do(token.call("cancelTask", [tokenId])),
      reclaim: (tokenId) => demander.do(token.call("reclaimEscrow", [tokenId])),
      give: (tokenId) => demander.do(token.call("transferFrom", [demander.address, worker.address, tokenId])),
      wait: () => mine(rig, 5),
      look: () => listed(rig),
    };
    const names = [...Object.keys(acts), "submit", "submit", "accept", "look", "look", "fork", "reorganize"];

    async function agrees(sequence) {
      const tokenId = await judged({ completions: 4n });
      let reorganize = await forkPoint(rig);
      for (const name of sequence) {
        if (name === "reorganize") await reorganize();
        if (name in acts) await acts[name](tokenId).catch((error) => assert.ok(error instanceof Revert, error));
        else reorganize = await forkPoint(rig);
      }

      await rig.cell.follower.current();
      const [indexed, real] = [await findTender(rig.cell.store, tokenId), await readTender(rig.world.tenders, tokenId)];
      for (const field of ["owner", "terms", "cancelled", "escrow", "pending", "completions", "submissionCount"]) {
        assert.deepEqual(indexed[field], real[field], field);
      }
      const submissions = await submissionsOf(rig.cell.store, tokenId, 100);
      assert.equal(BigInt(submissions.length), real.submissionCount);
      for (const { id, status, submittedAt } of submissions) {
        const found = await readSubmission(rig.world.tenders, tokenId, id);
        assert.deepEqual([status, submittedAt], [found.status, found.submittedAt]);
      }
    }
    const sequences = fc.array(fc.constantFrom(...names), { minLength: 10, maxLength: 24 });
    await fc.assert(fc.asyncProperty(sequences, agrees), { seed: 8414, numRuns: 15 });
  });
});
