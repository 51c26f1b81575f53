import assert from "node:assert/strict";
import { inspect } from "node:util";
import { zeroAddress, zeroHash } from "viem";
import { Contract } from "../../core/chain/contract.ts";
import { enactRefund, fileDispute } from "../../core/flows/dispute.ts";
import { deployEscrow, openCall, releaseCall } from "../../core/flows/service-call.ts";
import { keccakJcs } from "../../core/formats/json.ts";
import { readRuling } from "../../core/standards/disputes/cases.ts";
import { EnactmentStatus, SilenceRule } from "../../core/standards/disputes/enums.ts";
import { declaredVersionQuestion, EFFECT_REFUND, obligationRefOf } from "../../core/standards/disputes/identifiers.ts";
import { readRecourse, timeToFile } from "../../core/standards/disputes/recourse.ts";
import { readCall, termsDocument } from "../../core/standards/disputes/service-calls.ts";
import { assertReverts } from "../support/chain.ts";
import { assertHas, FALSE, FORMAL, hashOf, id, inForum, JUDGED, PAY, TRUE } from "./forum.ts";
import { openService, PERIOD, PRICE, run, V1, V2 } from "./service.ts";

describe("ADRFServiceEscrow", () => {
  let f;
  let s;
  inForum((forum) => {
    f = forum;
  });
  const send = (by, name, ...args) => by.do(f.escrow.call(name, args));
  const read = (name, ...args) => f.escrow.read(name, args);
  const release = async (callId) => (await run(releaseCall(f.stranger.actor, f.disputes, callId))).moved;
  const enact = async (caseId) => (await run(enactRefund(f.stranger.actor, f.disputes, caseId))).refunded;
  const enactment = (caseId) => f.registry.read("getEnactment", [caseId, EFFECT_REFUND]);
  const wait = async (seconds) => f.chain.mineAt((await f.chain.now()) + seconds);

  it("enacts nothing and promises nothing until it is bound (8471-B17)", async () => {
    await assertReverts(enact(id("case")), "Escrow_NotBound");
    await assert.rejects(readRecourse(f.disputes), /could not be disputed: it is bound to no policy/);
  });

  describe("under the service policy", () => {
    beforeEach(async () => {
      s = await openService(f);
    });
    const rebind = (fields) => send(f.admin, "bindTo", { ...s.policy.binding, ...fields });

    it("is bound and unbound by its deployer alone, to effects that someone can perform (8471-R36, 8471-B8)", async () => {
      await assertReverts(send(f.stranger, "bindTo", s.policy.binding), "Escrow_NotAdmin");
      await assertReverts(send(f.stranger, "revokeBinding"), "Escrow_NotAdmin");
      await assertReverts(rebind({ policyId: f.policyId, authorizedEffects: [PAY] }), "Escrow_CannotPerform", [PAY]);

      await send(f.admin, "revokeBinding");
      assert.equal(await read("bindingId"), s.recourse.bindingId);
      assert.equal((await f.registry.read("getBinding", [s.recourse.bindingId])).revoked, true);

      const own = await run(deployEscrow(f.stranger.actor, f.disputes));
      assert.deepEqual(
        [await own.escrow.read("admin"), await own.escrow.read("adrf")],
        [f.stranger.address, f.registry.address],
      );
    });

    it("tells a client when its binding gives no refund as of right", async () => {
      assert.deepEqual(await readRecourse(f.disputes), s.recourse);
      await send(f.admin, "revokeBinding");
      await assert.rejects(readRecourse(f.disputes), /is revoked/);

      const weak = [
        [{ validUntil: 2n ** 60n }, /can lapse/],
        [{ scopeKey: id("one") }, /one call only/],
        [{ authorizedEffects: [] }, /allows no refund/],
        [{ policyId: f.policyId, authorizedEffects: [], mode: 1 }, /free to refuse/],
      ];
      for (const [fields, message] of weak) {
        await rebind(fields);
        await assert.rejects(readRecourse(f.disputes), message);
      }
    });

    it("tells a client when its policy could not hear a complaint, or lets silence defeat one", async () => {
      const { methods, track } = s.policy.spec;
      const [computed, judged] = methods;
      const silent = { ...track, optimistic: true, answerWindow: 1n, silenceRule: SilenceRule.NOT_SUSTAIN };
      for (const [fields, message] of [
        [{ methods: [computed] }, /no complaint before a council/],
        [{ methods: [f.methodFor(JUDGED), ...methods] }, /no complaint before a council/],
        [{ methods: [judged] }, /does not compare declared versions/],
        [{ track: silent }, /win by keeping silent/],
      ]) {
        await rebind({ policyId: await f.register({ ...s.policy.spec, family: id(inspect(fields)), ...fields }) });
        await assert.rejects(readRecourse(f.disputes), message);
      }
    });

    it("is not relied on under a result profile that the client does not know (8471-R13)", async () => {
      const header = await f.policies.read("policyHeader", [s.policy.id]);
      await f.source.answers("policyHeader", header.with(6, id("adrf:result/v2")));
      await f.source.answers("trackOf", s.recourse.track);
      const policies = new Contract(f.chain.reader, f.policies.abi, f.source.address);
      await assert.rejects(readRecourse({ ...f.disputes, policies }), /unknown profile/);
    });

    it("gets claims that put the computable question first, and ask for a refund only on winning (8471-R93)", () => {
      const { input, document } = s.claim(1n);
      assert.deepEqual(
        input.subQuestions.map(({ qType }) => qType),
        [FORMAL, JUDGED],
      );
      assert.deepEqual(
        document.subQuestions.map(({ qType }) => qType),
        ["FORMAL", "JUDGED"],
      );
      assertHas(input, { decisive: 1, effectOnSustained: EFFECT_REFUND, effectOnNotSustained: zeroHash });
    });

    describe("a call", () => {
      it("is numbered from 1 and locks nothing (8471-B10)", async () => {
        assert.deepEqual([await s.open(), await s.open(0n), await read("nextCallId")], [1n, 2n, 3n]);
        const { client, provider, committedVersion } = s.terms;
        assert.deepEqual(await readCall(f.disputes, 2n), {
          client,
          provider,
          price: PRICE,
          termsHash: termsDocument(31337, s.terms).hash,
          committedVersion,
          declaredVersion: zeroHash,
          createdAt: await f.chain.now(),
          deliveredAt: 0n,
          disputePeriod: PERIOD,
          held: 0n,
          settlement: null,
        });
        assert.deepEqual(await s.balances(), [PRICE, 0n]);
        assert.equal(await readCall(f.disputes, 3n), null);
        await assertReverts(read("settlementOf", 1n, 1), "Escrow_UnknownSettlement", [1n, 1]);
      });

      it("is refused if it could never be disputed, or its numbers would be cut short", async () => {
        const good = [s.provider.address, PRICE, id("terms"), V1, PERIOD];
        for (const [index, value] of [
          [0, zeroAddress],
          [0, s.client.address],
          [1, 2n ** 96n],
          [2, zeroHash],
          [4, 2n ** 32n],
        ]) {
          await assertReverts(send(s.client, "openCall", ...good.with(index, value)), "Escrow_InvalidCall");
        }
        const order = (terms) =>
          run(openCall(s.client.actor, f.disputes, { terms: { ...s.terms, ...terms }, recourse: s.recourse }));
        await assert.rejects(order({ disputePeriod: 700n }), /leaves no time to dispute/);
        await assert.rejects(order({ client: f.stranger.address }), /as the client/);
      });

      it("takes one real declaration, from its provider (8471-B11)", async () => {
        const callId = await s.open();
        await assertReverts(send(s.provider, "deliver", 9n, V1), "Escrow_UnknownCall");
        await assertReverts(send(s.client, "deliver", callId, V1), "Escrow_NotProvider");
        await assertReverts(send(s.provider, "deliver", callId, zeroHash), "Escrow_NoVersion");
        const landed = await send(s.provider, "deliver", callId, V2);
        assert.deepEqual(f.escrow.event("Delivered", landed), { callId, at: await f.chain.now(), declaredVersion: V2 });
        await assertReverts(send(s.provider, "deliver", callId, V1), "Escrow_AlreadyDelivered", [callId]);
      });

      it("is charged once, by its provider, so that a deposit cannot be drained (8471-B12)", async () => {
        await assertReverts(send(s.provider, "settle", await s.open(PRICE - 1n)), "Escrow_Insufficient");
        const callId = await s.open(2n * PRICE + 1n);
        await assertReverts(send(f.stranger, "settle", callId), "Escrow_NotProvider");
        const landed = await send(s.provider, "settle", callId);
        assert.deepEqual(f.escrow.event("Settled", landed), { callId, ordinal: 1, at: await f.chain.now() });

        await assertReverts(send(s.provider, "settle", callId), "Escrow_NotChargeable", [callId]);
        assert.deepEqual([await s.balances(), await read("heldOf", callId)], [[2n * PRICE, 0n], PRICE]);
      });

      it("is paid only after the period that follows a late delivery, and once (8471-R35, 8471-B13)", async () => {
        const callId = await s.open();
        await send(s.provider, "settle", callId);
        await wait(500n);
        await send(s.provider, "deliver", callId, V1);

        await f.chain.nextAt((await f.chain.now()) + PERIOD);
        assert.deepEqual(
          [await release(callId), await release(callId), await release(callId)],
          [null, "Released", null],
        );
        assert.deepEqual(await s.balances(), [0n, PRICE]);
      });

      it("releases nothing that was never charged, and holds a late charge for a whole period (8471-B13)", async () => {
        const callId = await s.open();
        await send(s.provider, "deliver", callId, V1);
        await wait(PERIOD + 1n);
        assert.equal(await release(callId), null);

        await send(s.provider, "settle", callId);
        await f.chain.nextAt((await f.chain.now()) + PERIOD);
        assert.deepEqual([await release(callId), await release(callId)], [null, "Released"]);
      });

      it("gives back a charge for which nothing was delivered", async () => {
        const callId = await s.open();
        await send(s.provider, "settle", callId);
        await wait(PERIOD);
        assert.equal(await release(callId), "Refunded");
        assert.deepEqual(await s.balances(), [PRICE, 0n]);
      });
    });

    describe("balances", () => {
      it("are paid out to their owner, and no further (8471-B9)", async () => {
        await s.open();
        await assertReverts(send(s.client, "withdrawBalance", PRICE + 1n), "Escrow_Insufficient");
        await send(s.client, "withdrawBalance", 200n);
        assert.deepEqual([await s.balances(), await f.chain.reader.balance(f.escrow.address)], [[300n, 0n], 300n]);
      });

      it("wait for a party that cannot receive, which holds up nobody else", async () => {
        const [paid, disputed] = [await s.serve(V1), await s.serve()];
        await f.scripted(s.provider);
        assert.equal(await enact(await s.litigate(s.claim(disputed), false)), PRICE);
        await wait(PERIOD);
        assert.equal(await release(paid), "Released");

        await assertReverts(send(s.provider, "withdrawBalance", PRICE), "Escrow_TransferFailed");
        await send(s.client, "withdrawBalance", PRICE);
        assert.deepEqual(await s.balances(), [0n, PRICE]);
      });
    });

    describe("as a source", () => {
      it("attests the events that happened, to its own objects only (8471-R32, 8471-B14, 8471-B15)", async () => {
        const [unserved, callId] = [await s.open(), await s.serve()];
        const { createdAt, deliveredAt, termsHash, settlement } = await readCall(f.disputes, callId);
        const object = await read("objectOf", callId);
        const attested = (eventAt, duty, obligationKind) => ({
          known: true,
          eventAt,
          adoptionDeadline: eventAt + PERIOD,
          obligationRef: obligationRefOf(callId, duty),
          normRef: termsHash,
          normDeclaredAt: createdAt,
          obligationKind,
        });

        assert.deepEqual(object, s.claim(callId).input.object);
        assert.deepEqual(await read("eventInfo", object, id("delivery")), attested(deliveredAt, "delivery", 1));
        assert.deepEqual(
          await read("eventInfo", object, await read("settlementEventRef", 1)),
          attested(settlement.at, "payment", 3),
        );
        assert.equal((await read("eventInfo", object, await read("settlementEventRef", 2))).known, false);

        const strange = [{ chainId: 1n }, { target: f.source.address }, { versionHash: V1 }].map((change) => ({
          ...object,
          ...change,
        }));
        for (const other of [...strange, await read("objectOf", unserved), await read("objectOf", 9n)]) {
          assert.equal((await read("eventInfo", other, id("delivery"))).known, false);
        }
        const parties = [s.client, s.provider, f.admin].map(({ address }) =>
          read("isParty", object, zeroHash, address),
        );
        assert.deepEqual(await Promise.all(parties), [true, true, false]);
      });

      it("recognizes each breach of a delivery in one form, whatever the facts (8471-R33, 8471-R34, 8471-B16)", async () => {
        const callId = await s.serve(V1);
        const object = await read("objectOf", callId);
        const recognizes = (proposition, when, kind = 1, event = id("delivery")) =>
          read("recognizesBreach", object, event, kind, proposition, when);
        const promises = ["version", "quality", "performance"].map((complaint) => [
          s.claim(callId, complaint).input.subQuestions.at(-1).proposition,
          FALSE,
        ]);

        for (const [proposition, when] of [
          [declaredVersionQuestion(f.escrow.address, callId).proposition, TRUE],
          ...promises,
        ]) {
          const forms = [[when], [3 - when], [0], [when, 3], [when, 1, id("other")]];
          assert.deepEqual(await Promise.all(forms.map((form) => recognizes(proposition, ...form))), [
            true,
            false,
            false,
            false,
            false,
          ]);
        }
        assert.equal(await recognizes(id("it rained"), FALSE), false);
      });

      it("lets no provider use up its client's point by filing it first", async () => {
        const { bindingId, input } = s.claim(await s.serve());
        for (const respondent of [s.client.address, f.escrow.address]) {
          await assertReverts(
            s.provider.do(f.registry.call("file", [bindingId, { ...input, respondent }])),
            "ADRF_NotAccountable",
            [respondent],
          );
        }
      });

      it("can be disputed for exactly the time that `timeToFile` gives", async () => {
        const callId = await s.serve();
        await f.chain.nextAt((await readCall(f.disputes, callId)).deliveredAt + timeToFile(s.recourse, PERIOD));
        await run(fileDispute(s.client.actor, f.disputes, s.claim(callId)));
        await assertReverts(
          run(fileDispute(s.client.actor, f.disputes, s.claim(callId, "quality"))),
          "ADRF_ClockIncompatible",
        );
      });
    });

    describe("a ruling", () => {
      it("that sustains the claim refunds the charge, once (8471-R141, 8471-B17, 8471-B18)", async () => {
        const callId = await s.serve();
        const claim = s.claim(callId);
        const caseId = await s.litigate(claim, false);
        assert.equal((await f.registry.read("getCase", [caseId])).documentHash, keccakJcs(claim.document));
        await assertReverts(send(s.client, "enact", caseId, PAY), "Escrow_NotEnactable", [caseId]);

        assert.equal(await enact(caseId), PRICE);
        const ref = hashOf("uint256, uint32, uint256", callId, 1, PRICE);
        assertHas(await enactment(caseId), { status: EnactmentStatus.Enacted, reporter: f.escrow.address, ref });
        assert.equal(await read("refunded", caseId), true);

        await assertReverts(enact(caseId), "Escrow_NotEnactable", [caseId]);
        await wait(PERIOD);
        assert.equal(await release(callId), null);
        assert.deepEqual(await s.balances(), [PRICE, 0n]);
      });

      it("pays nothing to a loser who asked to be refunded either way (8471-R134)", async () => {
        const claim = s.claim(await s.serve());
        const caseId = await s.litigate(
          { ...claim, input: { ...claim.input, effectOnNotSustained: EFFECT_REFUND } },
          true,
        );
        assertHas(await readRuling(f.disputes, caseId), { result: "NotSustained", allowedEffect: EFFECT_REFUND });
        await assertReverts(enact(caseId), "Escrow_NotEnactable", [caseId]);
      });

      it("that allows no effect refunds nothing, although the claim was sustained (8471-R141)", async () => {
        const claim = s.claim(await s.serve());
        const input = { ...claim.input, requestedEffects: [], effectOnSustained: zeroHash };
        const caseId = await s.litigate({ ...claim, input }, false);
        assertHas(await readRuling(f.disputes, caseId), { result: "Sustained" });
        for (const effect of [EFFECT_REFUND, zeroHash]) {
          await assertReverts(send(s.client, "enact", caseId, effect), "Escrow_NotEnactable", [caseId]);
        }
      });

      it("of NoDecision leaves things as they were, and so does a case still open (8471-R133)", async () => {
        const callId = await s.serve();
        const undecided = await s.litigate(s.claim(callId));
        const open = (await run(fileDispute(s.client.actor, f.disputes, s.claim(callId, "quality")))).caseId;
        assertHas(await readRuling(f.disputes, undecided), {
          result: "NoDecision",
          fallbackRef: await read("DISPOSITION_STATUS_QUO"),
        });
        for (const caseId of [undecided, open]) await assertReverts(enact(caseId), "Escrow_NotEnactable", [caseId]);
      });

      it("won against another source, over this escrow's call, is not honoured (8471-B17)", async () => {
        const object = await read("objectOf", await s.serve());
        await f.source.answers("isParty", true);
        const c = await f.openCase({
          policy: { effects: [{ id: EFFECT_REFUND, category: 0 }], track: { maxReviews: 0 } },
          binding: { authorizedEffects: [EFFECT_REFUND] },
          object,
          requestedEffects: [EFFECT_REFUND],
          effectOnSustained: EFFECT_REFUND,
          effectOnNotSustained: zeroHash,
        });
        await c.compute(TRUE);
        await c.poke("decide");
        assertHas(await c.ruling(), { result: "Sustained", allowedEffect: EFFECT_REFUND });
        await assertReverts(enact(c.id), "Escrow_NotEnactable", [c.id]);
      });

      it("is honoured although the admin has since revoked and replaced its binding", async () => {
        const callId = await s.serve();
        await send(f.admin, "revokeBinding");
        await rebind({ authorizedEffects: [] });
        assert.equal(await enact(await s.litigate(s.claim(callId), false)), PRICE);
      });

      it("cannot be sought under a replaced binding, for a later delivery (8471-B8)", async () => {
        await rebind({});
        await assertReverts(
          run(fileDispute(s.client.actor, f.disputes, s.claim(await s.serve()))),
          "ADRF_BindingInactive",
          [s.recourse.bindingId],
        );
      });

      for (const status of ["Enacted", "Unknown"]) {
        it(`refunds once, whatever a listed executor has logged: ${status} (8471-R140, 8471-R141)`, async () => {
          const { bindingId } = f.registry.event(
            "BindingRegistered",
            await rebind({ executors: [f.executor.address] }),
          );
          const caseId = await s.litigate({ ...s.claim(await s.serve()), bindingId }, false);
          await f.executor.do(
            f.registry.call("reportEnactment", [caseId, EFFECT_REFUND, EnactmentStatus[status], zeroHash]),
          );

          assert.equal(await enact(caseId), PRICE);
          await assertReverts(enact(caseId), "Escrow_NotEnactable", [caseId]);
        });
      }

      async function assertFails(caseId, why) {
        assert.equal(await enact(caseId), null);
        assertHas(await enactment(caseId), { status: EnactmentStatus.Failed, ref: id(why) });
        assert.equal(await read("refunded", caseId), false);
      }

      it("is reported as Failed once the charge is gone (8471-R142, 8471-B19)", async () => {
        const [refunded, released] = [await s.serve(), await s.serve()];
        await enact(await s.litigate(s.claim(refunded), false));
        await assertFails(await s.litigate(s.claim(refunded, "quality"), false), "settlement already refunded");

        const late = await s.litigate(s.claim(released), false);
        await wait(PERIOD);
        await release(released);
        await assertFails(late, "settlement released before enactment");
        assert.deepEqual(await s.balances(), [PRICE, PRICE]);
      });

      it("stops a provider who had held back its charge from making it afterwards (8471-B19)", async () => {
        const callId = await s.open();
        await send(s.provider, "deliver", callId, V2);
        await assertFails(await s.litigate(s.claim(callId), false), "no settlement to refund");
        await assertReverts(send(s.provider, "settle", callId), "Escrow_NotChargeable", [callId]);
      });
    });
  });
});
