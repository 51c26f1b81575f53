import assert from "node:assert/strict";
import { numberToHex, parseEther, parseGwei, stringToHex } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { attest, registerScheme } from "../../core/flows/standing.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { attestedDescriptor, ladder } from "../../core/standards/standing/descriptors.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import { readTender } from "../../core/standards/tenders/tender.ts";
import { CALLERS } from "../support/cell.ts";
import { until } from "../support/waiting.ts";
import { assertRefusal, outputOf, policyGates, REWARD, SKILL, startMarket } from "./market.ts";

describe("taking a tender", () => {
  let rig;
  before(async () => {
    rig = await startMarket();
    await rig.setPolicy({ tenders: { acceptance: ["hashlock", rig.judge.address] } });
  });
  after(() => rig.close());

  const precheck = ({ tokenId }) => rig.invoke("tender_precheck", { tokenId });
  const submit = ({ submission }, changes, options) =>
    rig.invoke("tender_submit", { ...submission, ...changes }, options);

  it("goes from the pre-check through a real run to payment, in one transaction (NODE-7)", async () => {
    const input = { document: "sample-filing.txt" };
    const { answer } = outputOf(await rig.invoke("skill_run", { skill: SKILL, input }));
    const { tokenId } = await rig.post({
      answer,
      isKnown: false,
      task: { skill: SKILL, packageHash: rig.packageHash, input },
    });
    const [balance, sent] = [await rig.balance(), await rig.sentByOperator()];
    const as = { caller: CALLERS.agent };

    const { gates, tender, jobId } = outputOf(await rig.invoke("tender_precheck", { tokenId }, as));
    assert.deepEqual(
      gates.map(({ gate }) => gate),
      ["scan", "band", "lease", ...policyGates(rig), "judge", "witness", "size"],
    );
    assert.deepEqual([jobId, await rig.cell.store.jobs.find(jobId)], [`tender:${tokenId}:c0`, undefined]);

    const { resultHash, runReceipt } = outputOf(
      await rig.invoke("skill_run", { skill: SKILL, input: tender.task.input, tokenId }, as),
    );
    const paid = outputOf(await rig.invoke("tender_submit", { tokenId, resultHash, runReceipt }, as));
    assert.partialDeepStrictEqual(paid, {
      jobId,
      submissionId: "1",
      status: "Accepted",
      paidWei: `${REWARD}`,
      creditWei: "0",
    });
    assert.deepEqual([await rig.balance(), await rig.sentByOperator()], [balance + REWARD, sent + 1]);
  });

  it("answers a repeat with the same payment, and makes a next completion a new job (NODE-7)", async () => {
    const tender = await rig.post({ completions: 2n });
    const answers = [await submit(tender), await submit(tender), await submit(tender)];

    assert.deepEqual(
      answers.map(({ jobId, idempotent }) => [jobId.split(":")[2], idempotent]),
      [
        ["c0", undefined],
        ["c1", undefined],
        ["c1", true],
      ],
    );
    assert.deepEqual(answers[2].output, answers[1].output);
    assertRefusal(await submit(tender, {}, { caller: CALLERS.agent }), "policy", /2 are paid/);
  });

  it("leaves judged work pending, with the URI that it was given", async () => {
    const tender = await rig.post({ isJudged: true, isKnown: false });
    const output = outputOf(await submit(tender, { resultURI: "ipfs://work" }));

    assert.partialDeepStrictEqual(output, { status: "Pending", paidWei: "0" });
    const [{ args }] = await rig.token.scan("FulfillmentSubmitted", { args: { tokenId: tender.id } });
    assert.partialDeepStrictEqual(args, {
      fulfiller: rig.address,
      resultHash: tender.resultHash,
      resultURI: "ipfs://work",
    });
  });

  it("puts independent submissions in one block, and lets only one job take each tender (NODE-10)", async () => {
    const tenders = [await rig.post(), await rig.post(), await rig.post()];
    const [balance, sent] = [await rig.balance(), await rig.sentByOperator()];

    await rig.withoutMining(async () => {
      for (const answer of await Promise.all(tenders.map((tender) => submit(tender, {}, { patienceMs: 1 })))) {
        assertRefusal(answer, "pending", /still running/, { passing: true });
      }
      assertRefusal(await submit(tenders[0], { jobId: "again" }), "policy", /Another job/, { passing: true });
      await until(async () => (await rig.sentByOperator()) === sent + 3);
    });
    assert.equal(await rig.balance(), balance + 3n * REWARD);
    assert.equal((await submit(tenders[0])).idempotent, true);
  });

  it("builds a settlement only for a caller who may act, since its calls hold the answer", async () => {
    const tender = await rig.post();
    const secret = stringToHex(tender.answer).slice(2);

    assertRefusal(await submit(tender, {}, { mode: "build", caller: CALLERS.builder }), "permission", /level act/);
    const simulated = await submit(tender, {}, { mode: "simulate", caller: CALLERS.builder });
    assert.equal(outputOf(simulated).paidWei, `${REWARD}`);
    assert.ok((await submit(tender, {}, { mode: "build", caller: CALLERS.agent })).calls[0].data.includes(secret));
  });

  describe("the policy gate", () => {
    it("refuses for good what can never pay enough, or in time", async () => {
      const now = await rig.chain.now();
      const cancelled = await rig.post({ isDraft: true });
      await rig.demander.do(rig.token.call("cancelTask", [cancelled.id]));
      const token = { address: rig.token.address, symbol: "X", decimals: 18 };

      for (const [tender, reason] of [
        [await rig.post({ token, isDraft: true }), /policy.tokens gives no minReward/],
        [await rig.post({ reward: parseEther("0.0001") - 1n }), /under the floor of 0.0001 ETH/],
        [await rig.post({ submitBy: now + 500n }), /left to submit, and 600 are needed/],
        [await rig.post({ submitBy: 0n, settleBy: now + 500n }), /left to submit/],
        [cancelled, /cancelled/],
      ]) {
        assertRefusal(await precheck(tender), "policy", reason);
        assertRefusal(await submit(tender), "policy", reason);
      }
    });

    it("takes a deadline of zero for none, and gives settling a window of its own", async () => {
      await rig.setPolicy({ tenders: { minSettleWindowSeconds: 100_000 } });
      assertRefusal(await precheck(await rig.post()), "policy", /left to settle, and 100000 are needed/);
      outputOf(await precheck(await rig.post({ settleBy: 0n })));
      await rig.setPolicy({ tenders: { minSettleWindowSeconds: 600 } });
    });

    it("counts a tender as taken while a pending submission fills its slot (NODE-10)", async () => {
      const tender = await rig.post({ isJudged: true });
      await rig.rival.do(rig.token.call("submitFulfillment", [tender.id, sha256Text("junk"), ""]));
      assertRefusal(await precheck(tender), "policy", /0 are paid and 1 pending/, { passing: true });

      await rig.judge.do(rig.token.call("rejectFulfillment", [tender.id, 1n]));
      outputOf(await precheck(tender));
    });

    it("waits while the fees would eat the reward", async () => {
      const tender = await rig.post();
      const setBaseFee = async (gwei) => {
        await rig.chain.rpc("hardhat_setNextBlockBaseFeePerGas", numberToHex(parseGwei(gwei)));
        await rig.chain.rpc("evm_mine");
      };

      await setBaseFee("3");
      for (const ask of [precheck, submit])
        assertRefusal(await ask(tender), "policy", /fees of earning it/, { passing: true });
      await setBaseFee("1");
      outputOf(await precheck(tender));
      outputOf(await submit(tender));
      await setBaseFee("0");
    });

    it("wants the demander at the required level, and refuses a level that it cannot read", async () => {
      const tender = await rig.post();
      const issuer = rig.rival;
      const withScheme = (schemeId) =>
        rig.reopen({ config: { identity: { standing: { schemeId, issuers: [issuer.address] } } } });

      await rig.setPolicy({ tenders: { counterpartyMinLevel: 2 } });
      assertRefusal(await precheck(tender), "policy", /names no scheme/);
      await withScheme(sha256Text("no such scheme"));
      assertRefusal(await precheck(tender), "policy", /cannot be read/);

      const scheme = attestedDescriptor({
        name: "Trust",
        version: "1.0.0",
        description: "Who pays.",
        dimensions: ["behavior"],
        ...ladder(["none", "known", "trusted"]),
      });
      const schemeId = await runFlow("", registerScheme(issuer.actor, rig.world.standing, scheme));
      await withScheme(schemeId);
      const grant = (level) => {
        const subject = accountSubject(rig.world.chainId, rig.demander.address);
        return runFlow("", attest(issuer.actor, rig.world.standing, { subject, schemeId, level, expiresAt: 0n }));
      };
      await grant(1);
      assertRefusal(await precheck(tender), "policy", /has level 1, and needs 2/, { passing: true });
      await grant(2);
      outputOf(await precheck(tender));
      await rig.setPolicy({ tenders: { counterpartyMinLevel: 0 } });
    });
  });

  describe("the verifier gate", () => {
    const fund = ({ id }) => rig.demander.do(rig.token.call("fundTask", [id, REWARD], { value: REWARD }));
    const commit = ({ id }, answer) =>
      rig.demander.do(rig.world.tenders.hashlock.call("commitAnswer", [rig.token.address, id, sha256Text(answer)]));

    it("waits for the funds and then for the commitment, which must be the task's (NODE-9)", async () => {
      const [honest, lying] = [await rig.post({ isDraft: true }), await rig.post({ isDraft: true })];
      assertRefusal(await submit(honest), "policy", /vault holds 0/, { passing: true });
      for (const tender of [honest, lying]) await fund(tender);
      assertRefusal(await submit(honest), "verifier", /No answer is committed/, { passing: true });

      await commit(honest, honest.answer);
      await commit(lying, honest.answer);
      assertRefusal(await submit(lying), "verifier", /not the one that the task names/);
      outputOf(await submit(honest));
    });

    it("lets no submission out that could not settle (NODE-9)", async () => {
      const tender = await rig.post({ isKnown: false });
      const sent = await rig.sentByOperator();

      await rig.know("a wrong answer");
      assertRefusal(await submit(tender), "verifier", /No run of this cell gave the answer/);
      await rig.know(tender.answer);
      assertRefusal(await submit(tender, { resultHash: sha256Text(tender.answer) }), "verifier", /resultHash is not/);
      assert.equal(await rig.sentByOperator(), sent);
    });

    it("reads no task that the token does not commit to (NODE-9)", async () => {
      const [tender, other] = [await rig.post(), await rig.post()];
      const { uri } = await readTender(rig.world.tenders, other.id);
      await rig.demander.do(rig.token.call("setTaskURI", [tender.id, uri]));
      assertRefusal(await submit(tender), "skill", /no inline foga.task\/1/);
    });

    it("trusts only the authorities that the owner named", async () => {
      const selfJudged = await rig.post({ acceptance: { judge: rig.demander.address } });
      assertRefusal(await precheck(selfJudged), "verifier", new RegExp(`by ${rig.demander.address}, which is not in`));

      await rig.setPolicy({ tenders: { acceptance: [rig.judge.address] } });
      assertRefusal(await precheck(await rig.post()), "verifier", /by a hashlock, which is not in/);
    });
  });
});
