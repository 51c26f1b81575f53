import assert from "node:assert/strict";
import { tutorialReader } from "./tutorial.ts";

describe("the tutorial", () => {
  let reader;
  before(async () => {
    reader = await tutorialReader();
  });
  after(() => reader.terminal.close());

  it("sells a skill to a second cell, by the commands on its page", async function () {
    this.timeout(240_000);
    const steps = await reader.follow();
    assert.match(steps.at(-1).result, /\[71,839,1471,6857\]/);
  });
});
