import assert from "node:assert/strict";
import { concat, numberToHex, parseSignature, zeroAddress } from "viem";
import { ballotTypedData, relayBallots } from "../../core/standards/decisions/ballots.ts";
import { Acceptance, NodeStatus } from "../../core/standards/decisions/enums.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { all, court, leaf, ONE_APPEAL, PENDING, roster, submitter, WINDOW } from "./court.ts";

const CURVE_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;

describe("voting on an issue", () => {
  let c, registry, ann, bob, cat;
  before(async () => {
    c = await court();
    ({ registry } = c);
    [ann, bob, cat] = c.judges;
  });
  rewindAfterEach(() => c.chain);

  describe("on chain", () => {
    it("counts a member's ballot once, and for good (8436-R61, 8436-R62)", async () => {
      const issue = await c.issue();
      assert.deepEqual(registry.event("BallotCast", await issue.vote(bob, false)), {
        issueId: issue.id,
        round: 1,
        body: 0,
        voter: bob.address,
        approve: false,
        signed: false,
      });
      await assertReverts(issue.vote(bob, true), "ACDFAlreadyVoted", [0n, bob.address]);
      await assertReverts(issue.vote(c.stranger, true), "ACDFNotMember", [0n, c.stranger.address]);

      const voted = await Promise.all(
        [ann, bob, c.stranger].map(({ address }) => issue.read("hasVoted", 1, 0, address)),
      );
      assert.deepEqual(voted, [false, true, false]);
      assert.equal(await issue.read("hasVoted", 1, 1, bob.address), false);
      assert.deepEqual(await issue.read("getBodyState", 1, 0), {
        yes: 0,
        no: 1,
        submitted: false,
        submitted_: 0,
        decidedAt: 0n,
      });
    });

    it("decides with the ballot that makes the outcome certain, and takes no more (8436-R61, 8436-R63)", async () => {
      for (const approve of [true, false]) {
        const issue = await c.issue();
        await issue.vote(ann, approve);
        assert.deepEqual(await issue.body(), PENDING);
        await issue.vote(bob, approve);
        const decidedAt = await c.chain.now();

        assert.deepEqual(await issue.body(), [approve ? "Yes" : "No", "NONE", decidedAt]);
        assert.partialDeepStrictEqual(await issue.read("getBodyState", 1, 0), { submitted: false, decidedAt });
        await assertReverts(issue.vote(cat, !approve), "ACDFBodyDecided", [0n]);
      }
    });

    it("gives each body its own window, to the last second (8436-R56, 8436-R60, 8436-R64)", async () => {
      const issue = await c.issue({
        bodies: [roster(c.judges, 2, { window: 10n }), roster([ann], 1)],
        nodes: [all(1, 2), leaf(0), leaf(1)],
      });
      const closesAt = issue.filedAt + 10n;
      await c.chain.nextAt(closesAt);
      await issue.vote(ann, true);
      assert.deepEqual(await issue.body(), PENDING);

      await assertReverts(issue.vote(bob, true), "ACDFBodyWindowClosed", [0n, closesAt]);
      await issue.vote(ann, true, { body: 1 });
      assert.deepEqual(await issue.body(), ["NoDecision", "QUORUM_NOT_MET", closesAt]);
      assert.equal((await issue.read("getRound", 1)).deadline, issue.filedAt + WINDOW);
    });

    it("refuses another round, an unknown body and a body that votes otherwise (8436-R58, 8436-R59)", async () => {
      const issue = await c.issue();
      await assertReverts(issue.vote(ann, true, { round: 2 }), "ACDFRoundMismatch", [2, 1]);
      await assertReverts(issue.vote(ann, true, { body: 1 }), "ACDFUnknownBody", [1n, 1n]);
      await assertReverts(issue.poke("submitSignedBallots", 0, [ann.address], [true], ["0x"]), "ACDFWrongAcceptance");
      await assertReverts(ann.do(issue.call("submitBodyResult", 1, 0, NodeStatus.Yes)), "ACDFWrongAcceptance");
    });

    it("keeps the seats of a large roster apart", async () => {
      const members = Array.from({ length: 330 }, (_, seat) => numberToHex(seat + 1, { size: 20 }));
      [members[0], members[160], members[320]] = c.judges;
      const issue = await c.issue({ bodies: [roster(members, 3)] });

      for (const judge of [cat, ann, bob]) {
        assert.equal(await issue.read("hasVoted", 1, 0, judge.address), false);
        await issue.vote(judge, true);
        await assertReverts(issue.vote(judge, true), "ACDFAlreadyVoted");
      }
      assert.equal((await issue.body())[0], "Yes");
    });
  });

  describe("by signature", () => {
    const signedIssue = (members = c.judges, fields = {}) =>
      c.issue({ bodies: [roster(members, 2, { acceptance: Acceptance.SIGNED_BALLOTS })], ...fields });
    async function sign(issue, by, approve, { voter = by.address, round = 1 } = {}) {
      const typed = ballotTypedData(31337, registry.address, { issueId: issue.id, round, body: 0, voter, approve });
      return { voter, approve, signature: await by.account.signTypedData(typed) };
    }
    const submit = (issue, ...ballots) =>
      issue.poke(
        "submitSignedBallots",
        0,
        ...["voter", "approve", "signature"].map((name) => ballots.map((ballot) => ballot[name])),
      );

    it("lets anyone relay ballots, which count like any other (8436-R4, 8436-R62, 8436-R65, 8436-R66)", async () => {
      const issue = await signedIssue();
      const landed = await submit(issue, await sign(issue, ann, true), await sign(issue, bob, false));
      assert.deepEqual(
        registry.events("BallotCast", landed).map(({ voter, approve, signed }) => [voter, approve, signed]),
        [
          [ann.address, true, true],
          [bob.address, false, true],
        ],
      );

      await assertReverts(issue.vote(cat, true), "ACDFWrongAcceptance", [0, Acceptance.SIGNED_BALLOTS]);
      await submit(issue, await sign(issue, cat, true));
      assert.equal((await issue.body())[0], "Yes");
    });

    it("needs three lists of one length, and not empty (8436-R65)", async () => {
      const issue = await signedIssue();
      await assertReverts(submit(issue), "ACDFMalformedBatch", [0n, 0n, 0n]);
      await assertReverts(issue.poke("submitSignedBallots", 0, [ann.address], [], ["0x"]), "ACDFMalformedBatch", [
        1n,
        0n,
        1n,
      ]);
      await assertReverts(issue.poke("submitSignedBallots", 0, [ann.address], [true], []), "ACDFMalformedBatch", [
        1n,
        1n,
        0n,
      ]);
    });

    it("refuses a changed, malleable or borrowed signature, and the whole batch with it (8436-R66, 8436-R67, 8436-R68)", async () => {
      const issue = await signedIssue();
      const [good, ballot] = [await sign(issue, ann, true), await sign(issue, bob, true)];
      const { r, s, yParity } = parseSignature(ballot.signature);
      for (const bad of [
        { ...ballot, approve: false },
        {
          ...ballot,
          signature: concat([r, numberToHex(CURVE_ORDER - BigInt(s), { size: 32 }), numberToHex(28 - yParity)]),
        },
        { ...ballot, signature: concat([r, s, numberToHex(yParity, { size: 1 })]) },
        { ...ballot, voter: zeroAddress, signature: "0x" },
        await sign(issue, cat, true, { voter: bob.address }),
      ]) {
        await assertReverts(submit(issue, good, bad), "ACDFBadSignature", [bad.voter]);
      }
      await assertReverts(submit(issue, good, good), "ACDFAlreadyVoted");
      assert.equal(await issue.read("hasVoted", 1, 0, ann.address), false);
    });

    it("asks a contract by ERC-1271, and still takes the key of an account with EIP-7702 code (8436-R67)", async () => {
      const wallet = await c.chain.deployMock("EchoSigner");
      await c.chain.rpc("hardhat_setCode", bob.address, concat(["0xef0100", c.policies.address]));
      const issue = await signedIssue([wallet, bob]);

      await assertReverts(submit(issue, await sign(issue, cat, true, { voter: wallet.address })), "ACDFBadSignature");
      const signature = await issue.read("ballotDigest", 1, 0, wallet.address, true);
      await submit(issue, { voter: wallet.address, approve: true, signature }, await sign(issue, bob, true));
      assert.equal((await issue.body())[0], "Yes");
    });

    it("judges a ballot by when it arrives, and by the round that it was signed for (8436-R60, 8436-R84)", async () => {
      const issue = await signedIssue(c.judges, ONE_APPEAL);
      const first = [await sign(issue, ann, true), await sign(issue, bob, true)];
      await submit(issue, ...first);
      await issue.poke("settleRound");
      await issue.poke("appeal");
      await assertReverts(submit(issue, ...first), "ACDFBadSignature");

      const inTime = await sign(issue, ann, true, { round: 2 });
      await c.chain.mineAt((await c.chain.now()) + WINDOW);
      await assertReverts(submit(issue, inTime), "ACDFBodyWindowClosed");
    });

    it("relays only those of the collected ballots that can still count", async () => {
      const dan = c.voters[3];
      const issue = await signedIssue([ann, bob, cat, dan]);
      const ballots = await Promise.all(
        [
          [ann, true],
          [c.stranger, true],
          [bob, false],
          [bob, true],
          [cat, true],
          [dan, true],
        ].map(([by, approve]) => sign(issue, by, approve)),
      );
      await submit(issue, ballots[0]);

      const relay = () => relayBallots(c.decisions, { issueId: issue.id, body: 0 }, ballots);
      const counted = registry.events("BallotCast", await c.stranger.do(await relay()));
      assert.deepEqual(
        counted.map(({ voter }) => voter),
        [bob.address, cat.address],
      );
      assert.equal(await relay(), null);
    });

    it("lets no forged ballot crowd out a member's own, and relays none after the window", async () => {
      const issue = await signedIssue();
      const forged = await sign(issue, c.stranger, false, { voter: ann.address });
      const ballots = [forged, { ...forged, signature: "0x" }, await sign(issue, ann, true)];
      const relay = (...collected) => relayBallots(c.decisions, { issueId: issue.id, body: 0 }, collected);

      const counted = registry.event("BallotCast", await c.stranger.do(await relay(...ballots)));
      assert.deepEqual([counted.voter, counted.approve], [ann.address, true]);
      await c.chain.mineAt(issue.filedAt + WINDOW + 1n);
      assert.equal(await relay(await sign(issue, bob, true)), null);
    });
  });

  describe("by a submitter's report", () => {
    const report = (issue, status, by = ann, round = 1) =>
      by.do(issue.call("submitBodyResult", round, 0, NodeStatus[status]));

    it("has the reported status from the moment of the report (8436-R70)", async () => {
      for (const status of ["Yes", "No", "NoDecision"]) {
        const issue = await c.issue({ bodies: [submitter(ann)] });
        assert.equal(registry.event("BodyResultSubmitted", await report(issue, status)).status, NodeStatus[status]);

        const decidedAt = await c.chain.now();
        assert.deepEqual(await issue.body(), [status, "NONE", decidedAt]);
        assert.deepEqual(await issue.read("getBodyState", 1, 0), {
          yes: 0,
          no: 0,
          submitted: true,
          submitted_: NodeStatus[status],
          decidedAt,
        });
      }
    });

    it("takes one report, from the submitter, with a status, for this round (8436-R58, 8436-R69)", async () => {
      const issue = await c.issue({ bodies: [submitter(ann)] });
      await assertReverts(report(issue, "Yes", ann, 2), "ACDFRoundMismatch");
      await assertReverts(report(issue, "Yes", bob), "ACDFNotSubmitter", [0, bob.address]);
      await assertReverts(report(issue, "Pending"), "ACDFStatusRequired");
      await report(issue, "No");
      await assertReverts(report(issue, "Yes"), "ACDFBodyDecided");
    });

    it("counts as silent once its window has passed (8436-R69, 8436-R70)", async () => {
      const issue = await c.issue({ bodies: [submitter(ann)] });
      await c.chain.mineAt(issue.filedAt + WINDOW + 1n);
      await assertReverts(report(issue, "Yes"), "ACDFBodyWindowClosed");
      assert.deepEqual(await issue.body(), ["NoDecision", "SUBMITTER_SILENT", issue.filedAt + WINDOW]);
    });
  });
});
