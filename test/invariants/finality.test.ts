import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroHash } from "viem";
import * as Decisions from "../../core/standards/decisions/enums.ts";
import * as Disputes from "../../core/standards/disputes/enums.ts";
import { APPEAL_WINDOW, court, leaf, roster, submitter, TERMS, veto, WINDOW } from "../decisions/court.ts";
import {
  BOND,
  CLEAR,
  EVIDENCED,
  FALSE,
  FORMAL,
  inForum,
  JUDGED,
  PAY,
  question,
  TRACK,
  TRUE,
  UNDETERMINED,
} from "../disputes/forum.ts";
import { move, playSequences } from "./harness.ts";

const waiting = (getChain, ...spans) =>
  move(2, [fc.constantFrom(...spans)], async (_, seconds) => getChain().mineAt((await getChain().now()) + seconds));

/** Holds a record to the first final form that it took. */
function assertSettled(model, record, isFinal) {
  if (model.final) assert.deepEqual(record, model.final, "A final record changed.");
  else if (isFinal) model.final = record;
}

/** Follows a report that the registry took. */
function noteEnactment(model, effect, isEnacted) {
  assert.ok(model.final, "An effect was reported before the end.");
  assert.ok(!model.enacted.has(effect), "An enacted effect was reported again.");
  if (isEnacted) model.enacted.add(effect);
}

describe("a collective decision under random calls", () => {
  const { AppealMode, EnactmentStatus, NodeStatus, ProcedureState } = Decisions;
  let c;
  before(async () => {
    c = await court();
  });

  const poke = (weight, name) => move(weight, [], ({ issue }) => issue.poke(name));
  const whileOpen = (weight, args, play) =>
    move(weight, args, async (model, ...drawn) => {
      await play(model, ...drawn);
      assert.ok(!model.final, "A final issue took input.");
    });

  const moves = {
    vote: whileOpen(12, [fc.nat(3), fc.boolean()], ({ issue, rounds }, voter, approve) =>
      issue.vote(c.voters[voter], approve, { round: rounds.length + 1 }),
    ),
    veto: whileOpen(4, [fc.constantFrom("Yes", "No", "No", "NoDecision")], ({ issue, rounds }, status) =>
      c.filer.do(issue.call("submitBodyResult", rounds.length + 1, 1, NodeStatus[status])),
    ),
    settle: poke(10, "settleRound"),
    appeal: whileOpen(4, [], async (model) => {
      await model.issue.poke("appeal");
      model.rounds.push(model.formed[0]);
      model.formed = undefined;
    }),
    finalize: move(2, [], async (model) => {
      await moves.wait.play(model, APPEAL_WINDOW);
      await model.issue.poke("finalize");
    }),
    enforce: poke(2, "enforceHardDeadline"),
    report: move(
      4,
      [fc.constantFrom(TERMS.effectYes, TERMS.effectNo), fc.constantFrom("Enacted", "Failed")],
      async (model, effect, status) => {
        await c.consumer.do(model.issue.call("recordEnactment", effect, EnactmentStatus[status], zeroHash));
        noteEnactment(model, effect, status === "Enacted");
      },
    ),
    wait: waiting(() => c.chain, APPEAL_WINDOW, WINDOW, WINDOW, 4n * WINDOW),
  };

  async function check(model) {
    const { issue, rounds, appealMode } = model;
    const [result, root] = await Promise.all([issue.read("getResult"), issue.node(0, rounds.length + 1)]);
    if (model.formed) assert.deepEqual(root, model.formed, "A round went back on its value.");
    else if (root[0] !== "Pending") model.formed = root;

    assertSettled(model, result, result.state === ProcedureState.Final);
    if (!model.final) return;
    const preserves = appealMode === AppealMode.PRESERVE_UNLESS_OVERTURNED;
    const counted = preserves ? [...rounds, root[0]] : [root[0]];
    assert.equal((await issue.view()).outcome, counted.findLast((status) => status !== "NoDecision") ?? "NoDecision");
  }

  it("always ends, as its rounds say, never changes after, and is enacted once (8436-R71, 8436-R87, 8436-R91, 8436-R96)", () =>
    playSequences(c.chain, {
      seed: 8436,
      runs: 16,
      steps: 50,
      setting: fc.record({ appealMode: fc.nat(1), silence: fc.nat(1) }),
      async start({ appealMode, silence }) {
        const issue = await c.issue({
          bodies: [roster(c.judges, 2), submitter(c.filer)],
          nodes: [veto(1, 1, silence), leaf(0)],
          ...{ maxAppeals: 2, appealWindow: APPEAL_WINDOW, appealable: 3, appealMode },
          maxTotalDuration: 3n * WINDOW + 2n * APPEAL_WINDOW,
        });
        return { issue, appealMode, rounds: [], enacted: new Set() };
      },
      moves,
      check,
      async finish(model) {
        await moves.wait.play(model, 4n * WINDOW);
        if (!model.final) await model.issue.poke("enforceHardDeadline");
        await check(model);
        assert.ok(model.final);
      },
    }));
});

describe("a dispute's ruling under random calls", () => {
  const { EnactmentStatus, SilenceRule } = Disputes;
  const value = fc.constantFrom(TRUE, TRUE, FALSE, UNDETERMINED);
  let f;
  inForum((forum) => {
    f = forum;
  });

  const whileOpen = (weight, args, play) =>
    move(weight, args, async (model, ...drawn) => {
      await play(model.dispute, ...drawn);
      assert.ok(!model.final, "A closed case moved.");
    });
  const poke = (weight, name) => whileOpen(weight, [], (dispute) => dispute.poke(name));

  const moves = {
    compute: whileOpen(5, [value], (dispute, value) => dispute.compute(value, 0)),
    weigh: whileOpen(5, [value], (dispute, value) => dispute.weigh(value, 1)),
    openJudgment: whileOpen(6, [], (dispute) => dispute.poke("openJudgment", 2)),
    judge: whileOpen(6, [value], (dispute, value) => dispute.judge(value, 2)),
    answer: whileOpen(1, [], (dispute) => f.respondent.do(dispute.call("answer"))),
    review: whileOpen(3, [fc.nat(2)], (dispute, target) => dispute.review([target])),
    silence: poke(4, "applySilence"),
    decide: poke(5, "decide"),
    expire: poke(2, "expireDecision"),
    finalize: poke(3, "finalize"),
    enforce: whileOpen(1, [fc.constantFrom(1n, 1n, TRACK.maxTotalDuration)], async (dispute, seconds) => {
      await moves.wait.play(dispute, seconds);
      await dispute.poke("enforceDeadline");
    }),
    report: move(
      6,
      [fc.constantFrom(PAY, CLEAR, BOND), fc.constantFrom("Enacted", "Enacted", "Failed", "Unknown")],
      async (model, effect, status) => {
        await f.executor.do(model.dispute.call("reportEnactment", effect, EnactmentStatus[status], zeroHash));
        noteEnactment(model, effect, status === "Enacted");
        const due = { Sustained: PAY, NotSustained: CLEAR }[model.final.result];
        assert.ok(effect === due || effect === BOND, "An effect that nobody won was reported.");
      },
    ),
    wait: waiting(
      () => f.chain,
      TRACK.reviewWindow,
      TRACK.evidenceWindow,
      TRACK.decisionWindow,
      TRACK.maxTotalDuration,
    ),
  };

  async function check(model) {
    const { dispute, key } = model;
    const [ruling, ...holders] = await Promise.all([
      dispute.ruling(),
      f.registry.read("activeCaseOf", [key]),
      f.registry.read("finalCaseOf", [key]),
    ]);
    assertSettled(model, ruling, ruling !== null);
    assert.deepEqual(holders, ruling ? [zeroHash, dispute.id] : [dispute.id, zeroHash]);
  }

  it("always comes, never changes, and has its effect and its bond enacted once (8471-R88, 8471-R129, 8471-R137, 8471-R138)", () =>
    playSequences(f.chain, {
      seed: 8471,
      runs: 16,
      steps: 50,
      setting: fc.record({ reviewMode: fc.nat(1), silenceRule: fc.nat(2), decisive: fc.constantFrom(1, 2) }),
      async start({ reviewMode, silenceRule, decisive }) {
        const optimistic = silenceRule !== SilenceRule.NONE;
        const dispute = await f.openCase({
          policy: {
            track: { maxReviews: 2, reviewMode, optimistic, silenceRule, answerWindow: optimistic ? 40n : 0n },
          },
          subQuestions: [question(FORMAL), question(EVIDENCED), question(JUDGED, [[0, TRUE]])],
          decisive,
        });
        return { dispute, key: (await dispute.view()).exclusivityKey, enacted: new Set() };
      },
      moves,
      check,
      async finish(model) {
        await moves.wait.play(model, TRACK.maxTotalDuration);
        if (!model.final) await model.dispute.poke("enforceDeadline");
        await check(model);
        assert.ok(model.final);
      },
    }));
});
