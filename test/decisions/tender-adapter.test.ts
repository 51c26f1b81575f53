import assert from "node:assert/strict";
import { encodeFunctionResult, getAbiItem, pad, toFunctionSelector, zeroAddress, zeroHash } from "viem";
import {
  deployTenderAdapter,
  executeCase,
  finalizeIssue,
  openCase,
  registerPolicy,
  settleRound,
  vote,
} from "../../core/flows/council.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { keccakText } from "../../core/formats/json.ts";
import { decisionsContracts } from "../../core/standards/decisions/contracts.ts";
import { EnactmentStatus } from "../../core/standards/decisions/enums.ts";
import { readIssue } from "../../core/standards/decisions/issues.ts";
import { councilPolicy } from "../../core/standards/decisions/policy.ts";
import Decisions from "../../ignition/modules/Decisions.ts";
import { assertReverts } from "../support/chain.ts";
import { describePublished, published } from "../support/vectors.ts";
import { Manner, RESULT, REWARD, TERMS, useMarket, WINDOW } from "../tenders/market.ts";
import { hashOf } from "./court.ts";

const ROUND = 600n;
const APPEAL = 60n;
const MARGIN = 100n;
const PROCEDURE = 2n * ROUND + APPEAL;

const obligationOf = (...values) => hashOf("address, uint256, uint256", values);
const run = (flow) => runFlow("test", flow);

describe("a council as the judge of tenders", () => {
  const m = useMarket();
  let chain, decisions, policyId, adapter, anyone, judges;

  before(async () => {
    ({ chain } = m);
    anyone = m.stranger.actor;
    judges = chain.wallets.slice(10, 13).map(({ actor }) => actor);
    decisions = decisionsContracts(await chain.deployModule(Decisions));
    const council = { judges: judges.map(({ address }) => address), k: 2, window: ROUND, appealWindow: APPEAL };
    policyId = await run(
      registerPolicy(anyone, decisions, councilPolicy({ authority: anyone.address, ...council }).spec),
    );
    adapter = await run(deployTenderAdapter(anyone, decisions, { task: m.token.address, policyId, margin: MARGIN }));
  });

  async function submitted(terms) {
    const tender = await m.tender({ authority: adapter.address, funds: REWARD, ...terms });
    const submissionId = await tender.submit();
    const open = async () => (await run(openCase(anyone, adapter, { tokenId: tender.id, submissionId }))).issueId;
    return { tender, submissionId, open, deadline: await tender.deadline(submissionId) };
  }

  async function decide(issueId, approve) {
    for (const judge of judges.slice(0, 2)) await run(vote(judge, decisions, { issueId, approve }));
    const { appealOpenUntil } = await run(settleRound(anyone, decisions, issueId));
    await chain.mineAt(appealOpenUntil);
    return run(finalizeIssue(anyone, decisions, issueId));
  }

  async function lapse(issueId) {
    await chain.mineAt((await chain.now()) + ROUND);
    return run(settleRound(anyone, decisions, issueId));
  }

  const execute = (issueId) => run(executeCase(anyone, adapter, issueId));
  const enactmentOf = async (issueId, effect) =>
    decisions.registry.read("getEnactment", [issueId, adapter.address, await adapter.read(effect)]);

  it("files a submission as a binding issue that ends a margin before the tender's deadline", async () => {
    const { tender, submissionId, open, deadline } = await submitted();
    const issueId = await open();

    const issue = await readIssue(decisions, issueId);
    assert.partialDeepStrictEqual(issue, {
      state: "Deciding",
      effectClass: "Binding",
      consumer: adapter.address,
      policyId,
      question: keccakText("acdf.task-tender.acceptance.v1"),
      obligationId: obligationOf(m.token.address, tender.id, submissionId),
      consumerDeadline: deadline - MARGIN,
      subject: {
        chainId: 31337n,
        target: m.token.address,
        id: tender.id,
        dataHash: hashOf("uint256, bytes32, uint64", [submissionId, RESULT, 1n]),
      },
    });
    const submission = [tender.id, submissionId, RESULT, 1n];
    const key = hashOf("uint256, uint256, bytes32, uint64", submission);
    assert.deepEqual(await adapter.read("caseOf", [issueId]), [true, false, ...submission, deadline - MARGIN]);
    assert.equal(await adapter.read("caseKey", submission), key);
    assert.equal(await adapter.read("issueOf", [key]), issueId);
    assert.deepEqual(await adapter.read("caseOf", [zeroHash]), [false, false, 0n, 0n, zeroHash, 0n, 0n]);
  });

  it("pays the fulfiller on a final Yes, once, and records who executed it", async () => {
    const { tender, submissionId, open } = await submitted();
    const issueId = await open();
    assert.deepEqual(await decide(issueId, true), { outcome: "Yes", reason: "NONE", sourceRound: 1 });

    const gain = await m.gain(m.worker.address, async () =>
      assert.deepEqual(await execute(issueId), { accepted: true, enacted: true }),
    );
    assert.equal(gain, REWARD);
    assert.equal(await tender.status(submissionId), "Accepted");
    assert.partialDeepStrictEqual(await enactmentOf(issueId, "EFFECT_ACCEPT"), {
      status: EnactmentStatus.Enacted,
      ref: pad(anyone.address.toLowerCase()),
    });
    await assertReverts(execute(issueId), "ACDFTenderAlreadyEnacted", [issueId]);
  });

  it("rejects the submission on a final No, as its commitment says (8436-R100)", async () => {
    const { tender, submissionId, open } = await submitted();
    const issueId = await open();
    await decide(issueId, false);

    assert.deepEqual(await execute(issueId), { accepted: false, enacted: true });
    assert.equal(await tender.status(submissionId), "Rejected");
    await assertReverts(open(), "ACDFTenderNotPending", [tender.id, submissionId]);
  });

  it("executes nothing that is unknown or not yet final (8436-R98)", async () => {
    const issueId = await (await submitted()).open();
    await assertReverts(execute(zeroHash), "ACDFTenderUnknownIssue", [zeroHash]);
    await assertReverts(execute(issueId), "ACDFTenderNotFinal", [issueId]);

    for (const judge of judges.slice(0, 2)) await run(vote(judge, decisions, { issueId, approve: true }));
    assert.partialDeepStrictEqual(await run(settleRound(anyone, decisions, issueId)), { status: "Yes", final: false });
    await assertReverts(execute(issueId), "ACDFTenderNotFinal", [issueId]);
  });

  it("leaves an undecided submission to the tender's clock (8436-R98, 8436-R99)", async () => {
    const { tender, submissionId, open, deadline } = await submitted();
    const issueId = await open();
    assert.deepEqual(await lapse(issueId), {
      status: "NoDecision",
      reason: "QUORUM_NOT_MET",
      final: true,
      appealOpenUntil: 0n,
    });
    await assertReverts(execute(issueId), "ACDFTenderNoDecision", [issueId]);

    await chain.mineAt(deadline);
    assert.equal(
      await m.gain(m.worker.address, () => m.stranger.do(tender.call("claimUnjudged", submissionId))),
      REWARD,
    );
  });

  it("asks again only after NoDecision", async () => {
    const { open } = await submitted();
    const first = await open();
    await assertReverts(open(), "ACDFTenderCaseOpenOrDecided", [first]);

    await lapse(first);
    const second = await open();
    await decide(second, false);
    await assertReverts(open(), "ACDFTenderCaseOpenOrDecided", [second]);
  });

  it("logs the tender's refusal, keeps the decision and lets it be tried again (8436-R97)", async () => {
    const pacing = { epochLength: 10n ** 9n, maxCompletionsPerEpoch: 1n, funds: 2n * REWARD };
    const { tender, open } = await submitted(pacing);
    const { issueId } = await run(
      openCase(anyone, adapter, { tokenId: tender.id, submissionId: await tender.submit() }),
    );
    const usesUpTheEpoch = await open();
    await decide(usesUpTheEpoch, true);
    await decide(issueId, true);
    await execute(usesUpTheEpoch);

    assert.partialDeepStrictEqual(await execute(issueId), {
      accepted: true,
      enacted: false,
      refusal: { error: "TaskEpochExhausted" },
    });
    assert.equal((await enactmentOf(issueId, "EFFECT_ACCEPT")).status, EnactmentStatus.Failed);

    await chain.mineAt((await chain.now()) + pacing.epochLength);
    assert.deepEqual(await execute(issueId), { accepted: true, enacted: true });
    assert.equal((await enactmentOf(issueId, "EFFECT_ACCEPT")).status, EnactmentStatus.Enacted);
  });

  it("is not made to log a failure by the least gas at which it succeeds", async () => {
    const { tender, submissionId, open } = await submitted();
    const issueId = await open();
    await decide(issueId, true);

    const call = adapter.call("execute", [issueId]);
    const gas = BigInt(await chain.rpc("eth_estimateGas", { from: anyone.address, to: call.to, data: call.data }));
    await m.stranger.do({ ...call, gas });
    assert.equal(await tender.status(submissionId), "Accepted");
  });

  it("opens only cases that it has the authority to judge (8436-R101)", async () => {
    const others = await submitted({ authority: m.judge.address });
    await assertReverts(others.open(), "ACDFTenderNotAuthority", [others.tender.id]);
  });

  it("does not judge work that was handed in for a machine to verify", async () => {
    const verifier = await m.puppet(Manner.Verifies);
    const { tender, submissionId, open } = await submitted({ authority: verifier.address });
    await verifier.do(tender.call("setAcceptanceAuthority", adapter.address));
    await assertReverts(open(), "ACDFTenderMachineSettled", [tender.id, submissionId]);
  });

  it("executes nothing on a task contract that swapped the work after the vote began", async () => {
    const task = await chain.deployMock("ScriptedCounterpart");
    const answers = (name, result) => {
      const getter = getAbiItem({ abi: m.token.abi, name });
      return m.stranger.do(
        task.call("script", [toFunctionSelector(getter), encodeFunctionResult({ abi: [getter], result })]),
      );
    };
    const own = await run(deployTenderAdapter(anyone, decisions, { task: task.address, policyId, margin: MARGIN }));
    const submission = await (await submitted()).tender.read("submissionOf", 1n);
    await answers("acceptanceAuthorityOf", own.address);
    await answers("tenderTermsOf", TERMS);
    await answers("submissionOf", submission);

    const { issueId } = await run(openCase(anyone, own, { tokenId: 1n, submissionId: 1n }));
    await decide(issueId, true);
    await answers("submissionOf", { ...submission, resultHash: keccakText("other work") });
    await assertReverts(run(executeCase(anyone, own, issueId)), "ACDFTenderSubmissionMismatch", [issueId]);
  });

  it("opens only while the whole procedure and the margin fit", async () => {
    const late = await submitted();
    await chain.nextAt(late.deadline - MARGIN - PROCEDURE + 1n);
    await assertReverts(late.open(), "ACDFInsufficientWindow", [late.deadline - MARGIN + 1n, late.deadline - MARGIN]);
    await chain.nextAt(late.deadline - MARGIN);
    await assertReverts(late.open(), "ACDFTenderNoExecutionWindow", [late.deadline]);

    const justInTime = await submitted();
    await chain.nextAt(justInTime.deadline - MARGIN - PROCEDURE);
    assert.equal((await readIssue(decisions, await justInTime.open())).hardDeadline, justInTime.deadline - MARGIN);
  });

  it("takes the settlement deadline as its limit when that comes first", async () => {
    const settleBy = (await chain.now()) + WINDOW / 2n;
    const issueId = await (await submitted({ settleBy, submitBy: settleBy })).open();
    assert.equal((await readIssue(decisions, issueId)).consumerDeadline, settleBy - MARGIN);
  });

  it("does not pass for a machine verifier", async () => {
    assert.equal(await adapter.read("supportsInterface", ["0x01ffc9a7"]), true);
    assert.equal(await adapter.read("supportsInterface", ["0x9977db15"]), false);
  });

  it("cannot be deployed without a task contract or a registered policy", async () => {
    const deploy = (fields) =>
      run(deployTenderAdapter(anyone, decisions, { task: m.token.address, policyId, margin: 0n, ...fields }));
    await assertReverts(deploy({ task: zeroAddress }), "ACDFTenderZeroAddress");
    await assertReverts(deploy({ policyId: zeroHash }), "ACDFTenderUnknownPolicy", [zeroHash]);
  });

  describePublished("against the published values", () => {
    it("has the same effects, disposition and obligation ids", async () => {
      const { constants, vectors } = published(8436, "vectors", "tender-adapter.json");
      for (const [name, { value }] of Object.entries(constants)) assert.equal(await adapter.read(name), value);
      for (const { task, tokenId, submissionId, obligationId } of vectors) {
        assert.equal(obligationOf(task, BigInt(tokenId), BigInt(submissionId)), obligationId);
      }
    });
  });
});
