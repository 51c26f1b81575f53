import assert from "node:assert/strict";
import { createServer } from "node:http";
import { join } from "node:path";
import { stub } from "../../agent/models/stub.ts";
import { cellActor } from "../../core/cell/actor.ts";
import { deployTenderAdapter, registerPolicy } from "../../core/flows/council.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { councilPolicy } from "../../core/standards/decisions/policy.ts";
import { deliverableOf } from "../../core/standards/tenders/deliverable.ts";
import { readTaskFolder } from "../../features/hiring/folder.ts";
import { FEATURES } from "../../features/index.ts";
import { startNode } from "../../node/run.ts";
import { RUNNER } from "../../node/runner/tools.ts";
import { runCell } from "../../tasks/node/run.ts";
import { assertRefusal, outputOf, ROOMY } from "../gates/market.ts";
import { CALLERS } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { listening } from "../support/http.ts";
import { until } from "../support/waiting.ts";
import { CHECKER, SKILL, writeFolder, writeSkill } from "./factoring.ts";
import { GOOD, REWARD, startHiring, WINDOW } from "./support.ts";

const JUNK = '{"factors":[1,91]}';

describe("hiring", () => {
  let h, buyer, worker, judge;
  before(async () => {
    h = await startHiring();
    ({ buyer, worker, judge } = h);
  });
  after(() => h.close());

  const first = (tokenId) => ({ tokenId, submissionId: "1" });
  const precheck = (tokenId) => worker.invoke("tender_precheck", { tokenId });
  const setBuyerPolicy = (policy) => buyer.reopen({ config: { policy } });
  const setWorkerPolicy = (policy) => h.reopenWorker({ policy });

  /** A tender that a key posts, funds and judges. */
  async function postByKey(by, changes) {
    const offer = {
      task: { skill: SKILL, packageHash: h.packageHash, input: { number: 91 } },
      acceptance: { judge: by.address, profile: "x-foga-person-v1" },
      reward: 10n ** 15n,
      settleBy: (await h.chain.now()) + 86_400n,
      judgmentWindow: WINDOW,
      ...changes,
    };
    return String((await runFlow("", postTender(by.actor, h.world, offer))).tokenId);
  }

  it("pays a good answer, rejects junk in time and claims against a silent judge, with nobody acting after the posting (8414-R73, 8414-R117)", async () => {
    const becomes = (status, ...submission) =>
      until(async () => (await h.statusOf(...submission).catch(() => undefined)) === status);
    const tokenId = await h.post();
    await h.handIn(tokenId, JUNK);

    const buying = await startNode({ catalog: buyer.catalog, features: FEATURES });
    const working = await runCell(worker.catalog, { model: stub, http: false });
    try {
      await becomes("Accepted", tokenId, 2n).finally(buying.stop);
      assert.deepEqual([await h.statusOf(tokenId), await h.held(worker)], ["Rejected", REWARD]);

      const unjudged = await h.post();
      await becomes("Pending", unjudged);
      await h.skip(WINDOW + 1n);
      await becomes("Accepted", unjudged);
    } finally {
      await working.stop();
    }
    assert.equal(await h.held(worker), 2n * REWARD);
    assert.equal((await h.token.scan("FulfillmentClaimedUnjudged")).length, 1);
  });

  describe("a buyer's node", () => {
    it("rejects while its guardian has suspended it, and while its budget is spent (NODE-11)", async () => {
      const [suspended, spent] = [await h.post(), await h.post()];
      outputOf(await buyer.invoke("guardian_suspend", { reason: "drill" }));
      await h.handIn(suspended, JUNK);
      await h.tick(buyer);
      assertRefusal(await buyer.invoke("tender_post", h.posting()), "safety", /only reduce risk/, { passing: true });
      outputOf(await buyer.invoke("guardian_resume", { reason: "over" }));

      await setBuyerPolicy({ budget: { dailyGasWei: "1" } });
      await h.handIn(spent, JUNK);
      await h.tick(buyer);
      assertRefusal(await buyer.invoke("tender_post", h.posting()), "budget", /dailyGasWei/, { passing: true });
      await setBuyerPolicy({ budget: ROOMY });

      assert.deepEqual([await h.statusOf(suspended), await h.statusOf(spent)], ["Rejected", "Rejected"]);
    });

    it("rejects at once what is malformed, is not what was hashed, or crashes the checker (8414-R112)", async () => {
      const tokenId = await h.post();
      for (const [answer, changes] of [
        ["not JSON"],
        ["{}"],
        ["[".repeat(9000) + "]".repeat(9000)],
        [GOOD, { resultHash: sha256Text("another") }],
        [GOOD, { uri: "" }],
        [GOOD, { uri: "file:///answer.json" }],
      ]) {
        await h.handIn(tokenId, answer, changes);
        await h.tick(buyer);
        assert.equal(await h.token.read("pendingOf", [BigInt(tokenId)]), 0n);
      }
      const reasons = [
        /SyntaxError/,
        /TypeError/,
        /^fail: The checker said/,
        /does not hash/,
        /no data: or HTTP/,
        /no data: or HTTP/,
      ];
      const told = await h.told(buyer, tokenId);
      for (const [index, reason] of reasons.entries()) assert.match(told[index], reason);
      assert.equal(await h.token.read("completionsOf", [BigInt(tokenId)]), 0n);
    });

    it("does not pay whoever copies a worker's hash and URI", async () => {
      const [original, copied] = [await h.post(), await h.post()];
      outputOf(await h.work(original));
      const [{ args }] = await h.token.scan("FulfillmentSubmitted", { args: { tokenId: BigInt(original) } });
      await h.handIn(copied, "", { resultHash: args.resultHash, uri: args.resultURI });

      await h.tick(buyer);
      assert.deepEqual([await h.statusOf(original), await h.statusOf(copied)], ["Accepted", "Rejected"]);
      assert.match((await h.told(buyer, copied))[0], /^fail: .*may be a copy/);
    });

    it("rejects an answer that the checker never gets through, also after a late restart", async () => {
      const checker =
        "export default ({ answer }) => { for (const all = []; answer.factors; ) all.push(new ArrayBuffer(2 ** 26)); };";
      const tokenId = await h.post({ checker });
      await h.handIn(tokenId, GOOD);
      await h.skip(WINDOW - 100n);
      await h.tick(buyer);
      assert.equal(await h.statusOf(tokenId), "Rejected");
      assert.match((await h.told(buyer, tokenId))[0], /^fail: .*memory/);
    });

    it("gives unreachable work ten minutes: it pays if the server comes back, and rejects if not", async () => {
      let isUp = false;
      const server = createServer(({ url }, response) =>
        isUp && url === "/back" ? response.end(deliverableOf(GOOD, h.stranger.address)) : response.writeHead(503).end(),
      );
      const { url } = await listening(server);
      const [back, gone] = [await h.post(), await h.post()];
      await h.handIn(back, GOOD, { uri: `${url}/back` });
      await h.handIn(gone, GOOD.replace("7,13", "13,7"), { uri: `${url}/gone` });
      const statuses = async () => [await h.statusOf(back), await h.statusOf(gone)];

      const turn = h.watch(buyer);
      try {
        await turn();
        assert.deepEqual(await statuses(), ["Pending", "Pending"]);
        isUp = true;
        await h.skip(700n);
        await turn();
      } finally {
        server.close().closeAllConnections();
      }
      assert.deepEqual(await statuses(), ["Accepted", "Rejected"]);
      assert.equal(outputOf(await buyer.invoke("submission_fetch", first(back))).answer, GOOD);
    });

    it("off a development chain, rejects at once but waits a minute before it pays", async () => {
      const [good, junk] = [await h.post(), await h.post()];
      await h.handIn(good, GOOD);
      await h.handIn(junk, JUNK);
      const cell = { ...buyer.cell, chain: { ...buyer.cell.chain, isDevelopment: false } };
      const turn = h.watch({ cell, invoke: buyer.invoke });

      await turn();
      assert.deepEqual([await h.statusOf(good), await h.statusOf(junk)], ["Pending", "Rejected"]);
      await h.skip(60n);
      await turn();
      assert.equal(await h.statusOf(good), "Accepted");
    });

    it("fetches a large deliverable from the worker, who serves it only once it is mined", async () => {
      const tokenId = await h.post({ input: { number: 91, padding: 900_000 } });
      const { resultHash } = outputOf(await worker.invoke("skill_run", { skill: SKILL, tokenId }));
      const url = `${await worker.cell.store.facts.get("served-at")}/content/${resultHash}`;
      outputOf(await worker.invoke("tender_submit", { tokenId, resultHash }, { mode: "simulate" }));
      assert.equal((await fetch(url)).status, 404);

      outputOf(await h.work(tokenId));
      const [{ args }] = await h.token.scan("FulfillmentSubmitted", { args: { tokenId: BigInt(tokenId) } });
      assert.equal(args.resultURI, url);
      await h.tick(buyer);
      assert.equal(await h.statusOf(tokenId), "Accepted");
      assert.equal(
        JSON.parse(outputOf(await buyer.invoke("submission_fetch", first(tokenId))).answer).notes.length,
        900_000,
      );
    });

    it("cancels a tender that draws a flood of junk, and takes its funds back", async () => {
      const held = await h.held(buyer);
      await setBuyerPolicy({ hiring: { maxRejections: 7 } });
      const tokenId = await h.post();
      for (let count = 0; count < 7; count++) {
        assert.equal(await h.token.read("isTenderCancelled", [BigInt(tokenId)]), false);
        await h.handIn(tokenId, JUNK, { uri: "" });
        await h.tick(buyer);
      }
      await h.tick(buyer);
      await h.tick(buyer);
      assert.deepEqual([await h.token.read("isTenderCancelled", [BigInt(tokenId)]), await h.held(buyer)], [true, held]);
    });

    it("takes back what nobody earned, past an unproven submission to a hashlock too (8414-R78)", async () => {
      const held = await h.held(buyer);
      const tokenId = await h.post({ submitIn: 100 });
      const { skill, packageHash, input } = h.posting();
      const minting = { skill, packageHash, input, answerHash: sha256Text("42"), rewardWei: "5 USD" };
      const times = { submitIn: 100, settleIn: 100, judgmentWindowSeconds: 100 };
      await h.handIn(outputOf(await buyer.invoke("tender_mint", { ...minting, ...times })).tokenId, JUNK);
      assertRefusal(await buyer.invoke("tender_reclaim", { tokenId }), "input", /has not ended/, { passing: true });
      assert.equal(await h.held(buyer), held - 2n * REWARD);

      await h.skip(300n);
      await h.tick(buyer);
      await h.tick(buyer);
      assert.equal(await h.held(buyer), held);
    });

    it("spends no gas on a stranger's tender that names it as judge", async () => {
      const tokenId = await postByKey(h.minter, {
        acceptance: { judge: buyer.cell.address, profile: "x-foga-person-v1" },
      });
      await h.handIn(tokenId, JUNK, { uri: "" });
      await h.tick(buyer);
      assert.deepEqual([await h.statusOf(tokenId), await h.told(buyer, tokenId)], ["Pending", []]);
    });

    it("never accepts its own work", async () => {
      const tokenId = await h.post({ judgedBy: "person" });
      const submit = h.token.call("submitFulfillment", [BigInt(tokenId), sha256Text(GOOD), ""]);
      await buyer.cell.chain.pin.poll();
      await cellActor(buyer.cell.sender.signer(buyer.keys.owner), buyer.cell.address).send("own", { submit });

      assertRefusal(await buyer.invoke("submission_accept", first(tokenId)), "input", /nobody accepts their own work/);
      await h.tick(buyer);
      assert.deepEqual(await h.told(buyer, tokenId), ["fail: It is the judge's own work."]);
    });
  });

  describe("judged by people", () => {
    it("waits for a person, who lists, fetches and rules", async () => {
      const [kept, refused] = [await h.post({ judgedBy: "person" }), await h.post({ judgedBy: "person" })];
      outputOf(await h.work(kept));
      await h.handIn(refused, JUNK);
      await h.tick(buyer);

      const { submissions } = outputOf(await buyer.invoke("submission_list", {}));
      assert.deepEqual(
        submissions.map(({ tokenId, fulfiller, status }) => [tokenId, fulfiller, status]),
        [
          [kept, worker.cell.address, "Pending"],
          [refused, h.stranger.address, "Pending"],
        ],
      );
      assert.equal(outputOf(await buyer.invoke("submission_fetch", first(kept))).answer, GOOD);
      outputOf(await buyer.invoke("submission_accept", first(kept)));
      outputOf(await buyer.invoke("submission_reject", first(refused)));
      assert.deepEqual([await h.statusOf(kept), await h.statusOf(refused)], ["Accepted", "Rejected"]);
      assertRefusal(await buyer.invoke("submission_reject", first(kept)), "input", /already Accepted/);
    });

    it("warns once at each stage of a window that closes on something undecided (8414-R69)", async () => {
      const tokenId = await h.post({ judgedBy: "person" });
      await h.handIn(tokenId, GOOD);
      const turn = h.watch(buyer);
      for (const seconds of [1n, 1n, 1900n, 1n, 1400n, 400n]) {
        await h.skip(seconds);
        await turn();
      }
      const warnings = ["judgment-needed", "judgment-due", "judgment-urgent", "judgment-missed"];
      assert.deepEqual((await h.told(buyer, tokenId)).slice(1), warnings);
      assertRefusal(await buyer.invoke("submission_reject", first(tokenId)), "input", /window closed \d+ s ago/);
      outputOf(await buyer.invoke("submission_accept", first(tokenId)));
    });

    it("lets only the operator and the poster rule, and no model that may not spend", async () => {
      const posted = await buyer.invoke("tender_post", h.posting({ judgedBy: "person" }), { caller: CALLERS.agent });
      const { tokenId } = outputOf(posted);
      await h.handIn(tokenId, GOOD);
      const accept = (caller) => buyer.invoke("submission_accept", first(tokenId), { caller });

      assertRefusal(await accept(CALLERS.otherAgent), "permission", /the caller who posted/);
      assertRefusal(
        await buyer.invoke("tender_cancel", { tokenId }, { caller: CALLERS.otherAgent }),
        "permission",
        /who posted/,
      );
      assertRefusal(await accept(RUNNER), "budget", /may earn, but not spend/);
      outputOf(await accept(CALLERS.agent));
    });

    it("names a council only if it can rule in time, and warns while it has not (8414-R119)", async () => {
      const { actor, address } = h.minter;
      const { spec } = councilPolicy({ authority: address, judges: [address], k: 1, window: 1000n, appealWindow: 60n });
      const policyId = await runFlow("", registerPolicy(actor, h.world.decisions, spec));
      const terms = { task: h.token.address, policyId, margin: 100n };
      const adapter = await runFlow("", deployTenderAdapter(actor, h.world.decisions, terms));
      const post = (changes) =>
        buyer.invoke("tender_post", h.posting({ judgedBy: "council", judge: adapter.address, ...changes }));

      assertRefusal(await post({ judge: h.dollar.address }), "input", /not a council's adapter/);
      // The procedure takes 2160 s, so a node would find the case too late to open.
      assertRefusal(await post({ judgmentWindowSeconds: 2161 }), "input", /may take 2760 s/);

      const [foreign, code] = [`0x${"a1".repeat(20)}`, await h.chain.rpc("eth_getCode", adapter.address, "latest")];
      await h.chain.rpc("hardhat_setCode", foreign, `${code}00`);
      await h.skip(1n);
      await buyer.cell.chain.pin.poll();
      assertRefusal(await post({ judge: foreign }), "input", /on which this node would open a case/);

      const { tokenId } = outputOf(await post());
      await h.handIn(tokenId, GOOD);
      await h.minter.do(adapter.call("open", [BigInt(tokenId), 1n]));
      await h.skip(WINDOW / 2n + 1n);
      await h.tick(buyer);
      assert.deepEqual(await h.told(buyer, tokenId), ["judgment-due"]);
    });
  });

  it("has a third cell fetch the skill, run it again and pay only for the same answer", async () => {
    const rerun = { judgedBy: "rerun", judge: judge.cell.address };
    const tokenId = await h.post(rerun);
    await h.handIn(tokenId, GOOD.replace("7,13", "13,7"));
    await h.tick(judge);
    outputOf(await h.work(tokenId));
    assertRefusal(
      await buyer.invoke("submission_accept", { tokenId, submissionId: "2" }),
      "input",
      /not for this cell/,
    );
    await h.tick(judge);
    assert.deepEqual([await h.statusOf(tokenId), await h.statusOf(tokenId, 2n)], ["Rejected", "Accepted"]);

    writeSkill(worker.cell.config.skills.dir, { name: "guess", isDeterministic: false });
    const { packageHash } = outputOf(await worker.invoke("skill_mint", { skill: "guess" }));
    const refusal = await buyer.invoke("tender_post", h.posting({ ...rerun, skill: "guess", packageHash }));
    assertRefusal(refusal, "input", /does not say that it is deterministic/);
  });

  it("judges in a way that another feature adds, and rejects what makes that way fail (8414-R113)", async () => {
    const acceptance = { judge: judge.cell.address, profile: "x-length-v1", criteria: 5 };
    const [fitting, breaking] = [await postByKey(h.minter, { acceptance }), await postByKey(h.minter, { acceptance })];
    assertRefusal(await precheck(fitting), "verifier", /"x-length-v1", which this node does not know/);

    const byLength = {
      profile: "x-length-v1",
      judge: async ({ task, answer }) => ({
        verdict: answer.length === task.acceptance.criteria ? "pass" : answer.bug(),
        reason: "",
      }),
    };
    const config = { policy: { hiring: { judgesFor: [h.minter.address] } } };
    await judge.reopen({ config, features: [...FEATURES, { judgings: [byLength] }] });
    await h.handIn(fitting, "12345");
    await h.handIn(breaking, "123");
    await h.tick(judge);
    assert.deepEqual([await h.statusOf(fitting), await h.statusOf(breaking)], ["Accepted", "Pending"]);
    await h.skip(WINDOW / 2n);
    await h.tick(judge);
    assert.equal(await h.statusOf(breaking), "Rejected");
  });

  describe("posting", () => {
    it("refuses, before any money moves, what could not be judged", async () => {
      for (const [changes, reason] of [
        [{ checker: undefined }, /Nothing says how/],
        [{ checker: "export default () => true;" }, /passes the answer null/],
        [
          { checker: "export default ({ input, answer }) => answer.every((n) => input.number % n === 0);" },
          /passes the answer \[\]/,
        ],
        [{ checker: "export default ({ answer }) => answer.error === undefined;" }, /passes the answer \{\}/],
        [{ checker: "check.js" }, /Give a module's source/],
        [{ checker: "export default (" }, /SyntaxError/],
        [{ checker: "export const check = () => false;" }, /default/],
        [{ checker: `${CHECKER}//${"x".repeat(19_000)}` }, /characters on chain/],
        [{ judgedBy: "person", checker: CHECKER }, /would never run/],
        [{ judgedBy: "rerun" }, /needs another cell/],
        [{ judgmentWindowSeconds: 599 }, /judgmentWindowSeconds/],
        [{ judge: h.stranger.address }, /is not a cell's account/],
        [{ input: { numbers: [2 ** 53] } }, /must be given as text/],
        [{ reward: "0 USD" }, /more than zero/],
        [{ reward: "0.0000001 USD" }, /6 decimals/],
      ]) {
        assertRefusal(await buyer.invoke("tender_post", h.posting(changes)), "input", reason);
      }
    });

    it("pays in a token that returns nothing, and leaves no allowance behind (ACC-19, F19, F21)", async () => {
      const tokenId = await h.post({ reward: "2.5 USDT", jobId: undefined });
      assert.equal(await h.post({ reward: " 02.50usdt", jobId: undefined }), tokenId);
      outputOf(await buyer.invoke("tender_fund", { tokenId, amountWei: "1 USDT" }));
      assertRefusal(await buyer.invoke("tender_fund", { tokenId, amountWei: "1 USD" }), "input", /not in USD/);
      assert.equal(await h.tether.read("allowance", [buyer.cell.address, h.token.address]), 0n);

      outputOf(await h.work(tokenId));
      await h.tick(buyer);
      await h.tick(buyer);
      assert.deepEqual(
        [await h.held(worker, h.tether), await h.held(buyer, h.tether)],
        [2_500_000n, 1000n * REWARD - 2_500_000n],
      );
    });

    it("reads a task folder the same however it was saved, and names what is wrong with one", async () => {
      const task = {
        schema: "foga.hire/1",
        skill: SKILL,
        packageHash: h.packageHash,
        input: { number: 91 },
        reward: "5 USD",
      };
      const read = (files) => readTaskFolder(writeFolder(join(scratchDir(), "task"), files));
      const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`;

      const clean = await read({
        "task.json": task,
        "check.js": CHECKER,
        "TASK.md": "# Factor\n\n91",
        "notes.txt": "private",
      });
      const saved = {
        "Task.JSON": windows(JSON.stringify(task, null, 2)),
        "Check.js": windows(CHECKER),
        "task.md": windows("# Factor\n\n91"),
      };
      assert.deepEqual(await read(saved), clean);
      outputOf(await buyer.invoke("tender_post", clean, { mode: "simulate" }));

      await assert.rejects(read({ "check.js": CHECKER }), /has no task\.json/);
      await assert.rejects(read({ "task.json": { ...task, rewad: "1" } }), /nearest known field is reward/);
      await assert.rejects(
        read({ "task.json": task, "check.js": Buffer.from(CHECKER, "utf16le") }),
        /holds no UTF-8 text/,
      );
    });
  });

  describe("a worker", () => {
    it("works for a token only from that token's floor", async () => {
      assertRefusal(
        await precheck(await h.post({ reward: "0.99 USD" })),
        "policy",
        /0\.99 USD is under the floor of 1 USD/,
      );
    });

    it("keeps a reward that a blocklist held back as a credit, and withdraws it later (8414-R58, F20)", async () => {
      const [tokenId, held] = [await h.post(), await h.held(worker)];
      const block = (isBlocked) => h.minter.do(h.dollar.call("setBlocked", [worker.cell.address, isBlocked]));
      outputOf(await h.work(tokenId));
      await block(true);
      await h.tick(buyer);
      await h.tick(worker);
      assert.deepEqual([await h.statusOf(tokenId), await h.held(worker)], ["Accepted", held]);

      await block(false);
      await h.tick(worker);
      assert.equal(await h.held(worker), held + REWARD);
    });

    it("submits nothing that the checker would reject, that is not its own, or that it does not have", async () => {
      const prime = await h.post({ input: { number: 97 } });
      assertRefusal(await h.work(prime), "verifier", /would reject this answer.*not its factors/);

      const tokenId = await h.post();
      assertRefusal(
        await h.work(tokenId, { resultHash: sha256Text(GOOD) }),
        "verifier",
        /does not cover the cell's address/,
      );
      assertRefusal(await h.work(tokenId, { resultHash: sha256Text("?") }), "verifier", /judge would get nothing/);
      assertRefusal(await h.work(tokenId, { runReceipt: {} }), "input", /not a receipt/);
    });

    it("submits nothing that it has no room to serve", async () => {
      await h.reopenWorker({ runtime: { http: { maxContentBytes: 1000 } } });
      assertRefusal(await h.work(await h.post({ input: { number: 91, padding: 2000 } })), "input", /has no room/);
      await h.reopenWorker({ runtime: { http: { maxContentBytes: 2 ** 30 } } });
    });

    it("trusts no judge of its own, and none who may stay silent too long (8414-R131)", async () => {
      await setWorkerPolicy({ tenders: { acceptance: [...h.acceptance, "anyone"] } });
      for (const own of [worker.cell.address, worker.keys.operator.address]) {
        assertRefusal(
          await precheck(await h.post({ judgedBy: "person", judge: own })),
          "verifier",
          /nobody accepts their own work/,
        );
      }
      const slow = await h.post({ judgmentWindowSeconds: 15 * 86_400 });
      assertRefusal(await precheck(slow), "verifier", /maxJudgmentWindowSeconds is 1209600/);
    });

    it("risks only so much on strangers, counting what they rejected (8414-R131)", async () => {
      await setWorkerPolicy({ tenders: { maxRiskWei: "0.002 ETH" } });
      const [one, two, three] = h.chain.wallets.slice(5);
      const tenders = [await postByKey(one), await postByKey(two), await postByKey(three)];
      const rule = (by, ruling, tokenId) => by.do(h.token.call(ruling, [BigInt(tokenId), 1n]));
      for (const tokenId of tenders.slice(0, 2)) outputOf(await h.work(tokenId));

      await rule(one, "rejectFulfillment", tenders[0]);
      assertRefusal(await precheck(tenders[0]), "verifier", /already handed in its work/);
      assertRefusal(await precheck(tenders[2]), "verifier", /beside 0\.002 ETH .* maxRiskWei allows/, {
        passing: true,
      });
      outputOf(await precheck(await h.post({ reward: "0.002 ETH" })));
      assertRefusal(await precheck(await h.post({ reward: "101 USD" })), "verifier", /maxRisk allows 100 USD/);

      await rule(two, "acceptFulfillment", tenders[1]);
      outputOf(await precheck(tenders[2]));
    });

    it("keeps even a short answer out of the transaction that submits it, where others could read that", async () => {
      await setWorkerPolicy({ tenders: { revealAtOnce: false } });
      const tokenId = await h.post({ input: { number: 221 } });
      outputOf(await h.work(tokenId));
      const [{ args }] = await h.token.scan("FulfillmentSubmitted", { args: { tokenId: BigInt(tokenId) } });
      assert.match(args.resultURI, /^http:.*\/content\//);
      await h.tick(buyer);
      assert.equal(await h.statusOf(tokenId), "Accepted");
    });

    it("reveals a hashlock's answer only once its submission holds the reward, unless told to do both at once", async () => {
      await setWorkerPolicy({ tenders: { acceptance: ["hashlock"], revealAtOnce: false } });
      const tokenId = await postByKey(h.minter, { acceptance: { answerHash: sha256Text(GOOD) } });
      const answer = await h.work(tokenId);

      assert.equal(outputOf(answer).status, "Accepted");
      const sent = await Promise.all(
        answer.operations.map(({ txHash }) => h.chain.rpc("eth_getTransactionByHash", txHash)),
      );
      assert.deepEqual(
        sent.map(({ input }) => input.includes(Buffer.from(GOOD).toString("hex"))),
        [false, true],
      );
    });
  });
});
