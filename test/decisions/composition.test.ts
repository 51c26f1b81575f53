import assert from "node:assert/strict";
import { NodeStatus, VetoSilence } from "../../core/standards/decisions/enums.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { all, any, court, kOf, leaf, PENDING, submitter, veto, WINDOW } from "./court.ts";

describe("combining bodies", () => {
  let c;
  before(async () => {
    c = await court();
  });
  rewindAfterEach(() => c.chain);

  /** An issue over bodies that say what they are told. `say` gives the instant. */
  async function over(bodyCount, ...nodes) {
    const issue = await c.issue({ bodies: Array(bodyCount).fill(submitter(c.filer)), nodes });
    async function say(body, status) {
      await c.filer.do(issue.call("submitBodyResult", 1, body, NodeStatus[status]));
      return c.chain.now();
    }
    return { ...issue, say, closesAt: issue.filedAt + WINDOW };
  }
  const three = (root) => over(3, root, leaf(0), leaf(1), leaf(2));

  it("is Yes from the instant of the K-th Yes, whatever follows (8436-R71, 8436-R72, 8436-R73, 8436-R74)", async () => {
    for (const [root, k] of [
      [any(1, 2, 3), 1],
      [kOf(2, 1, 2, 3), 2],
      [all(1, 2, 3), 3],
    ]) {
      const issue = await three(root);
      const instants = [];
      for (const body of [2, 0, 1]) {
        instants.push(await issue.say(body, "Yes"));
        assert.deepEqual(await issue.node(), instants.length < k ? PENDING : ["Yes", "NONE", instants[k - 1]]);
        assert.deepEqual(await issue.node(body + 1), await issue.body(body));
      }
    }
  });

  it("is No from the instant at which K can no longer be reached (8436-R75)", async () => {
    const issue = await three(kOf(2, 1, 2, 3));
    await issue.say(1, "No");
    const second = await issue.say(2, "No");
    await issue.say(0, "No");
    assert.deepEqual(await issue.node(), ["No", "NONE", second]);
  });

  it("is undecided from its last child's instant, when neither side has enough (8436-R76)", async () => {
    const issue = await three(kOf(2, 1, 2, 3));
    await issue.say(0, "Yes");
    await issue.say(2, "No");
    assert.deepEqual(await issue.node(), PENDING);
    await c.chain.mineAt(issue.closesAt + 50n);
    assert.deepEqual(await issue.node(), ["NoDecision", "NOT_REACHED", issue.closesAt]);
  });

  describe("under a veto (8436-R77)", () => {
    const vetoed = (silence = VetoSilence.PASS_THROUGH) => over(2, veto(1, 1, silence), leaf(0));

    it("cannot settle before the veto body has spoken, and is No if it approves", async () => {
      const issue = await vetoed();
      await issue.say(0, "Yes");
      assert.deepEqual(await issue.node(), PENDING);
      await assertReverts(issue.poke("settleRound"), "ACDFRoundPending", [issue.id]);

      const decidedAt = await issue.say(1, "Yes");
      await issue.poke("settleRound");
      assert.partialDeepStrictEqual(await issue.view(), { outcome: "No", reason: "VETOED", decidedAt });
    });

    it("follows its target once cleared, from the later of the two instants", async () => {
      for (const order of [
        [
          [0, "Yes"],
          [1, "No"],
        ],
        [
          [1, "No"],
          [0, "Yes"],
        ],
      ]) {
        const issue = await vetoed(VetoSilence.REQUIRE_CLEARANCE);
        await issue.say(...order[0]);
        assert.deepEqual(await issue.node(), PENDING);
        const later = await issue.say(...order[1]);
        assert.deepEqual(await issue.node(), ["Yes", "NONE", later]);
      }
    });

    it("reads silence as the policy says", async () => {
      const [lenient, strict] = [await vetoed(), await vetoed(VetoSilence.REQUIRE_CLEARANCE)];
      for (const issue of [lenient, strict]) await issue.say(0, "Yes");
      await c.chain.mineAt(strict.closesAt + 1n);

      assert.deepEqual(await lenient.node(), ["Yes", "NONE", lenient.closesAt]);
      assert.deepEqual(await strict.node(), ["NoDecision", "NO_CLEARANCE", strict.closesAt]);
    });
  });

  it("settles the widest and the deepest tree that a policy may have", async () => {
    const leaves = Array.from({ length: 32 }, (_, body) => leaf(body));
    const widest = await over(32, all(...leaves.map((_, index) => index + 1)), ...leaves);
    const deepest = await over(1, ...Array.from({ length: 63 }, (_, index) => all(index + 1)), leaf(0));
    await widest.say(31, "No");
    await deepest.say(0, "Yes");

    for (const issue of [widest, deepest]) await issue.poke("settleRound");
    assert.deepEqual([(await widest.view()).outcome, (await deepest.view()).outcome], ["No", "Yes"]);
    await assertReverts(deepest.node(64), "ACDFUnknownNode", [64n, 64n]);
  });
});
