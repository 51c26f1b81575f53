import assert from "node:assert/strict";
import { market, REWARD } from "./market.ts";

describe("a judged tender", () => {
  it("pays", async () => {
    const m = await market();
    const tender = await m.tender({ funds: REWARD });
    const id = await tender.submit();
    assert.equal(await m.gain(m.worker.address, () => m.judge.do(tender.call("acceptFulfillment", id))), REWARD);
  });
});
