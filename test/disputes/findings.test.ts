import assert from "node:assert/strict";
import { encodeAbiParameters, parseAbiParameters, zeroAddress, zeroHash } from "viem";
import { assertReverts } from "../support/chain.ts";
import {
  assertHas,
  EVIDENCED,
  FALSE,
  FORMAL,
  INPUTS,
  id,
  inForum,
  JUDGED,
  PANEL,
  question,
  RESULT_HASH,
  TRUE,
  UNDETERMINED,
} from "./forum.ts";

describe("findings in a dispute", () => {
  let f;
  inForum((forum) => {
    f = forum;
  });
  const asking = (...subQuestions) => f.openCase({ subQuestions });

  it("records a verifier's answer with its round and time, on the committed inputs only (8471-R94, 8471-R95, 8471-R104)", async () => {
    const c = await f.openCase();
    await f.method.answers("verify", [TRUE, RESULT_HASH], [id("the point"), id("params"), INPUTS]);
    await assertReverts(c.poke("resolveFormal", 0, "0x99"), "ADRF_InputsMismatch", [0]);
    assert.equal(await c.finding(), null);

    const landed = await c.poke("resolveFormal", 0, INPUTS);
    assertHas(await c.finding(), {
      value: "TRUE",
      support: ["computed"],
      resultHash: RESULT_HASH,
      acceptedBy: f.method.address,
      reason: "NONE",
      round: 1,
      at: await f.chain.now(),
    });
    assert.deepEqual(f.registry.event("FindingRecorded", landed), {
      caseId: c.id,
      subQuestion: 0,
      round: 1,
      value: TRUE,
      supportKinds: 2,
      reason: 0,
      acceptedBy: f.method.address,
    });
  });

  it("resolves a question that exists, by its type, once, and by the deadline (8471-R89, 8471-R90, 8471-R91)", async () => {
    await assertReverts((await asking(question(JUDGED))).compute(TRUE), "ADRF_WrongQuestionType", [0]);
    const c = await asking(question(FORMAL), question(FORMAL));
    await assertReverts(c.compute(TRUE, 2), "ADRF_BadSubQuestions", ["index"]);
    await assertReverts(c.weigh(TRUE), "ADRF_WrongQuestionType", [0]);
    await assertReverts(c.poke("openJudgment", 0), "ADRF_WrongQuestionType", [0]);
    await assertReverts(c.judge(TRUE), "ADRF_WrongQuestionType", [0]);
    await c.compute(TRUE, 1);
    await assertReverts(c.compute(FALSE, 1), "ADRF_AlreadyResolved", [1]);

    await c.lastSecondOf("decisionDeadline");
    await c.poke("resolveFormal", 0, INPUTS);
    await assertReverts(c.poke("resolveFormal", 0, INPUTS), "ADRF_WindowClosed", ["decision"]);
  });

  it("waits for all premises, even after one has failed (8471-R91)", async () => {
    const c = await asking(
      question(FORMAL, [
        [1, TRUE],
        [2, TRUE],
      ]),
      question(FORMAL),
      question(FORMAL),
    );
    await assertReverts(c.compute(TRUE), "ADRF_PremisePending", [0, 1]);
    await c.compute(FALSE, 1);
    await assertReverts(c.compute(TRUE), "ADRF_PremisePending", [0, 2]);
  });

  it("asks no method once a premise has failed, and does not look at the inputs (8471-R92, 8471-B1)", async () => {
    const c = await asking(
      question(FORMAL),
      ...[FORMAL, EVIDENCED, JUDGED].map((qType) => question(qType, [[0, TRUE]])),
    );
    await c.compute(FALSE);
    await c.poke("resolveFormal", 1, "0x99");
    await c.poke("resolveEvidenced", 2, "0x");
    assert.deepEqual(f.eventNames(await c.poke("openJudgment", 3)), ["FindingRecorded"]);

    for (const index of [1, 2, 3]) {
      assertHas(await c.finding(index), {
        value: "UNDETERMINED",
        reason: "PREMISE_NOT_ESTABLISHED",
        support: [],
        resultHash: zeroHash,
        acceptedBy: zeroAddress,
      });
    }
  });

  it("records an evidence rule's answer, which cannot pass for a judgment (8471-R98)", async () => {
    const c = await asking(question(EVIDENCED));
    await f.method.answers(
      "evaluate",
      [FALSE, RESULT_HASH, 1 | 4 | 8],
      [c.id, 0, id("the point"), id("params"), "0xbeef"],
    );
    await c.poke("resolveEvidenced", 0, "0xbeef");
    assertHas(await c.finding(), {
      value: "FALSE",
      support: ["signed", "evidenced"],
      resultHash: RESULT_HASH,
      acceptedBy: f.method.address,
    });
  });

  it("records doubt only after the evidence window (8471-B1)", async () => {
    const c = await asking(question(FORMAL), question(EVIDENCED));
    await assertReverts(c.compute(UNDETERMINED), "ADRF_WindowOpen", ["evidence"]);
    await assertReverts(c.weigh(UNDETERMINED, 1), "ADRF_WindowOpen", ["evidence"]);
    await c.lastSecondOf("evidenceCloseAt");
    await assertReverts(c.poke("resolveFormal", 0, INPUTS), "ADRF_WindowOpen", ["evidence"]);

    await c.poke("resolveFormal", 0, INPUTS);
    assertHas(await c.finding(), { value: "UNDETERMINED", reason: "METHOD_UNDETERMINED" });
  });

  it("logs anyone's evidence on a question, until its window closes (8471-R99, 8471-B5)", async () => {
    const c = await f.openCase();
    const submit = (index) => c.poke("submitEvidence", index, id("photo"), "ipfs://photo");
    await assertReverts(submit(1), "ADRF_BadSubQuestions", ["index"]);
    await c.compute(TRUE);
    await c.poke("decide");

    await c.lastSecondOf("evidenceCloseAt");
    assert.deepEqual(f.registry.event("EvidenceSubmitted", await submit(0)), {
      caseId: c.id,
      subQuestion: 0,
      party: f.stranger.address,
      commitment: id("photo"),
      uri: "ipfs://photo",
    });
    await assertReverts(submit(0), "ADRF_WindowClosed", ["evidence"]);
  });

  it("opens a judgment once, with the round's deadline, and keeps its handle (8471-R100, 8471-R101)", async () => {
    const c = await asking(question(JUDGED));
    await f.method.answers("open", zeroHash);
    await assertReverts(c.poke("openJudgment", 0), "ADRF_JudgmentNotOpened", [0]);

    await f.method.answers("open", id("docket"), [
      c.id,
      0,
      id("the point"),
      id("params"),
      (await c.view()).decisionDeadline,
    ]);
    assert.deepEqual(f.registry.event("JudgmentOpened", await c.poke("openJudgment", 0)), {
      caseId: c.id,
      subQuestion: 0,
      method: f.method.address,
      handle: id("docket"),
    });
    assert.equal((await c.read("getSubQuestion", 0)).handle, id("docket"));
    await assertReverts(c.poke("openJudgment", 0), "ADRF_JudgmentAlreadyOpened", [0]);
  });

  it("takes a judged finding from the pinned method alone, after opening, with its source (8471-R102, 8471-R103, 8471-R153)", async () => {
    const c = await asking(question(JUDGED));
    await assertReverts(c.judge(TRUE), "ADRF_JudgmentNotOpened", [0]);
    await c.poke("openJudgment", 0);
    await assertReverts(c.poke("recordJudgedFinding", 0, TRUE, RESULT_HASH, PANEL), "ADRF_NotMethod", [
      f.stranger.address,
    ]);
    await c.judge(TRUE);
    assertHas(await c.finding(), { value: "TRUE", support: ["judged"], source: PANEL, acceptedBy: f.method.address });
  });

  it("gives a round the support of all that its decisive finding rests on, and a finding only its own (8471-R105, 8471-R106)", async () => {
    const c = await asking(
      question(FORMAL, [[2, TRUE]]),
      question(EVIDENCED),
      question(JUDGED, [[3, FALSE]]),
      question(EVIDENCED),
    );
    await c.weigh(TRUE, 1, 4);
    await c.weigh(FALSE, 3, 1);
    await c.poke("openJudgment", 2);
    await c.judge(TRUE, 2);
    await c.compute(TRUE);
    await c.poke("decide");

    assert.deepEqual((await c.finding()).support, ["computed"]);
    assert.equal((await c.read("getRound", 1)).supportKinds, 2 | 8 | 1);
  });

  it("lets no method move the case while it is being asked", async () => {
    const c = await asking(question(FORMAL), question(EVIDENCED), question(JUDGED));
    await c.compute(TRUE);
    await f.method.callsBack(c.call("decide"));
    await assertReverts(c.weigh(TRUE, 1), "ADRF_Reentered");
    await assertReverts(c.poke("openJudgment", 2), "ADRF_Reentered");
  });

  describe("when a round expires on an evidenced question", () => {
    const expire = async (c) => {
      await c.justAfter("decisionDeadline");
      await c.poke("expireDecision");
      return c.finding();
    };

    it("asks the rule once more, with an empty bundle", async () => {
      const c = await asking(question(EVIDENCED));
      await f.method.answers("evaluate", [TRUE, RESULT_HASH, 4 | 8], [c.id, 0, id("the point"), id("params"), "0x"]);
      assertHas(await expire(c), {
        value: "TRUE",
        support: ["evidenced"],
        resultHash: RESULT_HASH,
        acceptedBy: f.method.address,
      });
    });

    it("refuses a caller who would starve the rule of gas", async () => {
      const c = await asking(question(EVIDENCED));
      await c.justAfter("decisionDeadline");
      await assertReverts(f.stranger.do({ ...c.call("expireDecision"), gas: 1_000_000n }), "ADRF_InsufficientGas");
    });

    it("times out on a rule that reverts, answers out of range or short, or calls back", async () => {
      const words = (...values) => encodeAbiParameters(parseAbiParameters(`uint256[${values.length}]`), [values]);
      for (const reply of ["0x", words(3n, 0n, 0n), words(1n, 0n, 256n), words(1n, 0n)]) {
        await f.method.sendsBack("evaluate", reply);
        assertHas(await expire(await asking(question(EVIDENCED))), { value: "UNDETERMINED", reason: "TIMEOUT" });
      }

      const c = await asking(question(EVIDENCED));
      await f.method.answers("evaluate", [TRUE, RESULT_HASH, 4]);
      await f.method.callsBack(c.call("expireDecision"));
      assertHas(await expire(c), { value: "UNDETERMINED", reason: "TIMEOUT" });
    });

    it("does not ask the rule past an open or a failed premise", async () => {
      await f.method.answers("evaluate", [TRUE, RESULT_HASH, 4]);
      const resting = () => asking(question(EVIDENCED, [[1, TRUE]]), question(FORMAL));
      assertHas(await expire(await resting()), { value: "UNDETERMINED", reason: "TIMEOUT" });

      const c = await resting();
      await c.compute(FALSE, 1);
      assertHas(await expire(c), { value: "UNDETERMINED", reason: "PREMISE_NOT_ESTABLISHED" });
    });
  });
});
