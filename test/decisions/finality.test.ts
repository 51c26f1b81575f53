import assert from "node:assert/strict";
import { zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import {
  AcceptanceMode,
  AppealMode,
  AppealStanding,
  EffectClass,
  EnactmentStatus,
  NodeStatus,
  OutcomeType,
  ProcedureState,
  Reason,
} from "../../core/standards/decisions/enums.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { APPEAL_WINDOW, court, ONE_APPEAL, PENDING, TERMS, WINDOW } from "./court.ts";

describe("the end of an issue", () => {
  let c, registry;
  before(async () => {
    c = await court();
    ({ registry } = c);
  });
  rewindAfterEach(() => c.chain);

  /** An issue whose first round has said Yes, and is open to appeal. */
  async function provisional(fields) {
    const issue = await c.issue({ ...ONE_APPEAL, ...fields });
    const decidedAt = await issue.decide(true);
    await issue.poke("settleRound");
    return { ...issue, decidedAt, openUntil: decidedAt + APPEAL_WINDOW };
  }

  /** Lets the current round run out, and settles it. Gives the instant at which it closed. */
  async function lapse(issue) {
    const { deadline } = (await issue.view()).round;
    await c.chain.mineAt(deadline);
    await issue.poke("settleRound");
    return deadline;
  }

  describe("settling", () => {
    it("makes a result without appeal final at once (8436-R79, 8436-R82, 8436-R88, 8436-R92)", async () => {
      const issue = await c.issue();
      await assertReverts(issue.poke("settleRound"), "ACDFRoundPending");
      const decidedAt = await issue.decide(false);
      const landed = await issue.poke("settleRound");

      const settled = { status: NodeStatus.No, reason: Reason.NONE, at: decidedAt, appealOpenUntil: 0n };
      const outcome = { outcomeType: OutcomeType.Decided, outcomeYes: false, reason: Reason.NONE, sourceRound: 1 };
      assert.deepEqual(c.eventNames(landed), ["RoundSettled", "Finalized"]);
      assert.deepEqual(registry.event("RoundSettled", landed), { issueId: issue.id, round: 1, ...settled });
      assert.deepEqual(registry.event("Finalized", landed), { issueId: issue.id, ...outcome });
      assert.deepEqual(await issue.read("getRound", 1), {
        startedAt: issue.filedAt,
        deadline: issue.filedAt + WINDOW,
        settled: true,
        ...settled,
      });

      const { policyId, obligationId } = await issue.view();
      assert.deepEqual(await issue.read("getResult"), {
        state: ProcedureState.Final,
        ...outcome,
        decidedAt,
        finalAt: await c.chain.now(),
        policyId,
        roundCount: 1,
        effectClass: EffectClass.Binding,
        consumer: c.consumer.address,
        ...TERMS,
        obligationId,
        adoptedFromEarlierRound: false,
      });
    });

    it("counts the appeal window from the decision, so settling late leaves none (8436-R81, 8436-R82)", async () => {
      for (const [late, state] of [
        [0n, "Provisional"],
        [1n, "Final"],
      ]) {
        const issue = await c.issue(ONE_APPEAL);
        const appealOpenUntil = (await issue.decide(true)) + APPEAL_WINDOW;
        await c.chain.nextAt(appealOpenUntil + late);
        await issue.poke("settleRound");
        assert.partialDeepStrictEqual(await issue.view(), {
          state,
          outcome: late ? "Yes" : null,
          round: { appealOpenUntil },
        });
      }
    });

    it("allows an appeal only against the results in the policy's mask (8436-R80)", async () => {
      for (const [appealable, states] of [
        [1, ["Provisional", "Final"]],
        [2, ["Final", "Provisional"]],
        [3, ["Provisional", "Provisional"]],
      ]) {
        const decided = await provisional({ appealable });
        const undecided = await c.issue({ ...ONE_APPEAL, appealable });
        await lapse(undecided);
        assert.deepEqual([(await decided.view()).state, (await undecided.view()).state], states);
      }
    });

    it("finalizes only after the appeal window, and then nothing moves (8436-R57, 8436-R85, 8436-R91)", async () => {
      const issue = await provisional();
      await assertReverts(issue.vote(c.judges[2], false), "ACDFNotDeciding", [issue.id, ProcedureState.Provisional]);
      await c.chain.nextAt(issue.openUntil);
      await assertReverts(issue.poke("finalize"), "ACDFAppealWindowOpen", [issue.openUntil]);
      await assertReverts(issue.poke("appeal"), "ACDFAppealWindowClosed", [issue.openUntil]);

      await issue.poke("finalize");
      const final = await issue.view();
      await c.chain.mineAt(final.hardDeadline + 1n);
      await assertReverts(issue.poke("settleRound"), "ACDFNotDeciding");
      await assertReverts(issue.poke("appeal"), "ACDFNotProvisional");
      await assertReverts(issue.poke("finalize"), "ACDFNotProvisional");
      await assertReverts(issue.poke("enforceHardDeadline"), "ACDFNotOpen");
      assert.deepEqual(await issue.view(), final);
    });

    it("describes only rounds that have started (8436-R93)", async () => {
      const issue = await c.issue();
      for (const round of [0, 2]) {
        await assertReverts(issue.read("getRound", round), "ACDFUnknownRound", [round, 1]);
        await assertReverts(issue.body(0, round), "ACDFUnknownRound");
        await assertReverts(issue.node(0, round), "ACDFUnknownRound");
      }
    });
  });

  describe("appealing", () => {
    it("starts an empty round, which can overturn the first, and is the last (8436-R80, 8436-R83, 8436-R84, 8436-R87)", async () => {
      const issue = await provisional();
      await c.chain.nextAt(issue.openUntil);
      assert.deepEqual(registry.event("Appealed", await issue.poke("appeal")), {
        issueId: issue.id,
        newRound: 2,
        by: c.stranger.address,
      });
      assert.deepEqual(await issue.node(0, 2), PENDING);
      assert.equal((await issue.read("getRound", 2)).startedAt, issue.openUntil);
      await assertReverts(issue.vote(c.judges[2], true), "ACDFRoundMismatch", [1, 2]);

      const decidedAt = await issue.decide(false, 2);
      await issue.poke("settleRound");
      assert.partialDeepStrictEqual(await issue.view(), { state: "Final", outcome: "No", sourceRound: 2, decidedAt });
      assert.deepEqual(await issue.node(0, 1), ["Yes", "NONE", issue.decidedAt]);
    });

    it("is for the consumer and the filer alone, where the policy says so (8436-R83)", async () => {
      const policyId = await c.register({
        ...ONE_APPEAL,
        maxAppeals: 2,
        ackWindow: 9n,
        appealStanding: AppealStanding.CONSUMER_OR_FILER,
      });
      const issue = await c.file(policyId, { mode: AcceptanceMode.POST_ACK }, c.filer);
      await c.consumer.do(issue.call("acknowledge", ...Object.values(TERMS), 0n));

      for (const [index, appellant] of [c.filer, c.consumer].entries()) {
        await issue.decide(true, index + 1);
        await issue.poke("settleRound");
        await assertReverts(issue.poke("appeal"), "ACDFNoStanding", [c.stranger.address]);
        await appellant.do(issue.call("appeal"));
      }
      assert.equal((await issue.view()).roundCount, 3);
    });

    it("leaves the latest decision standing through undecided appeals (8436-R87, 8436-R88, 8436-R90)", async () => {
      const issue = await provisional({ maxAppeals: 3, appealable: 3 });
      await issue.poke("appeal");
      const decidedAt = await issue.decide(false, 2);
      await issue.poke("settleRound");
      for (const _round of [3, 4]) {
        await issue.poke("appeal");
        await lapse(issue);
      }

      assert.partialDeepStrictEqual(await issue.view(), { outcome: "No", reason: "NONE", sourceRound: 2, decidedAt });
      assert.equal((await issue.read("getResult")).adoptedFromEarlierRound, true);
    });

    it("erases the decision by an undecided appeal, where a fresh one is required (8436-R87, 8436-R89, 8436-R90)", async () => {
      const issue = await provisional({ appealMode: AppealMode.REQUIRE_FRESH_DECISION });
      await issue.poke("appeal");
      const decidedAt = await lapse(issue);

      assert.partialDeepStrictEqual(await issue.view(), {
        outcome: "NoDecision",
        reason: "QUORUM_NOT_MET",
        sourceRound: 2,
        decidedAt,
      });
      assert.partialDeepStrictEqual(await issue.read("getResult"), {
        outcomeYes: false,
        adoptedFromEarlierRound: false,
      });
    });
  });

  describe("at the hard deadline", () => {
    it("closes a provisional issue, and one that nobody settled (8436-R86)", async () => {
      const settled = await provisional();
      const unsettled = await c.issue(ONE_APPEAL);
      await unsettled.decide(false);
      const { hardDeadline } = await unsettled.view();
      await c.chain.nextAt(hardDeadline);
      await assertReverts(unsettled.poke("enforceHardDeadline"), "ACDFBeforeHardDeadline", [hardDeadline]);

      assert.deepEqual(c.eventNames(await settled.poke("enforceHardDeadline")), ["Finalized"]);
      assert.deepEqual(c.eventNames(await unsettled.poke("enforceHardDeadline")), ["RoundSettled", "Finalized"]);
      assert.equal((await settled.view()).outcome, "Yes");
      assert.partialDeepStrictEqual(await unsettled.view(), { outcome: "No", round: { appealOpenUntil: 0n } });
    });

    it("finds no round open, even when each step took its last second of the tightest policy (8436-R81, 8436-R86)", async () => {
      const issue = await c.issue({ ...ONE_APPEAL, appealable: 2, maxTotalDuration: 2n * WINDOW + APPEAL_WINDOW });
      await c.chain.nextAt((await lapse(issue)) + APPEAL_WINDOW);
      await issue.poke("appeal");

      const { hardDeadline, round } = await issue.view();
      assert.equal(round.deadline, hardDeadline);
      await c.chain.nextAt(hardDeadline + 1n);
      await issue.poke("enforceHardDeadline");
      assert.partialDeepStrictEqual(await issue.view(), { outcome: "NoDecision", reason: "QUORUM_NOT_MET" });
    });
  });

  describe("enactment", () => {
    const record = (issue, status, { by = c.consumer, effect = TERMS.effectYes, ref = zeroHash } = {}) =>
      by.do(issue.call("recordEnactment", effect, EnactmentStatus[status], ref));

    it("is recorded only by the consumer of a final issue, for one of its effects (8436-R94, 8436-R95)", async () => {
      const issue = await provisional();
      await assertReverts(record(issue, "Enacted"), "ACDFNotFinal", [issue.id, ProcedureState.Provisional]);
      await c.chain.mineAt(issue.openUntil);
      await issue.poke("finalize");

      await assertReverts(record(issue, "Enacted", { by: c.stranger }), "ACDFNotConsumer");
      await assertReverts(record(issue, "Enacted", { effect: TERMS.disposition }), "ACDFUnknownEffect", [
        TERMS.disposition,
      ]);
      await assertReverts(record(issue, "NotEnacted"), "ACDFStatusRequired");
    });

    it("may fail and be tried again, until it succeeds, without touching the result (8436-R92, 8436-R96, 8436-R97)", async () => {
      const issue = await provisional({ maxAppeals: 0 });
      const result = await issue.read("getResult");
      for (const status of ["Failed", "Failed", "Enacted"]) {
        const report = { status: EnactmentStatus[status], reporter: c.consumer.address, ref: keccakText(status) };
        assert.partialDeepStrictEqual(registry.event("EnactmentRecorded", await record(issue, status, report)), report);
        assert.deepEqual(await issue.read("getEnactment", c.consumer.address, TERMS.effectYes), {
          ...report,
          at: await c.chain.now(),
        });
      }
      await assertReverts(record(issue, "Failed"), "ACDFAlreadyEnacted", [issue.id, TERMS.effectYes]);
      assert.deepEqual(await issue.read("getResult"), result);
    });
  });
});
