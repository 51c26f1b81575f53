import assert from "node:assert/strict";
import { keccak256, pad, zeroAddress, zeroHash } from "viem";
import { fileDispute } from "../../core/flows/dispute.ts";
import { readIssue } from "../../core/standards/decisions/issues.ts";
import { readFinding } from "../../core/standards/disputes/cases.ts";
import { declaredVersionQuestion, duplicateSettlementQuestion } from "../../core/standards/disputes/identifiers.ts";
import { assertReverts } from "../support/chain.ts";
import { assertHas, EVIDENCED, FALSE, hashOf, id, inForum, question, TRUE, UNDETERMINED } from "./forum.ts";
import { openService, run, V1, V2 } from "./service.ts";

describe("dispute methods", () => {
  let f;
  inForum((forum) => {
    f = forum;
  });

  describe("the verifiers", () => {
    const verify = (verifier, { proposition, inputs }) =>
      verifier.read("verify", [proposition, pad(f.source.address), inputs]);

    it("compare the declared version with the committed one, once there is one (8471-R97, 8471-B21)", async () => {
      const asked = declaredVersionQuestion(f.source.address, 4n);
      assert.equal(await f.versionVerifier.read("propositionFor", [f.source.address, 4n]), asked.proposition);
      for (const [declared, value] of [
        [V2, TRUE],
        [V1, FALSE],
        [zeroHash, UNDETERMINED],
      ]) {
        await f.source.answers("versionsOf", [V1, declared], [4n]);
        assert.deepEqual(await verify(f.versionVerifier, asked), [
          value,
          hashOf("address, uint256, bytes32, bytes32", f.source.address, 4n, V1, declared),
        ]);
      }
    });

    it("find a duplicate in any charge after the first that was made (8471-R97, 8471-B20)", async () => {
      await f.source.answers("settlementCount", 2, [4n]);
      for (const [ordinal, value] of [
        [1, FALSE],
        [2, TRUE],
        [3, FALSE],
      ]) {
        assert.deepEqual(
          await verify(f.duplicateVerifier, duplicateSettlementQuestion(f.source.address, 4n, ordinal)),
          [value, hashOf("address, uint256, uint32, uint32", f.source.address, 4n, ordinal, 2)],
        );
      }
    });

    it("declare themselves verifiers, so that a policy can name them (8471-R15)", async () => {
      for (const verifier of [f.versionVerifier, f.duplicateVerifier]) {
        const declared = ["0x01ffc9a7", "0xdfed0fe7", "0xffffffff"].map((id) =>
          verifier.read("supportsInterface", [id]),
        );
        assert.deepEqual(await Promise.all(declared), [true, true, false]);
      }
    });

    it("know nothing of another proposition, malformed inputs or a charge numbered 0 (8471-R96, 8471-B20)", async () => {
      const version = declaredVersionQuestion(f.source.address, 4n);
      const duplicate = duplicateSettlementQuestion(f.source.address, 4n, 2);
      const attempts = [
        [f.versionVerifier, { ...version, proposition: duplicate.proposition }],
        [f.versionVerifier, { ...version, inputs: "0x04" }],
        [f.duplicateVerifier, { ...duplicate, proposition: version.proposition }],
        [f.duplicateVerifier, { ...duplicate, inputs: version.inputs }],
        [f.duplicateVerifier, duplicateSettlementQuestion(f.source.address, 4n, 0)],
      ];
      for (const attempt of attempts) assert.deepEqual(await verify(...attempt), [UNDETERMINED, zeroHash]);
    });
  });

  describe("AttestorQuorumRule", () => {
    const seats = () => f.others.slice(0, 3).map(({ address }) => address);
    const seat = (attestors, k) => f.stranger.do(f.quorumRule.call("registerPanel", [attestors, k]));

    async function polled() {
      const { panelId } = f.quorumRule.event("PanelRegistered", await seat(seats(), 2));
      const methods = [f.methodFor(EVIDENCED, { method: f.quorumRule.address, params: panelId })];
      const c = await f.openCase({ policy: { methods }, subQuestions: [question(EVIDENCED)] });
      return {
        ...c,
        attest: (index, value) => f.others[index].do(f.quorumRule.call("attest", [panelId, c.id, 0, value])),
        count: () => f.quorumRule.read("evaluate", [c.id, 0, zeroHash, panelId, "0x"]),
        tally: (value, yes, no) => [
          value,
          hashOf("bytes32, bytes32, uint32, uint32, uint32", panelId, c.id, 0, yes, no),
          5,
        ],
      };
    }

    it("seats distinct attestors with a majority as quorum, once (8471-B22)", async () => {
      const [a, b, c] = seats();
      for (const panel of [
        [[], 0],
        [[a], 2],
        [[a, b], 1],
        [[a, zeroAddress], 2],
        [[a, b, a], 2],
      ])
        await assertReverts(seat(...panel), "Rule_BadPanel");

      const panelId = hashOf("address[], uint32", [a, b, c], 2);
      assert.deepEqual(f.quorumRule.event("PanelRegistered", await seat([a, b, c], 2)), {
        panelId,
        k: 2,
        attestors: [a, b, c],
      });
      assert.deepEqual((await seat([a, b, c], 2)).logs, []);
      assert.deepEqual(await f.quorumRule.read("panelOf", [panelId]), [[a, b, c], 2]);
    });

    it("counts each member's latest vote, and stops at the first quorum (8471-B23, 8471-B24)", async () => {
      const c = await polled();
      await assertReverts(c.attest(0, UNDETERMINED), "Rule_BadValue");
      await assertReverts(c.attest(3, TRUE), "Rule_NotAttestor", [f.others[3].address]);
      for (const value of [TRUE, TRUE, FALSE]) await c.attest(0, value);
      await c.attest(1, TRUE);
      assert.deepEqual(await c.count(), c.tally(UNDETERMINED, 1, 1));

      await c.attest(0, TRUE);
      await assertReverts(c.attest(1, FALSE), "Rule_VotingClosed", [c.id, 0]);
      assert.deepEqual(await c.count(), c.tally(TRUE, 2, 0));
      assert.deepEqual(await f.quorumRule.read("evaluate", [c.id, 0, zeroHash, id("no panel"), "0x"]), [
        0,
        zeroHash,
        0,
      ]);
    });

    it("takes votes only in the evidence window, and afresh in each round", async () => {
      const c = await polled();
      for (const index of [0, 1]) await c.attest(index, FALSE);
      await c.justAfter("decisionDeadline");
      await c.poke("expireDecision");
      assertHas(await c.finding(), { value: "FALSE", support: ["signed", "evidenced"] });

      await c.review();
      await c.lastSecondOf("evidenceCloseAt");
      await c.attest(0, TRUE);
      await assertReverts(c.attest(1, TRUE), "Rule_VotingClosed", [c.id, 0]);
      assert.deepEqual(await c.count(), c.tally(UNDETERMINED, 1, 0));
    });
  });

  describe("ADRFACDFBridge", () => {
    let s;
    let judgment;
    beforeEach(async () => {
      s = await openService(f);
      judgment = await run(fileDispute(s.client.actor, f.disputes, s.claim(await s.serve())));
    });
    const importResult = (index = 1) => f.stranger.do(f.bridge.call("importResult", [judgment.caseId, index]));
    const fromRegistry = (name, ...args) =>
      f.chain.reader.call({ ...f.bridge.call(name, args), from: f.registry.address });

    it("takes as long as the panel's policy may, and no time under an unknown one (8471-R144, 8471-B25)", async () => {
      assert.deepEqual(
        [await f.bridge.read("maxDuration", [s.council.id]), await f.bridge.read("maxDuration", [id("none")])],
        [220n, 0n],
      );
    });

    it("files one issue, as its consumer, about the case's proposition (8471-R146, 8471-R147, 8471-B26)", async () => {
      const { caseId, issueId, decisionDeadline } = judgment;
      const key = hashOf("bytes32, uint32", caseId, 1);
      assertHas(await readIssue(f.decisions, issueId), {
        mode: "CONSUMER_FILED",
        consumer: f.bridge.address,
        policyId: s.council.id,
        subject: {
          chainId: 31337n,
          target: f.registry.address,
          id: BigInt(caseId),
          dataHash: await f.escrow.read("STATEMENT_ACTUAL_VERSION"),
        },
        question: hashOf("bytes32, uint32", id("adrf:judgment/v1"), 1),
        effectYes: id("adrf:finding/TRUE"),
        effectNo: id("adrf:finding/FALSE"),
        disposition: id("adrf:finding/UNDETERMINED"),
        obligationId: key,
        consumerDeadline: decisionDeadline,
      });
      assert.equal(await f.bridge.read("issueOf", [key]), issueId);
      assert.deepEqual(await f.bridge.read("linkOf", [issueId]), [caseId, 1, false]);
    });

    it("opens for the registry alone, once (8471-R145, 8471-B26)", async () => {
      const opening = [judgment.caseId, 1, zeroHash, s.council.id, 0n];
      await assertReverts(f.stranger.do(f.bridge.call("open", opening)), "Bridge_NotRegistry", [f.stranger.address]);
      await assertReverts(fromRegistry("open", ...opening), "Bridge_AlreadyOpened", [judgment.caseId, 1]);
    });

    it("imports only a final result, of an opened question, once (8471-R148, 8471-B26)", async () => {
      await assertReverts(importResult(0), "Bridge_NotOpened", [judgment.caseId, 0]);
      await assertReverts(importResult(), "Bridge_NotFinal", [judgment.issueId]);
      await s.hear(judgment, true);
      await importResult();
      await assertReverts(importResult(), "Bridge_AlreadyImported", [judgment.issueId]);
    });

    for (const [approve, value, reason] of [
      [true, "TRUE", 0],
      [false, "FALSE", 0],
      [undefined, "UNDETERMINED", 1],
    ]) {
      it(`imports ${value} with its source, and logs the effect of a decision only (8471-R149, 8471-R150, 8471-R151, 8471-B27)`, async () => {
        const { caseId, issueId } = judgment;
        const { registry } = f.decisions;
        await s.hear(judgment, approve);
        const landed = await importResult();

        assertHas(await readFinding(f.disputes, caseId, 1), {
          value,
          resultHash: keccak256(await f.chain.reader.call(registry.call("getResult", [issueId]))),
          source: {
            registry: registry.address,
            issueId,
            policyId: s.council.id,
            sourceRound: 1,
            roundCount: 1,
            adoptedFromEarlierRound: false,
            reason,
          },
        });
        const logged = registry
          .events("EnactmentRecorded", landed)
          .map(({ effectId, status, ref }) => [effectId, status, ref]);
        assert.deepEqual(logged, approve === undefined ? [] : [[id(`adrf:finding/${value}`), 1, caseId]]);
      });
    }

    it("refuses every review (8471-R152, 8471-B26)", async () => {
      const { caseId, issueId } = judgment;
      await s.hear(judgment, false);
      await importResult();
      await f.stranger.do(f.registry.call("decide", [caseId]));
      await assertReverts(
        s.provider.do(f.registry.call("requestReview", [caseId, 1, [1]])),
        "Bridge_ReviewUnavailable",
        [issueId],
      );
      await assertReverts(fromRegistry("review", caseId, 0), "Bridge_NotOpened", [caseId, 0]);
    });
  });
});
