import assert from "node:assert/strict";
import { paced } from "../../node/watchers/pacing.ts";
import { until } from "../support/waiting.ts";

describe("the pacing of watchers' turns", () => {
  it("begins four at once, and the rest although those four never end", async () => {
    const { promise, resolve } = Promise.withResolvers();
    let begun = 0;
    const turns = Array.from({ length: 6 }, () => paced(() => ++begun && promise));
    assert.equal(begun, 4);
    await until(() => begun === 6);
    resolve();
    await Promise.all(turns);
  });
});
