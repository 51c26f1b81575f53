import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { AcceptanceMode, Reason } from "../../core/standards/decisions/enums.ts";
import { readIssue } from "../../core/standards/decisions/issues.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { court, hashOf, ONE_APPEAL, QUESTION, SUBJECT, TERMS, WINDOW } from "./court.ts";

const ACK_WINDOW = 50n;
const OTHER = keccakText("other");
const OWN_TERMS = {
  effectYes: keccakText("own yes"),
  effectNo: keccakText("own no"),
  disposition: keccakText("own disposition"),
  obligationId: keccakText("own obligation"),
};

describe("filing an issue", () => {
  let c, registry, policyId;
  before(async () => {
    c = await court();
    ({ registry } = c);
    policyId = await c.register({ ...ONE_APPEAL, ackWindow: ACK_WINDOW });
  });
  rewindAfterEach(() => c.chain);

  describe("as its consumer", () => {
    it("admits it at once as binding, with round 1 open and the terms kept as given (8436-R7, 8436-R42, 8436-R50, 8436-R56)", async () => {
      const issue = await c.file(policyId, { acceptanceId: OTHER, consumerDeadline: 2n ** 64n - 1n });
      const { filedAt } = issue;
      const consumer = c.consumer.address;

      assert.deepEqual(c.eventNames(issue.landed), ["IssueFiled", "IssueAdmitted"]);
      assert.deepEqual(await issue.view(), {
        policyId,
        mode: "CONSUMER_FILED",
        effectClass: "Binding",
        state: "Deciding",
        filer: consumer,
        consumer,
        acceptanceId: zeroHash,
        subject: SUBJECT,
        question: QUESTION,
        ...TERMS,
        obligationKey: hashOf("address, bytes32, bytes32", [consumer, TERMS.obligationId, QUESTION]),
        filedAt,
        admittedAt: filedAt,
        consumerDeadline: 2n ** 64n - 1n,
        hardDeadline: filedAt + 10n * WINDOW,
        finalAt: 0n,
        roundCount: 1,
        outcome: null,
        reason: "NONE",
        sourceRound: 0,
        decidedAt: 0n,
        round: {
          number: 1,
          status: "Pending",
          reason: "NONE",
          settled: false,
          startedAt: filedAt,
          deadline: filedAt + WINDOW,
          appealOpenUntil: 0n,
        },
      });
    });

    it("needs a registered policy, the consumer as caller, both effects and an obligation (8436-R34, 8436-R35)", async () => {
      await assertReverts(c.file(OTHER), "ACDFUnknownPolicy", [OTHER]);
      await assertReverts(c.file(policyId, {}, c.filer), "ACDFConsumerMustFile", [c.filer.address, c.consumer.address]);
      await assertReverts(c.file(policyId, { effectYes: zeroHash }), "ACDFEffectsRequired");
      await assertReverts(c.file(policyId, { effectNo: zeroHash }), "ACDFEffectsRequired");
      await assertReverts(c.file(policyId, { obligationId: zeroHash }), "ACDFObligationRequired");
    });

    it("needs the whole procedure to fit before the consumer's deadline (8436-R51)", async () => {
      const now = (await c.chain.now()) + 10n;
      const consumerDeadline = now + 10n * WINDOW;
      await c.chain.nextAt(now);
      await c.file(policyId, { consumerDeadline });
      await c.chain.nextAt(now + 1n);
      await assertReverts(c.file(policyId, { consumerDeadline, question: OTHER }), "ACDFInsufficientWindow", [
        consumerDeadline + 1n,
        consumerDeadline,
      ]);
    });

    it("allows one open issue for each consumer, obligation and question (8436-R52)", async () => {
      const first = await c.file(policyId);
      const key = await registry.read("obligationKeyOf", [c.consumer.address, TERMS.obligationId, QUESTION]);
      const active = () => registry.read("activeIssueOf", [c.consumer.address, key]);
      await assertReverts(c.file(policyId), "ACDFObligationActive", [first.id]);
      await c.file(policyId, { question: OTHER });
      await c.file(policyId, { consumer: c.filer.address }, c.filer);

      await first.decide(true);
      await first.poke("settleRound");
      await assertReverts(c.file(policyId), "ACDFObligationActive", [first.id]);

      await c.chain.mineAt(first.filedAt + WINDOW);
      await first.poke("finalize");
      assert.equal(await active(), first.id);
      assert.equal((await c.file(policyId)).id, await active());
    });
  });

  describe("under a standing acceptance", () => {
    async function accept(fields) {
      const input = {
        policyId,
        subjectTarget: zeroAddress,
        question: zeroHash,
        filers: [],
        ...OWN_TERMS,
        validUntil: 0n,
        ...fields,
      };
      const landed = await c.consumer.do(registry.call("registerStandingAcceptance", [input]));
      return registry.event("StandingAcceptanceRegistered", landed).acceptanceId;
    }
    const fileUnder = (acceptanceId, fields, by = c.filer) =>
      c.file(policyId, { mode: AcceptanceMode.STANDING_ACCEPTANCE, acceptanceId, consumer: by.address, ...fields }, by);

    it("binds the acceptance's consumer on its own terms, not the filer's (8436-R36, 8436-R40, 8436-R41, 8436-R42)", async () => {
      const acceptanceId = await accept();
      const issue = await fileUnder(acceptanceId, { consumerDeadline: 1n });

      const parties = { filer: c.filer.address, consumer: c.consumer.address };
      assert.partialDeepStrictEqual(registry.event("IssueFiled", issue.landed), parties);
      assert.partialDeepStrictEqual(await issue.view(), {
        state: "Deciding",
        effectClass: "Binding",
        acceptanceId,
        consumerDeadline: 0n,
        ...parties,
        ...OWN_TERMS,
      });
    });

    it("makes each subject an obligation when the acceptance names none (8436-R41)", async () => {
      const issue = await fileUnder(await accept({ obligationId: zeroHash }));
      assert.equal(
        (await issue.view()).obligationId,
        hashOf("uint256, address, uint256, bytes32", Object.values(SUBJECT)),
      );
    });

    it("gives acceptances and issues ids from two counters (8436-R33)", async () => {
      for (const count of [1n, 2n]) {
        const acceptanceId = await accept({ obligationId: keccakText(`${count}`) });
        assert.equal(
          acceptanceId,
          hashOf("uint256, address, string, uint256", [31337n, registry.address, "acceptance", count]),
        );
        assert.equal(
          (await fileUnder(acceptanceId)).id,
          hashOf("uint256, address, uint256", [31337n, registry.address, count]),
        );
      }
    });

    it("registers an acceptance only with a known policy and both effects (8436-R34, 8436-R36)", async () => {
      await assertReverts(accept({ policyId: OTHER }), "ACDFUnknownPolicy", [OTHER]);
      await assertReverts(accept({ effectNo: zeroHash }), "ACDFEffectsRequired");
    });

    it("takes only the policy, subject, question and filers that were accepted (8436-R39)", async () => {
      const id = await accept({
        subjectTarget: SUBJECT.target,
        question: QUESTION,
        filers: [c.authority.address, c.filer.address],
      });
      const otherPolicy = await c.register();
      await assertReverts(fileUnder(id, { policyId: otherPolicy }), "ACDFPolicyNotAccepted", [otherPolicy]);
      await assertReverts(fileUnder(id, { subject: { ...SUBJECT, target: zeroAddress } }), "ACDFSubjectNotAccepted");
      await assertReverts(fileUnder(id, { question: OTHER }), "ACDFQuestionNotAccepted", [OTHER]);
      await assertReverts(fileUnder(id, {}, c.stranger), "ACDFFilerNotAccepted", [c.stranger.address]);
      assert.equal((await (await fileUnder(id)).view()).state, "Deciding");
    });

    it("needs an acceptance that exists, up to its last second (8436-R38)", async () => {
      await assertReverts(fileUnder(OTHER), "ACDFAcceptanceUnavailable", [OTHER]);
      const validUntil = (await c.chain.now()) + 20n;
      const id = await accept({ validUntil });
      await c.chain.nextAt(validUntil);
      await fileUnder(id);
      await assertReverts(fileUnder(id, { question: OTHER }), "ACDFAcceptanceExpired", [validUntil]);
    });

    it("lets only the consumer revoke, which stops new filings and no running issue (8436-R37)", async () => {
      const id = await accept();
      const issue = await fileUnder(id);
      const revoke = registry.call("revokeStandingAcceptance", [id]);
      await assertReverts(c.filer.do(revoke), "ACDFNotAcceptanceOwner", [c.filer.address, c.consumer.address]);

      await c.consumer.do(revoke);
      await assertReverts(fileUnder(id, { question: OTHER }), "ACDFAcceptanceUnavailable", [id]);
      await issue.decide(true);
      assert.equal((await issue.view()).round.status, "Yes");
    });
  });

  describe("for the consumer to acknowledge", () => {
    const propose = (fields, policy = policyId) =>
      c.file(policy, { mode: AcceptanceMode.POST_ACK, ...fields }, c.filer);
    const acknowledge = (issue, fields, by = c.consumer) =>
      by.do(issue.call("acknowledge", ...Object.values({ ...OWN_TERMS, consumerDeadline: 0n, ...fields })));

    it("waits without a round, and so takes no ballot (8436-R43, 8436-R57)", async () => {
      const issue = await propose({ consumerDeadline: 1n });
      assert.deepEqual(c.eventNames(issue.landed), ["IssueFiled"]);
      assert.partialDeepStrictEqual(await issue.view(), {
        state: "Filed",
        effectClass: "Advisory",
        round: null,
        obligationKey: zeroHash,
        consumerDeadline: 0n,
        ...TERMS,
      });
      await assertReverts(issue.vote(c.judges[0], true), "ACDFNotDeciding");
    });

    it("needs a policy that allows it, and a named consumer (8436-R43)", async () => {
      await assertReverts(propose({}, await c.register()), "ACDFPostAckDisabled");
      await assertReverts(propose({ consumer: zeroAddress }), "ACDFConsumerRequired");
    });

    it("is admitted as binding on the consumer's terms, which then stay (8436-R44, 8436-R46, 8436-R53)", async () => {
      const issue = await propose();
      const admittedAt = issue.filedAt + ACK_WINDOW;
      await c.chain.nextAt(admittedAt);
      assert.deepEqual(c.eventNames(await acknowledge(issue)), ["IssueAcknowledged", "IssueAdmitted"]);

      await assertReverts(acknowledge(issue, TERMS), "ACDFNotFiled");
      await assertReverts(issue.poke("admitAdvisory"), "ACDFNotFiled");
      await assertReverts(issue.poke("expireUnacknowledged"), "ACDFNotFiled");
      assert.partialDeepStrictEqual(await issue.view(), {
        state: "Deciding",
        effectClass: "Binding",
        filedAt: issue.filedAt,
        admittedAt,
        ...OWN_TERMS,
      });
    });

    it("is acknowledged only by that consumer, in time, with effects and a free obligation (8436-R44, 8436-R45)", async () => {
      const rival = await c.file(policyId);
      const issue = await propose();
      await assertReverts(acknowledge(rival), "ACDFNotPostAck", [rival.id]);
      await assertReverts(acknowledge(issue, {}, c.filer), "ACDFNotConsumer", [c.filer.address, c.consumer.address]);
      await assertReverts(acknowledge(issue, { effectYes: zeroHash }), "ACDFEffectsRequired");
      await assertReverts(acknowledge(issue, { obligationId: zeroHash }), "ACDFObligationRequired");
      await assertReverts(acknowledge(issue, TERMS), "ACDFObligationActive", [rival.id]);
      await assertReverts(acknowledge(issue, { consumerDeadline: 1n }), "ACDFInsufficientWindow");

      await c.chain.nextAt(issue.filedAt + ACK_WINDOW + 1n);
      await assertReverts(acknowledge(issue), "ACDFAckWindowClosed", [issue.filedAt + ACK_WINDOW]);
    });

    it("runs as advisory if nobody acknowledges it and the policy allows, binding no one (8436-R47, 8436-R49, 8436-R94)", async () => {
      const issue = await propose({}, await c.register({ ackWindow: ACK_WINDOW, allowAdvisory: true }));
      await c.chain.nextAt(issue.filedAt + ACK_WINDOW);
      await assertReverts(issue.poke("admitAdvisory"), "ACDFAckWindowOpen", [issue.filedAt + ACK_WINDOW]);
      await assertReverts(issue.poke("expireUnacknowledged"), "ACDFMustAdmitAsAdvisory");

      await issue.poke("admitAdvisory");
      await assertReverts(acknowledge(issue), "ACDFNotFiled");
      await issue.decide(true);
      await issue.poke("settleRound");
      assert.partialDeepStrictEqual(await issue.view(), {
        outcome: "Yes",
        effectClass: "Advisory",
        consumer: zeroAddress,
        obligationKey: zeroHash,
        ...Object.fromEntries(Object.keys(TERMS).map((name) => [name, zeroHash])),
      });
      await assertReverts(c.consumer.do(issue.call("recordEnactment", zeroHash, 1, zeroHash)), "ACDFNotConsumer");
    });

    it("expires if nobody acknowledges it and the policy allows no advice (8436-R47, 8436-R48)", async () => {
      const issue = await propose();
      await c.chain.nextAt(issue.filedAt + ACK_WINDOW);
      await assertReverts(issue.poke("expireUnacknowledged"), "ACDFAckWindowOpen");
      await assertReverts(issue.poke("admitAdvisory"), "ACDFAdvisoryNotAllowed");

      assert.equal(
        registry.event("IssueWithdrawn", await issue.poke("expireUnacknowledged")).reason,
        Reason.NO_ACCEPTANCE,
      );
      assert.partialDeepStrictEqual(await issue.view(), { state: "Withdrawn", outcome: null, reason: "NONE" });
    });

    it("is withdrawn only by its filer, before admission, and for good (8436-R54, 8436-R91)", async () => {
      const issue = await propose();
      await assertReverts(issue.poke("withdraw"), "ACDFNotFiler", [c.stranger.address, c.filer.address]);
      await assertReverts(c.consumer.do((await c.file(policyId)).call("withdraw")), "ACDFNotFiled");

      assert.equal(registry.event("IssueWithdrawn", await c.filer.do(issue.call("withdraw"))).reason, Reason.NONE);
      await assertReverts(acknowledge(issue), "ACDFNotFiled");
      await assertReverts(issue.poke("submitEvidence", "late"), "ACDFNotOpen");
    });

    it("takes anyone's evidence until it ends, and changes nothing by it (8436-R55)", async () => {
      const issue = await propose();
      const steps = [
        () => acknowledge(issue),
        () => issue.decide(true).then(() => issue.poke("settleRound")),
        () => c.chain.mineAt(issue.filedAt + WINDOW).then(() => issue.poke("finalize")),
      ];
      for (const step of steps) {
        const before = await issue.view();
        const evidence = registry.event("Evidence", await issue.poke("submitEvidence", "ipfs://e"));
        assert.deepEqual(evidence, { issueId: issue.id, party: c.stranger.address, evidenceURI: "ipfs://e" });
        assert.deepEqual(await issue.view(), before);
        await step();
      }
      await assertReverts(issue.poke("submitEvidence", "ipfs://e"), "ACDFNotOpen");
    });
  });

  it("reads an unknown issue as empty, without reverting", async () => {
    assert.partialDeepStrictEqual(await readIssue(c.decisions, OTHER), {
      state: "None",
      policyId: zeroHash,
      round: null,
    });
    assert.equal((await registry.read("getResult", [OTHER])).state, 0);
    assert.equal((await registry.read("getBodyState", [OTHER, 1, 0])).yes, 0);
    assert.equal(await registry.read("hasVoted", [OTHER, 1, 0, zeroAddress]), false);
    assert.equal((await registry.read("getEnactment", [OTHER, c.consumer.address, OTHER])).reporter, zeroAddress);
  });
});
