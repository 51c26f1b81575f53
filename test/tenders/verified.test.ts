import assert from "node:assert/strict";
import { stringToHex, zeroHash } from "viem";
import { sha256Text } from "../../core/formats/json.ts";
import { answerKeyOf, resultHashOf } from "../../core/standards/tenders/hashlock.ts";
import { assertReverts } from "../support/chain.ts";
import { describePublished, published } from "../support/vectors.ts";
import { Manner, RESULT, REWARD, useMarket } from "./market.ts";

const ANSWER = "forty-two";

describe("a tender with a verifier", () => {
  const m = useMarket();
  const commit = (tender, answerHash = sha256Text(ANSWER)) =>
    m.hashlock.call("commitAnswer", [m.token.address, tender.id, answerHash]);
  const settle = (tender, id, answer = ANSWER) =>
    m.stranger.do(tender.call("settleFulfillment", id, stringToHex(answer)));
  const isMachineSettled = async (tender) => (await tender.read("submissionOf", await tender.submit())).machineSettled;

  async function answered(terms = {}) {
    const tender = await m.tender({ funds: 2n * REWARD, authority: m.hashlock.address, ...terms });
    await m.publisher.do(commit(tender));
    await tender.submit(m.worker, resultHashOf(ANSWER, m.worker.address));
    return tender;
  }

  it("pays for the right proof from anyone, also after a wrong one (8414-R64, 8414-R65, 8414-R66)", async () => {
    const tender = await answered();
    await assertReverts(settle(tender, 1n, "forty-one"), "TaskVerificationFailed", [tender.id, 1n]);
    assert.equal(await m.gain(m.worker.address, () => settle(tender, 1n)), REWARD);
    await assertReverts(settle(tender, 1n), "TaskSubmissionNotPending", [1n]);
  });

  it("pays nothing for a copied result hash (8414-R120)", async () => {
    const tender = await answered();
    const copy = await tender.submit(m.stranger, resultHashOf(ANSWER, m.worker.address));
    await assertReverts(settle(tender, copy), "TaskVerificationFailed", [tender.id, copy]);
  });

  it("lets a copied answer earn only while a completion is free, which a mined submission prevents (8414-R120, 8414-R126)", async () => {
    const copy = (tender) => tender.submit(m.stranger, resultHashOf(ANSWER, m.stranger.address));
    const single = await answered({ maxCompletions: 1n });
    await assertReverts(copy(single), "TaskCompletionsExhausted", [single.id]);

    const double = await answered({ maxCompletions: 2n });
    const landed = await settle(double, await copy(double));
    assert.equal(m.token.event("FulfillmentAccepted", landed).fulfiller, m.stranger.address);
  });

  it("takes no proof after settleBy (8414-R52)", async () => {
    const settleBy = (await m.chain.now()) + 100n;
    const tender = await answered({ settleBy });
    await m.chain.nextAt(settleBy + 1n);
    await assertReverts(settle(tender, 1n), "TaskPastSettleBy", [settleBy]);
  });

  it("releases an unproved submission after its window, and never pays it (8414-R77, 8414-R78, 8414-R79)", async () => {
    const tender = await answered();
    const deadline = await tender.deadline(1n);
    await m.chain.nextAt(deadline);
    await assertReverts(m.stranger.do(tender.call("releaseExpired", 1n)), "TaskWindowOpen", [deadline]);
    await assertReverts(m.worker.do(tender.call("claimUnjudged", 1n)), "TaskWrongPath", [true]);

    assert.deepEqual(m.logged(await m.stranger.do(tender.call("releaseExpired", 1n))), [
      ["SubmissionReleased", tender.id, 1n, deadline],
      ["FulfillmentRejected", tender.id, 1n],
    ]);
    assert.deepEqual([await tender.status(1n), await tender.read("lockedEscrowOf")], ["Rejected", 0n]);
  });

  it("settles by the present authority, and expires by the one at submission (8414-R70, 8414-R71)", async () => {
    const tender = await m.tender({ funds: 2n * REWARD });
    await m.publisher.do(commit(tender));
    await tender.submit(m.worker, resultHashOf(ANSWER, m.worker.address));
    await tender.submit();
    await assertReverts(settle(tender, 1n), "TaskNotAVerifier", [m.judge.address]);

    await m.judge.do(tender.call("setAcceptanceAuthority", m.hashlock.address));
    await m.chain.mineAt((await tender.deadline(2n)) + 1n);
    await settle(tender, 1n);
    await m.worker.do(tender.call("claimUnjudged", 2n));
    assert.equal(await tender.read("completionsOf"), 2n);
  });

  it("takes for a verifier only what declares it, and is not blocked by a bad reply (8414-R49)", async () => {
    const authority = await m.puppet();
    const tender = await m.tender({ funds: 5n * REWARD, authority: authority.address });
    for (const [name, manner] of Object.entries(Manner)) {
      await authority.reacts(manner);
      assert.equal(await isMachineSettled(tender), name === "Verifies", name);
    }
  });

  it("never passes for a judged one, however little gas the worker gives (8414-R49)", async () => {
    const tender = await m.tender({ funds: 99n * REWARD, authority: m.hashlock.address });
    let admitted = 0n;
    for (let gas = 40_000n; gas <= 130_000n; gas += 3_000n) {
      await m.worker.do({ ...tender.call("submitFulfillment", RESULT, ""), gas }).then(
        () => admitted++,
        () => {},
      );
    }
    assert.ok(admitted > 0n && admitted < 30n);
    for (let id = 1n; id <= admitted; id++) assert.equal((await tender.read("submissionOf", id)).machineSettled, true);
  });

  it("does not let the verifier reject the submission that it is verifying", async () => {
    const verifier = await m.puppet(Manner.Verifies);
    const tender = await m.tender({ funds: REWARD, authority: verifier.address });
    await tender.submit();
    await verifier.reacts(Manner.Verifies, tender.call("rejectFulfillment", 1n));
    await assertReverts(settle(tender, 1n), "ReentrancyGuardReentrantCall");
  });

  it("has its answer committed once, by the update authority", async () => {
    const tender = await m.tender({ funds: REWARD, authority: m.hashlock.address });
    await tender.submit(m.worker, resultHashOf(ANSWER, m.worker.address));
    await assertReverts(settle(tender, 1n), "TaskVerificationFailed");
    await assertReverts(m.publisher.do(commit(tender, zeroHash)), "HashlockZeroAnswerHash");
    await assertReverts(m.owner.do(commit(tender)), "HashlockNotUpdateAuthority", [m.owner.address]);

    assert.deepEqual(m.hashlock.event("AnswerCommitted", await m.publisher.do(commit(tender))), {
      taskContract: m.token.address,
      tokenId: tender.id,
      answerHash: sha256Text(ANSWER),
    });
    await assertReverts(m.publisher.do(commit(tender, RESULT)), "HashlockAlreadyCommitted", [sha256Text(ANSWER)]);
  });

  describePublished("the hashlock vectors", () => {
    it("hold in the client and in the contract", async () => {
      for (const vector of published(8414, "vectors", "derived-hashlock.json").cases) {
        const { answerText, fulfiller, taskContract, tokenId, proof, answerHash, resultHash, key } = vector;
        assert.equal(resultHashOf(answerText, fulfiller), resultHash);
        assert.equal(answerKeyOf(taskContract, BigInt(tokenId)), key);
        assert.equal(await m.hashlock.read("key", [taskContract, BigInt(tokenId)]), key);

        const tender = await m.tender();
        await m.publisher.do(commit(tender, answerHash));
        assert.equal(
          await m.hashlock.read("verifyFulfillment", [m.token.address, tender.id, 0n, fulfiller, resultHash, proof]),
          true,
        );
      }
    });
  });
});
