import assert from "node:assert/strict";
import { zeroAddress } from "viem";
import { assertReverts } from "../support/chain.ts";
import { REWARD, useMarket } from "./market.ts";

const VOTE_WINDOW = 600n;

describe("JuryPanel", () => {
  const m = useMarket();
  let jurors, panel, tender;
  const vote = (juror, approve, id = 1n) => juror.do(panel.call("vote", [m.token.address, tender.id, id, approve]));
  const timeOut = () => m.stranger.do(panel.call("finalizeTimeout", [m.token.address, tender.id, 1n]));

  beforeEach(async () => {
    jurors = m.chain.wallets.slice(10, 13);
    panel = await m.chain.deploy("JuryPanel", [jurors.map(({ address }) => address), 2n, VOTE_WINDOW]);
    tender = await m.tender({ funds: REWARD, authority: panel.address });
    await tender.submit();
  });

  it("needs distinct jurors, a quorum that they can reach, and a window", async () => {
    const { address } = m.judge;
    const deploy = (...args) => m.chain.deploy("JuryPanel", args);
    await assertReverts(deploy([address, address], 1n, 1n), "JuryInvalidJuror", [address]);
    await assertReverts(deploy([zeroAddress], 1n, 1n), "JuryInvalidJuror", [zeroAddress]);
    for (const quorum of [0n, 2n])
      await assertReverts(deploy([address], quorum, 1n), "JuryInvalidQuorum", [quorum, 1n]);
    await assertReverts(deploy([address], 1n, 0n), "JuryZeroWindow");
    assert.equal(await panel.read("jurorCount"), 3n);
  });

  it("accepts at the quorum's last approval, counting each juror once", async () => {
    await assertReverts(vote(m.stranger, true), "JuryNotJuror", [m.stranger.address]);
    await vote(jurors[0], true);
    await assertReverts(vote(jurors[0], true), "JuryAlreadyVoted", [jurors[0].address]);
    assert.equal(await tender.status(1n), "Pending");

    const caseKey = await panel.read("caseKey", [m.token.address, tender.id, 1n]);
    assert.deepEqual(panel.event("CaseClosed", await vote(jurors[1], true)), { caseKey, accepted: true });
    assert.equal(await tender.status(1n), "Accepted");
    await assertReverts(vote(jurors[2], false), "JuryCaseNotOpen", [caseKey]);
  });

  it("rejects once the quorum is out of reach (8414-R117)", async () => {
    await vote(jurors[0], false);
    assert.equal(await tender.status(1n), "Pending");
    await vote(jurors[1], false);
    assert.equal(await tender.status(1n), "Rejected");
  });

  it("rejects a case that began and was not decided in time (8414-R118)", async () => {
    await assertReverts(timeOut(), "JuryCaseNotOpen");
    await vote(jurors[0], true);
    const deadline = (await m.chain.now()) + VOTE_WINDOW;

    await m.chain.nextAt(deadline);
    await assertReverts(timeOut(), "JuryWindowOpen", [deadline]);
    await assertReverts(vote(jurors[1], true), "JuryWindowClosed", [deadline]);
    await timeOut();
    assert.equal(await tender.status(1n), "Rejected");
  });

  it("starts no window on work that is not yet submitted, or already paid", async () => {
    await assertReverts(vote(jurors[0], false, 2n), "TaskUnknownSubmission", [2n]);

    await m.chain.mineAt((await tender.deadline(1n)) + 1n);
    await m.worker.do(tender.call("claimUnjudged", 1n));
    await assertReverts(vote(jurors[0], false), "JurySubmissionNotPending", [1n]);
  });
});
