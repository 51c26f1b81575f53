import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import {
  EnactmentStatus,
  ProcedureState,
  ReviewMode,
  SilenceRule,
  SubstantiveResult,
} from "../../core/standards/disputes/enums.ts";
import { assertReverts } from "../support/chain.ts";
import {
  assertHas,
  BOND,
  CLEAR,
  EVIDENCED,
  FALSE,
  FORMAL,
  INPUTS,
  id,
  inForum,
  JUDGED,
  PANEL,
  PAY,
  question,
  TRUE,
  UNDETERMINED,
} from "./forum.ts";

describe("rulings in a dispute", () => {
  let f;
  inForum((forum) => {
    f = forum;
  });

  /** A case on one judged question, whose first round the judges have decided. */
  async function judged(value, track) {
    const c = await f.openCase({ subQuestions: [question(JUDGED)], policy: track && { track } });
    await c.poke("openJudgment", 0);
    await c.judge(value);
    return { ...c, decided: await c.poke("decide") };
  }
  const ONE_ROUND = { maxReviews: 0 };

  describe("deciding", () => {
    it("needs the decisive finding (8471-R111)", async () => {
      const c = await f.openCase({ subQuestions: [question(FORMAL), question(FORMAL)] });
      await c.compute(TRUE, 1);
      await assertReverts(c.poke("decide"), "ADRF_DecisiveUnresolved", [c.id]);
    });

    const table = [
      [TRUE, { result: "Sustained", reason: "NONE", allowedEffect: PAY, fallbackRef: zeroHash, support: ["judged"] }],
      [
        FALSE,
        { result: "NotSustained", reason: "NONE", allowedEffect: CLEAR, fallbackRef: zeroHash, support: ["judged"] },
      ],
      [
        UNDETERMINED,
        {
          result: "NoDecision",
          reason: "METHOD_UNDETERMINED",
          allowedEffect: zeroHash,
          fallbackRef: id("fallback"),
          support: [],
        },
      ],
    ];
    for (const [value, ruling] of table) {
      it(`with no review left, closes at once as ${ruling.result}, with the matching effect (8471-R111, 8471-R114, 8471-R131, 8471-R132, 8471-B3)`, async () => {
        const c = await judged(value, ONE_ROUND);
        const now = await f.chain.now();
        assert.deepEqual(f.eventNames(c.decided), ["RoundDecided", "CaseFinalized"]);
        assertHas(await c.ruling(), {
          ...ruling,
          state: "Final",
          closure: "NONE",
          decidedAt: now,
          finalAt: now,
          sourceRound: 1,
          judgment: PANEL,
          source: f.source.address,
          proposition: id("headline"),
        });
      });
    }

    it("holds doubt against the claimant where it bears the burden (8471-R111, 8471-R112, 8471-B1)", async () => {
      const c = await f.openCase({ policy: { track: ONE_ROUND } });
      await c.lastSecondOf("decisionDeadline");
      await assertReverts(c.poke("expireDecision"), "ADRF_WindowOpen", ["decision"]);

      assert.deepEqual(f.eventNames(await c.poke("expireDecision")), [
        "FindingRecorded",
        "RoundDecided",
        "CaseFinalized",
      ]);
      assertHas(await c.finding(), { value: "UNDETERMINED", reason: "TIMEOUT", acceptedBy: zeroAddress });
      assertHas(await c.ruling(), { result: "NotSustained", reason: "BURDEN_NOT_MET" });
    });

    it("decides from a timely finding however late the call, with a review only while one fits (8471-R113, 8471-B2)", async () => {
      const [first, second] = [await f.openCase(), await f.openCase()];
      for (const c of [first, second]) await c.compute(TRUE);
      const { hardDeadline } = await first.view();

      await f.chain.nextAt(hardDeadline - 10n);
      await first.poke("expireDecision");
      assertHas(await first.view(), { state: "Provisional", reviewOpenUntil: hardDeadline });

      await second.justAfter("hardDeadline");
      await second.poke("decide");
      assertHas(await second.ruling(), { state: "Final", result: "Sustained" });
    });

    it("shows no result until the review window has lapsed and the case is closed (8471-R113, 8471-R122, 8471-R130, 8471-B3)", async () => {
      const c = await judged(TRUE);
      const decidedAt = await f.chain.now();
      assert.deepEqual(f.registry.event("RoundDecided", c.decided), {
        caseId: c.id,
        round: 1,
        result: 1,
        reason: 0,
        bySilence: false,
        reviewOpenUntil: decidedAt + 50n,
      });
      assert.deepEqual(await c.read("getRound", 1), {
        result: 1,
        reason: 0,
        at: decidedAt,
        bySilence: false,
        supportKinds: 8,
        decisiveValue: TRUE,
        judgment: PANEL,
      });
      assertHas(await c.read("getRuling"), {
        state: ProcedureState.Provisional,
        result: SubstantiveResult.None,
        allowedEffect: zeroHash,
      });

      await c.lastSecondOf("reviewOpenUntil");
      await assertReverts(c.poke("finalize"), "ADRF_WindowOpen", ["review"]);
      assert.deepEqual(f.registry.event("CaseFinalized", await c.poke("finalize")), {
        caseId: c.id,
        state: 4,
        result: 1,
        reason: 0,
        sourceRound: 1,
        adoptedFromEarlierRound: false,
      });
      assertHas(await c.ruling(), { closure: "REVIEW_LAPSED", decidedAt, finalAt: await f.chain.now() });
      assert.equal((await c.view()).reviewOpenUntil, 0n);
    });

    it("takes nothing more once closed (8471-R88)", async () => {
      const c = await judged(TRUE, ONE_ROUND);
      const ruling = await c.ruling();
      await f.chain.mineAt((await c.view()).hardDeadline);
      const attempts = [
        ["submitEvidence", 0, id("x"), ""],
        ["resolveFormal", 0, INPUTS],
        ["openJudgment", 0],
        ["decide"],
        ["expireDecision"],
        ["requestReview", 1, [0]],
        ["finalize"],
        ["enforceDeadline"],
        ["answer"],
        ["applySilence"],
      ];
      for (const attempt of attempts)
        await assertReverts(c.poke(...attempt), "ADRF_WrongState", [c.id, ProcedureState.Final]);
      assert.deepEqual(await c.ruling(), ruling);
    });
  });

  describe("on an optimistic track", () => {
    const optimistic = (silenceRule = SilenceRule.SUSTAIN) =>
      f.openCase({ policy: { track: { optimistic: true, answerWindow: 20n, silenceRule } } });

    it("takes one answer, from the respondent, in time, and then no silence (8471-R107, 8471-R109)", async () => {
      const c = await optimistic();
      await assertReverts(c.poke("answer"), "ADRF_NotRespondent", [f.stranger.address]);
      await c.lastSecondOf("answerDeadline");
      assert.deepEqual(f.eventNames(await f.respondent.do(c.call("answer"))), ["CaseAnswered"]);
      assert.equal((await c.view()).answered, true);
      await assertReverts(f.respondent.do(c.call("answer")), "ADRF_AlreadyAnswered", [c.id]);
      await assertReverts(c.poke("applySilence"), "ADRF_AlreadyAnswered", [c.id]);
    });

    it("has no place in another case (8471-R107, 8471-R108)", async () => {
      const c = await f.openCase();
      await assertReverts(f.respondent.do(c.call("answer")), "ADRF_NotOptimistic", [c.id]);
      await assertReverts(c.poke("applySilence"), "ADRF_NotOptimistic", [c.id]);
    });

    it("lets no silence override a finding (8471-R109)", async () => {
      const c = await optimistic();
      await c.compute(FALSE);
      await c.justAfter("answerDeadline");
      await assertReverts(c.poke("applySilence"), "ADRF_AlreadyResolved", [0]);
    });

    for (const [rule, result] of [
      ["SUSTAIN", "Sustained"],
      ["NOT_SUSTAIN", "NotSustained"],
    ]) {
      it(`reads silence as ${result} under ${rule}, after the window and with no finding (8471-R107, 8471-R108, 8471-R110)`, async () => {
        const c = await optimistic(SilenceRule[rule]);
        await c.lastSecondOf("answerDeadline");
        await assertReverts(c.poke("applySilence"), "ADRF_WindowOpen", ["answer"]);
        await assertReverts(f.respondent.do(c.call("answer")), "ADRF_WindowClosed", ["answer"]);

        assert.deepEqual(f.eventNames(await c.poke("applySilence")), ["RoundDecided"]);
        await c.justAfter("reviewOpenUntil");
        await c.poke("finalize");
        assertHas(await c.ruling(), { result, reason: "SILENCE", bySilence: true, support: [] });
        assert.equal(await c.finding(), null);
      });
    }

    it("applies silence to the first round only (8471-R108)", async () => {
      const c = await optimistic();
      await c.justAfter("answerDeadline");
      await c.poke("applySilence");
      await c.review();
      await assertReverts(c.poke("applySilence"), "ADRF_NotOptimistic", [c.id]);
    });
  });

  describe("reviews", () => {
    it("are for the two parties, in time, on one allowed ground and with a target (8471-R115, 8471-R116)", async () => {
      const c = await judged(TRUE);
      await assertReverts(c.review([0], f.stranger), "ADRF_NotParty", [f.stranger.address]);
      for (const type of [0, 3, 8])
        await assertReverts(c.review([0], f.claimant, type), "ADRF_ReviewNotAllowed", ["type"]);
      await assertReverts(c.review([]), "ADRF_ReviewNotAllowed", ["no target"]);
      await assertReverts(c.review([1]), "ADRF_BadSubQuestions", ["index"]);
      await c.justAfter("reviewOpenUntil");
      await assertReverts(c.review(), "ADRF_WindowClosed", ["review"]);
    });

    it("start a new round with new deadlines, and leave the claim and the old round as they were (8471-R77, 8471-R120, 8471-R121)", async () => {
      const c = await judged(TRUE);
      const [before, round] = [await c.view(), await c.read("getRound", 1)];
      await c.lastSecondOf("reviewOpenUntil");
      const landed = await c.review([0], f.claimant, 4);
      const now = await f.chain.now();

      assert.deepEqual(f.registry.event("ReviewRequested", landed), {
        caseId: c.id,
        newRound: 2,
        reviewType: 4,
        by: f.claimant.address,
      });
      assert.deepEqual(await c.view(), {
        ...before,
        state: "Admitted",
        roundCount: 2,
        reviewsUsed: 1,
        reviewOpenUntil: 0n,
        evidenceCloseAt: now + 100n,
        decisionDeadline: now + 300n,
      });
      await c.judge(FALSE);
      assert.deepEqual(await c.read("getRound", 1), round);
      assertHas(await c.read("getRound", 2), { result: SubstantiveResult.None, decisiveValue: UNDETERMINED });

      await c.poke("decide");
      assertHas(await c.ruling(), {
        result: "NotSustained",
        closure: "NONE",
        sourceRound: 2,
        adoptedFromEarlierRound: false,
      });
    });

    it("never reach past the hard deadline (8471-R121)", async () => {
      const c = await f.openCase();
      const { hardDeadline } = await c.view();
      await f.chain.nextAt(hardDeadline - 20n);
      await c.poke("expireDecision");
      await c.review();
      assertHas(await c.view(), { evidenceCloseAt: hardDeadline, decisionDeadline: hardDeadline, hardDeadline });
    });

    it("erase the targets and all that rest on them, which must include the decisive question (8471-R117, 8471-R119)", async () => {
      const subQuestions = [
        question(FORMAL, [
          [1, TRUE],
          [3, TRUE],
        ]),
        question(FORMAL, [[2, TRUE]]),
        question(FORMAL),
        question(FORMAL),
        question(FORMAL),
      ];
      const c = await f.openCase({ subQuestions });
      for (const index of [4, 3, 2, 1, 0]) await c.compute(TRUE, index);
      await c.poke("decide");

      await assertReverts(c.review([4]), "ADRF_ReviewNotAllowed", ["decisive not targeted"]);
      await c.review([2]);
      const findings = await Promise.all(subQuestions.map((_, index) => c.finding(index)));
      assert.deepEqual(
        findings.map((finding) => finding?.round),
        [undefined, undefined, undefined, 1, 1],
      );
    });

    it("are undone by a judgment method that refuses or calls back (8471-R118)", async () => {
      const c = await judged(TRUE);
      await f.method.sendsBack("review", "0x");
      await assertReverts(c.review(), "Unscripted");
      await f.method.callsBack(c.call("expireDecision"));
      await assertReverts(c.review(), "ADRF_Reentered");
    });

    it("set a judge's answer aside if its premise fell on review (8471-R92)", async () => {
      const c = await f.openCase({ subQuestions: [question(JUDGED, [[1, TRUE]]), question(FORMAL)] });
      await c.compute(TRUE, 1);
      await c.poke("openJudgment", 0);
      await c.judge(TRUE);
      await c.poke("decide");
      await c.review([1]);

      await assertReverts(c.judge(TRUE), "ADRF_PremisePending", [0, 1]);
      await c.compute(FALSE, 1);
      await c.judge(TRUE);
      assertHas(await c.finding(), { value: "UNDETERMINED", reason: "PREMISE_NOT_ESTABLISHED" });
    });

    async function reviewedInVain(firstValue, reviewMode) {
      const c = await judged(firstValue, { reviewMode });
      const decidedAt = await f.chain.now();
      await c.review();
      await c.justAfter("decisionDeadline");
      await c.poke("expireDecision");
      return [await c.ruling(), decidedAt];
    }

    it("leave a decision standing if they reach none, under PRESERVE_UNLESS_OVERTURNED (8471-R125, 8471-B3)", async () => {
      const [ruling, decidedAt] = await reviewedInVain(TRUE, ReviewMode.PRESERVE_UNLESS_OVERTURNED);
      assertHas(ruling, {
        result: "Sustained",
        roundCount: 2,
        sourceRound: 1,
        adoptedFromEarlierRound: true,
        decidedAt,
        judgment: PANEL,
        allowedEffect: PAY,
      });
    });

    it("end in the last round's reason if no round decided (8471-R126)", async () => {
      const [ruling] = await reviewedInVain(UNDETERMINED, ReviewMode.PRESERVE_UNLESS_OVERTURNED);
      assertHas(ruling, {
        state: "Final",
        result: "NoDecision",
        reason: "TIMEOUT",
        sourceRound: 2,
        adoptedFromEarlierRound: false,
      });
    });

    it("vacate a decision under REQUIRE_FRESH_DECISION (8471-R127)", async () => {
      const [ruling] = await reviewedInVain(TRUE, ReviewMode.REQUIRE_FRESH_DECISION);
      assertHas(ruling, { result: "NoDecision", sourceRound: 2, allowedEffect: zeroHash });
    });
  });

  describe("the hard deadline", () => {
    it("expires a case that no round decided, and its point stays taken (8471-R123, 8471-R124, 8471-R128, 8471-R129)", async () => {
      const c = await f.openCase({ subQuestions: [question(EVIDENCED)] });
      await c.lastSecondOf("hardDeadline");
      await assertReverts(c.poke("enforceDeadline"), "ADRF_WindowOpen", ["hard deadline"]);

      assert.deepEqual(f.eventNames(await c.poke("enforceDeadline")), ["FindingRecorded", "CaseFinalized"]);
      assertHas(await c.ruling(), { state: "Expired", result: "NoDecision", reason: "TIMEOUT", closure: "TIMEOUT" });
      await assertReverts(f.file(), "ADRF_Duplicate");
    });

    it("closes a provisional case on its decision (8471-R123)", async () => {
      const c = await judged(TRUE);
      await c.justAfter("hardDeadline");
      await c.poke("enforceDeadline");
      assertHas(await c.ruling(), { state: "Final", result: "Sustained", closure: "TIMEOUT" });
    });

    it("leaves Final a case that was once decided, even if a review vacated that (8471-R128, unlike 8471-B4)", async () => {
      const c = await judged(TRUE, { reviewMode: ReviewMode.REQUIRE_FRESH_DECISION });
      await c.review();
      await c.justAfter("hardDeadline");
      await c.poke("enforceDeadline");
      assertHas(await c.ruling(), { state: "Final", result: "NoDecision" });
    });
  });

  describe("the enactment log", () => {
    const { NotRequested, Pending, Enacted, Failed, Unknown } = EnactmentStatus;
    const report = (c, effect, status, by = f.executor) => by.do(c.call("reportEnactment", effect, status, id("ref")));

    it("takes a real status from an executor, on a closed case (8471-R135, 8471-R136)", async () => {
      const open = await judged(TRUE);
      await assertReverts(report(open, PAY, Enacted), "ADRF_WrongState", [open.id, ProcedureState.Provisional]);
      const c = await judged(TRUE, ONE_ROUND);
      await assertReverts(report(c, PAY, Enacted, f.claimant), "ADRF_NotExecutor", [f.claimant.address]);
      await assertReverts(report(c, PAY, NotRequested), "ADRF_BadStatus");
    });

    it("takes the ruling's effect, or a procedural one whatever the result (8471-R137)", async () => {
      const [won, undecided] = [await judged(TRUE, ONE_ROUND), await judged(UNDETERMINED, ONE_ROUND)];
      for (const [c, effect] of [
        [won, CLEAR],
        [undecided, PAY],
        [undecided, zeroHash],
      ]) {
        await assertReverts(report(c, effect, Enacted), "ADRF_EffectNotAllowed", [effect]);
      }
      await report(undecided, BOND, Enacted);
      assert.equal((await undecided.read("getEnactment", BOND)).status, Enacted);
    });

    it("can be corrected until it says Enacted, names each reporter, and leaves the ruling alone (8471-R138, 8471-R139)", async () => {
      const c = await judged(TRUE, ONE_ROUND);
      const ruling = await c.ruling();
      for (const status of [Pending, Failed, Unknown]) await report(c, PAY, status);

      const entry = { status: Enacted, reporter: f.source.address, ref: id("ref") };
      assert.deepEqual(f.registry.event("EnactmentReported", await report(c, PAY, Enacted, f.source)), {
        ...entry,
        caseId: c.id,
        effectId: PAY,
      });
      assert.deepEqual(await c.read("getEnactment", PAY), { ...entry, at: await f.chain.now() });
      await assertReverts(report(c, PAY, Failed), "ADRF_EnactmentLocked", [PAY]);
      assert.deepEqual(await c.ruling(), ruling);
    });
  });
});
