import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroAddress, zeroHash } from "viem";
import { exclusivityKeyOf, objectKeyOf } from "../../core/standards/disputes/identifiers.ts";
import { assertReverts } from "../support/chain.ts";
import {
  assertHas,
  BOND,
  EVIDENCED,
  FALSE,
  FORMAL,
  INPUTS,
  id,
  inForum,
  JUDGED,
  PAY,
  question,
  TRACK,
  TRUE,
  UNDETERMINED,
} from "./forum.ts";

describe("filing a dispute", () => {
  let f;
  inForum((forum) => {
    f = forum;
  });
  const advise = async (fields, { policyId = f.policyId, eventAt, normDeclaredAt = 1n } = {}) =>
    f.caseOf(
      await f.claimant.do(
        f.registry.call("fileAdvisory", [policyId, f.claim(fields), eventAt ?? (await f.chain.now()), normDeclaredAt]),
      ),
    );
  const holders = async (key) => [
    await f.registry.read("activeCaseOf", [key]),
    await f.registry.read("finalCaseOf", [key]),
  ];

  it("admits at once under PRE_COMMIT, on no proof, and keeps the claim as filed (8471-R74, 8471-R78, 8471-R79)", async () => {
    const { obligationRef } = await f.happen();
    const subQuestions = [question(FORMAL, [], { proposition: id("aside") }), question(JUDGED)];
    const c = await f.file({ subQuestions, decisive: 1, supportsWhen: FALSE });
    const { requestedEffects, subQuestions: _, ...filed } = f.claim({ decisive: 1, supportsWhen: FALSE });
    const exclusivityKey = exclusivityKeyOf(f.source.address, obligationRef, id("the point"));
    const parties = { policyId: f.policyId, bindingId: f.bindingId, claimant: f.claimant.address };

    assert.deepEqual(f.eventNames(c.landed), ["CaseFiled", "CaseAdmitted"]);
    assert.deepEqual(f.registry.event("CaseFiled", c.landed), {
      ...parties,
      caseId: c.id,
      respondent: f.respondent.address,
      proposition: id("headline"),
    });
    assert.deepEqual(await c.read("getCase"), {
      ...filed,
      ...parties,
      source: f.source.address,
      effectClass: 1,
      state: 2,
      obligationRef,
      exclusivityKey,
      subQuestionCount: 2,
    });
    assert.deepEqual(await holders(exclusivityKey), [c.id, zeroHash]);
  });

  it("starts every clock at admission, and an answer's only on an optimistic track (8471-R75, 8471-R76)", async () => {
    const { eventAt } = await f.happen();
    const c = await f.file();
    const now = await f.chain.now();
    const deadlines = { admittedAt: now, decisionDeadline: now + 300n, hardDeadline: now + 1000n };
    assert.deepEqual(await c.read("getClock"), {
      ...deadlines,
      eventAt,
      filedAt: now,
      evidenceCloseAt: now + 100n,
      reviewOpenUntil: 0n,
      answerDeadline: 0n,
      answered: false,
      roundCount: 1,
      reviewsUsed: 0,
    });
    assert.deepEqual(f.registry.event("CaseAdmitted", c.landed), { ...deadlines, caseId: c.id, effectClass: 1 });

    const optimistic = await f.openCase({ policy: { track: { optimistic: true, answerWindow: 20n, silenceRule: 1 } } });
    assert.equal((await optimistic.view()).answerDeadline, (await f.chain.now()) + 20n);
  });

  describe("the claim's shape", () => {
    const second = (fields) => () => ({ subQuestions: [question(FORMAL), question(FORMAL, [], fields)] });
    const premises =
      (...pairs) =>
      () => ({ subQuestions: [question(FORMAL), question(FORMAL, pairs)] });
    const refusals = [
      [
        "an object on no chain (8471-R48)",
        "NotIdentifiable",
        "object",
        () => ({ object: { ...f.object, chainId: 0n } }),
      ],
      [
        "an object of no contract (8471-R48)",
        "NotIdentifiable",
        "object",
        () => ({ object: { ...f.object, target: zeroAddress } }),
      ],
      ["no event (8471-R48)", "NotIdentifiable", "event", () => ({ eventRef: zeroHash })],
      ["no headline (8471-R49)", "MissingElement", "claim", () => ({ proposition: zeroHash })],
      ["no norm (8471-R49)", "MissingElement", "norm", () => ({ normRef: zeroHash })],
      ["no respondent (8471-R49)", "MissingElement", "respondent", () => ({ respondent: zeroAddress })],
      ["no document (8471-R49)", "MissingElement", "document", () => ({ documentHash: zeroHash })],
      ["no question (8471-R50)", "BadSubQuestions", "count", () => ({ subQuestions: [] })],
      [
        "17 questions (8471-R50)",
        "BadSubQuestions",
        "count",
        () => ({ subQuestions: Array(17).fill(question(FORMAL)) }),
      ],
      ["a decisive question that is not there (8471-R50)", "BadSubQuestions", "decisive", () => ({ decisive: 1 })],
      ["support from doubt (8471-R51)", "BadSubQuestions", "supportsWhen", () => ({ supportsWhen: UNDETERMINED })],
      ["an empty question (8471-R52)", "BadSubQuestions", "proposition", second({ proposition: zeroHash })],
      ["a premise without a value (8471-R52)", "BadSubQuestions", "premises", second({ dependsOn: [0] })],
      ["a premise that is not there (8471-R53)", "BadSubQuestions", "premise index", premises([2, TRUE])],
      ["a question that is its own premise (8471-R53)", "BadSubQuestions", "premise index", premises([1, TRUE])],
      ["one premise twice (8471-R53)", "BadSubQuestions", "duplicate premise", premises([0, TRUE], [0, FALSE])],
      ["a premise that must be in doubt (8471-R53)", "BadSubQuestions", "premise value", premises([0, UNDETERMINED])],
      [
        "a remedy for winning that was not requested (8471-R55)",
        "BadSubQuestions",
        "effectOnSustained",
        () => ({ effectOnSustained: BOND }),
      ],
      [
        "a remedy for losing that was not requested (8471-R55)",
        "BadSubQuestions",
        "effectOnNotSustained",
        () => ({ requestedEffects: [PAY] }),
      ],
    ];
    for (const [what, error, label, fields] of refusals) {
      it(`refuses ${what}`, async () => {
        await assertReverts(f.file(fields()), `ADRF_${error}`, [label]);
        await assertReverts(advise(fields()), `ADRF_${error}`, [label]);
      });
    }

    it("refuses a claim against the filer (8471-R56)", () =>
      assertReverts(f.file({ respondent: f.claimant.address }), "ADRF_NotAccountable", [f.claimant.address]));

    it("takes any premises but a cycle (8471-R54)", async () => {
      const edges = fc.uniqueArray(
        fc.tuple(fc.nat(5), fc.nat(5)).filter(([from, to]) => from !== to),
        { selector: String, maxLength: 9 },
      );
      const property = fc.asyncProperty(edges, async (pairs) => {
        const premisesOf = (index) => pairs.filter(([from]) => from === index).map(([, to]) => to);
        const loops = (index, path) =>
          path.includes(index) || premisesOf(index).some((to) => loops(to, [...path, index]));
        const subQuestions = [0, 1, 2, 3, 4, 5].map((index) =>
          question(
            FORMAL,
            premisesOf(index).map((to) => [to, TRUE]),
          ),
        );

        if (subQuestions.some((_, index) => loops(index, [])))
          await assertReverts(advise({ subQuestions }), "ADRF_BadSubQuestions", ["cycle"]);
        else assert.equal((await (await advise({ subQuestions })).view()).state, "Admitted");
      });
      await fc.assert(property, { seed: 8471, numRuns: 30 });
    });

    it("pins each question's method, and keeps 15 premises in their order (8471-R72)", async () => {
      const pairs = [15, 0, 7, 1, 14, 2, 13, 3, 12, 4, 11, 5, 10, 6, 8].map((index) => [index, 1 + (index % 2)]);
      const subQuestions = Array(16)
        .fill(question(FORMAL))
        .with(9, question(EVIDENCED, pairs, { obligationKind: 200 }));
      const c = await f.openCase({ subQuestions });
      for (const index of [9, 15]) {
        const { method, params, onUndetermined } = f.methodFor(subQuestions[index].qType);
        assert.deepEqual(await c.read("getSubQuestion", index), {
          ...subQuestions[index],
          method,
          params,
          onUndetermined,
          handle: zeroHash,
        });
      }
    });
  });

  describe("admission", () => {
    it("needs a known binding (8471-R57)", () =>
      assertReverts(f.file({}, id("none")), "ADRF_UnknownBinding", [id("none")]));

    it("keeps a scoped binding to its object (8471-R58)", async () => {
      const binding = { scopeKey: objectKeyOf(f.object) };
      await assertReverts(f.openCase({ binding, object: { ...f.object, id: 8n } }), "ADRF_NoStanding", [
        f.claimant.address,
      ]);
      assert.equal((await (await f.openCase({ binding })).view()).state, "Admitted");
    });

    const refusals = [
      ["an event that the source does not know (8471-R59)", "NotIdentifiable", "event", { known: false }],
      ["an event at no time (8471-R59)", "NotIdentifiable", "event", { eventAt: 0n }],
      ["an event still to come (8471-R59)", "NotIdentifiable", "event", { eventAt: 2n ** 50n }],
      ["an event under no obligation (8471-R60)", "MissingElement", "obligation", { obligationRef: zeroHash }],
      ["an event under no norm (8471-R61)", "MissingElement", "norm", { normRef: zeroHash }],
      ["a norm never declared (8471-R61)", "MissingElement", "norm", { normDeclaredAt: 0n }],
      [
        "another norm than the source's (8471-R62)",
        "NormNotApplicable",
        "norm not recognised by source",
        { normRef: id("other") },
      ],
      [
        "a norm younger than the event (8471-R63)",
        "NormNotApplicable",
        "norm declared after event",
        { normDeclaredAt: 2n ** 50n },
      ],
      ["another kind of obligation (8471-R64)", "NormNotApplicable", "obligation kind", { obligationKind: 2 }],
    ];
    for (const [what, error, label, event] of refusals) {
      it(`refuses ${what}`, () => assertReverts(f.openCase({ event }), `ADRF_${error}`, [label]));
    }

    it("asks the source about the decisive point only (8471-R65)", async () => {
      await f.source.answers("recognizesBreach", false);
      await f.source.answers("recognizesBreach", true, [f.object, id("event"), 9, id("the point"), FALSE]);
      const subQuestions = [
        question(FORMAL, [], { proposition: id("aside") }),
        question(JUDGED, [], { obligationKind: 9 }),
      ];
      const filing = { subQuestions, decisive: 1, supportsWhen: FALSE, event: { obligationKind: 0 } };

      for (const change of [{ decisive: 0 }, { supportsWhen: TRUE }]) {
        await assertReverts(f.openCase({ ...filing, ...change }), "ADRF_NormNotApplicable", [
          "claim not recognised by source",
        ]);
      }
      assert.equal((await (await f.openCase(filing)).view()).state, "Admitted");
    });

    it("takes a filing up to the last second of its window (8471-R66)", async () => {
      const { eventAt } = await f.happen();
      await f.chain.nextAt(eventAt + TRACK.filingWindow);
      await f.file();
      await assertReverts(f.file(), "ADRF_OutsideWindow", ["filing"]);
    });

    it("holds only the source or a party to account (8471-R67)", async () => {
      await assertReverts(f.openCase({ respondent: f.stranger.address }), "ADRF_NotAccountable", [f.stranger.address]);
      assert.equal((await (await f.openCase({ respondent: f.source.address })).view()).respondent, f.source.address);
    });

    it("hears parties, listed beneficiaries, or anyone under an open challenge; a lead gives no standing (8471-R68, 8471-R143)", async () => {
      const policyId = await f.register({ standing: 2 });
      const listing = await f.bind({ policyId, beneficiaries: [f.executor.address] });
      const open = await f.bind({ policyId, openChallenge: true });
      const lead = await f.stranger.do(f.registry.call("reportLead", [f.object, id("tip"), "ipfs://tip"]));
      assert.deepEqual(f.registry.event("LeadReported", lead), {
        objectKey: objectKeyOf(f.object),
        reporter: f.stranger.address,
        commitment: id("tip"),
        uri: "ipfs://tip",
      });

      await f.happen();
      await assertReverts(f.file({}, listing, f.stranger), "ADRF_NoStanding", [f.stranger.address]);
      await f.file({}, listing, f.executor);
      await f.happen();
      await f.file({}, open, f.stranger);
    });

    it("grants only substantive effects that the binding authorizes (8471-R69)", async () => {
      const asking = (effect) => ({
        requestedEffects: [effect],
        effectOnSustained: effect,
        effectOnNotSustained: zeroHash,
      });
      await assertReverts(f.openCase(asking(BOND)), "ADRF_EffectNotAuthorized", [BOND]);
      await assertReverts(
        f.openCase({ ...asking(PAY), binding: { authorizedEffects: [] } }),
        "ADRF_EffectNotAuthorized",
        [PAY],
      );
    });

    it("refuses a case that could outlast the source's power to act (8471-R70)", async () => {
      const filedAt = (await f.chain.now()) + 10n;
      const adoptionDeadline = filedAt + 1070n;
      await f.happen({ adoptionDeadline });
      await f.chain.nextAt(filedAt);
      await f.file();
      await f.chain.nextAt(filedAt + 1n);
      await assertReverts(f.file(), "ADRF_ClockIncompatible", [adoptionDeadline, adoptionDeadline + 1n]);
    });

    it("hears that case as Advisory where the binding says so, in either mode (8471-R71)", async () => {
      for (const mode of [0, 1]) {
        const c = await f.openCase({ binding: { mode, downgradeOnClock: true }, event: { adoptionDeadline: 1n } });
        const expected = {
          state: "Admitted",
          effectClass: "Advisory",
          exclusivityKey: zeroHash,
          source: f.source.address,
        };
        assert.deepEqual(f.eventNames(c.landed), ["CaseFiled", "CaseDowngraded", "CaseAdmitted"]);
        assert.equal(f.registry.event("CaseDowngraded", c.landed).reason, 3);
        assertHas(await c.view(), expected);
      }
    });

    it("refuses a question that the policy has no method for (8471-R72)", () =>
      assertReverts(
        f.openCase({ policy: { methods: [f.methodFor(FORMAL)] }, subQuestions: [question(FORMAL), question(JUDGED)] }),
        "ADRF_NotDecidable",
        [1],
      ));

    it("hears a point once, under any headline, while open and ever after (8471-R73, 8471-R129)", async () => {
      const c = await f.openCase();
      const { exclusivityKey } = await c.view();
      const again = () =>
        assertReverts(f.file({ proposition: id("reworded") }), "ADRF_Duplicate", [exclusivityKey, c.id]);
      await again();
      await c.compute(FALSE);
      await c.poke("decide");
      await again();
      await c.justAfter("reviewOpenUntil");
      await c.poke("finalize");
      await again();
      assert.deepEqual(await holders(exclusivityKey), [zeroHash, c.id]);
    });
  });

  describe("under POST_DISPUTE", () => {
    const offer = (fields) => f.openCase({ binding: { mode: 1 }, ...fields });

    it("waits, taking no evidence and no finding (8471-R80)", async () => {
      const c = await offer();
      assert.deepEqual(f.eventNames(c.landed), ["CaseFiled"]);
      await assertReverts(c.poke("submitEvidence", 0, id("x"), ""), "ADRF_WrongState", [c.id, 1]);
      await assertReverts(c.poke("resolveFormal", 0, INPUTS), "ADRF_WrongState", [c.id, 1]);
    });

    it("is accepted by the respondent alone, up to the last second (8471-R81)", async () => {
      const c = await offer();
      const { filedAt } = await c.view();
      await assertReverts(c.poke("accept"), "ADRF_NotRespondent", [f.stranger.address]);
      await f.chain.nextAt(filedAt + 200n);
      assert.deepEqual(f.eventNames(await f.respondent.do(c.call("accept"))), ["CaseAccepted", "CaseAdmitted"]);
      assert.equal((await c.view()).hardDeadline, filedAt + 1200n);
    });

    it("cannot be accepted once the case could outlast the source's power to act", async () => {
      const adoptionDeadline = (await f.chain.now()) + 1100n;
      const c = await offer({ event: { adoptionDeadline } });
      await f.chain.nextAt(adoptionDeadline - 1069n);
      await assertReverts(f.respondent.do(c.call("accept")), "ADRF_ClockIncompatible", [
        adoptionDeadline,
        adoptionDeadline + 1n,
      ]);
    });

    it("lapses after the window, which frees the point (8471-R81, 8471-R82, 8471-R84)", async () => {
      const c = await offer();
      const { filedAt, exclusivityKey, bindingId } = await c.view();
      await f.chain.nextAt(filedAt + 200n);
      await assertReverts(c.poke("expireAcceptance"), "ADRF_WindowOpen", ["acceptance"]);
      await assertReverts(f.respondent.do(c.call("accept")), "ADRF_WindowClosed", ["acceptance"]);

      assert.equal(f.registry.event("CaseNotAdmitted", await c.poke("expireAcceptance")).reason, 10);
      assert.equal((await c.view()).state, "NotAdmitted");
      assert.deepEqual(await holders(exclusivityKey), [zeroHash, zeroHash]);
      await f.file({}, bindingId);
    });

    it("is withdrawn by the claimant alone, before admission, which frees the point (8471-R83, 8471-R84)", async () => {
      const c = await offer();
      await assertReverts(f.respondent.do(c.call("withdraw")), "ADRF_NotClaimant", [f.respondent.address]);
      assert.deepEqual(f.eventNames(await f.claimant.do(c.call("withdraw"))), ["CaseWithdrawn"]);

      const admitted = await f.file();
      await assertReverts(f.claimant.do(admitted.call("withdraw")), "ADRF_WrongState", [admitted.id, 2]);
    });
  });

  describe("for an opinion", () => {
    it("needs a policy, a norm before the event, and an open window (8471-R85)", async () => {
      const now = await f.chain.now();
      await assertReverts(advise({}, { policyId: id("none") }), "ADRF_UnknownPolicy", [id("none")]);
      await assertReverts(advise({}, { eventAt: now + 999n }), "ADRF_NotIdentifiable", ["event"]);
      await assertReverts(advise({}, { normDeclaredAt: 0n }), "ADRF_MissingElement", ["norm"]);
      await assertReverts(advise({}, { eventAt: now, normDeclaredAt: now + 1n }), "ADRF_NormNotApplicable", [
        "norm declared after event",
      ]);
      await assertReverts(advise({}, { eventAt: now - TRACK.filingWindow }), "ADRF_OutsideWindow", ["filing"]);
    });

    it("asks no source, can be repeated, and ends in a ruling with no effect (8471-R86, 8471-R87, 8471-R131, 8471-R135)", async () => {
      await advise({ respondent: f.stranger.address });
      const c = await advise({ respondent: f.stranger.address });
      const expected = { source: zeroAddress, bindingId: zeroHash, exclusivityKey: zeroHash, effectClass: "Advisory" };
      assertHas(await c.view(), expected);

      await c.compute(TRUE);
      await c.poke("decide");
      await c.justAfter("reviewOpenUntil");
      await c.poke("finalize");
      const ruling = { result: "Sustained", effectClass: "Advisory", allowedEffect: zeroHash };
      assertHas(await c.ruling(), ruling);
      await assertReverts(c.poke("reportEnactment", PAY, 2, zeroHash), "ADRF_AdvisoryNoEffect", [c.id]);
    });
  });
});
