import { type Address, type Hex, isAddressEqual, parseEther } from "viem";
import type { Actor } from "../../../core/chain/actor.ts";
import { transfer } from "../../../core/chain/call.ts";
import { executeCase, finalizeIssue, openCase, settleRound, vote } from "../../../core/flows/council.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { submitWork } from "../../../core/flows/fulfil-tender.ts";
import { concludeSwarm } from "../../../core/flows/swarm.ts";
import { amendment, executeProposal, propose } from "../../../core/flows/swarm-proposals.ts";
import { sha256Text } from "../../../core/formats/json.ts";
import { EnactmentStatus } from "../../../core/standards/decisions/enums.ts";
import { readIssue } from "../../../core/standards/decisions/issues.ts";
import { readPolicy } from "../../../core/standards/decisions/policy.ts";
import { swarmActor } from "../../../core/standards/swarms/actor.ts";
import { DecisionPoint } from "../../../core/standards/swarms/enums.ts";
import { amendPack } from "../../../core/standards/swarms/pack.ts";
import { readCharter, readSwarm } from "../../../core/standards/swarms/swarm.ts";
import type { TaskDocument } from "../../../core/standards/tenders/task-document.ts";
import { readSubmission } from "../../../core/standards/tenders/tender.ts";
import { type Run, scene } from "../scene.ts";
import { council } from "./t0-council.ts";
import { births } from "./t1-births.ts";
import { skills } from "./t2-skills.ts";
import { postJudgedTender, swarm } from "./t4-swarm.ts";

const SECOND_REWARD = parseEther("0.001");

export const governance = scene({
  step: "T5",
  title: "The swarm is judged, votes and is paid",
  story:
    "The swarm hands in its report, two judges approve, and the tender pays the swarm's account. The workers amend " +
    "their charter by vote. On a second tender the council fails to decide, and silence pays the worker. The first " +
    "tender's record then concludes the swarm.",

  async play(run) {
    const { swarms } = run.world;
    const { swarmId } = await run.after(swarm);

    await checkRoles(run);
    const judged = await earnByJudgment(run);
    const proposal = await amendCharter(run);
    const unjudged = await earnBySilence(run);

    await runFlow("T5.swarmTender", concludeSwarm(run.keys.W, swarms, { swarmId, submissionId: judged.submissionId }));
    await run.check({
      id: "T5-C18",
      name: "The swarm is CONCLUDING as ACHIEVED, with the report's hash",
      ercs: [8447, 8414],
      observe: () =>
        readSwarm(swarms, swarmId).then(({ state, outcome, resultHash }) => ({ state, outcome, resultHash })),
      expect: {
        state: "CONCLUDING",
        outcome: "ACHIEVED",
        resultHash: sha256Text(await (await run.after(skills)).extract()),
      },
    });

    run.record({ judged, proposal, unjudged });
    return { judged, unjudged };
  },
});

async function checkRoles(run: Run) {
  const { policyId } = await run.after(council);
  const { account } = await run.after(swarm);
  const cells = await run.after(births);
  const { C } = cells;

  const parties = [run.keys.W, account, ...Object.values(cells).flatMap((cell) => [cell, cell.keys.operator])];
  await run.check({
    id: "T5-C1",
    name: "No judge is the demander, a member, an operator or the swarm's account",
    ercs: [8436, 8447],
    observe: async () => {
      const judges = (await readPolicy(run.world.decisions, policyId))?.bodies.flatMap(({ members }) => members);
      return judges?.map((judge) => parties.some(({ address }) => isAddressEqual(address, judge)));
    },
    expect: [false, false, false],
  });
  await run.refusal({
    id: "T5-C3",
    name: "A worker cannot drive the swarm's account",
    ercs: [8447],
    // By the owner, for the operator's allow-list would stop the call before it arrived.
    attempt: () => swarmActor(C.owner, account).simulate({ take: transfer(C.address, 0n) }),
    raisedBy: account,
    error: "SwarmAccount_NotRepresentative",
  });
}

async function earnByJudgment(run: Run) {
  const { decisions, tenders } = run.world;
  const { W, E, J1, J2 } = run.keys;
  const { adapter } = await run.after(council);
  const { account, tender } = await run.after(swarm);
  const { A, B, C } = await run.after(births);
  const { tokenId } = tender;

  const gains = await gainsFrom(run, "T5.balances", [account, A, B, C]);
  const submissionId = await submitReport(run, "T5.swarm", tender);
  await run.check({
    id: "T5-C2",
    name: "The swarm's account is the fulfiller, on the judged path",
    ercs: [8414, 8447],
    observe: () =>
      readSubmission(tenders, tokenId, submissionId).then(({ fulfiller, machineSettled }) => ({
        fulfiller,
        machineSettled,
      })),
    expect: { fulfiller: account.address, machineSettled: false },
  });

  const { issueId } = await runFlow("T5", openCase(W, adapter, { tokenId, submissionId }));
  await run.refusal({
    id: "T5-C4",
    name: "A ballot for another round is refused",
    ercs: [8436],
    until: "T5.J1",
    attempt: () => tryBallot(run, J1, issueId, 2),
    raisedBy: decisions.registry,
    error: "ACDFRoundMismatch",
  });
  await run.refusal({
    id: "T5-C5",
    name: "A ballot from someone who is no judge is refused",
    ercs: [8436],
    until: "T5.J1",
    attempt: () => tryBallot(run, E, issueId),
    raisedBy: decisions.registry,
    error: "ACDFNotMember",
  });

  await runFlow("T5.J1", vote(J1, decisions, { issueId, approve: true }));
  await runFlow("T5.J2", vote(J2, decisions, { issueId, approve: true }));
  const round = await runFlow("T5", settleRound(W, decisions, issueId));
  const tryExecuting = () => W.simulate({ execute: adapter.call("execute", [issueId]) });
  await run.refusal({
    id: "T5-C6",
    name: "A provisional result cannot be executed",
    ercs: [8436],
    until: "T5.finalize",
    attempt: tryExecuting,
    raisedBy: adapter,
    error: "ACDFTenderNotFinal",
  });

  await run.waitUntil("T5.wait.appeal", round.appealOpenUntil + 1n, "the appeal window");
  await runFlow("T5", finalizeIssue(W, decisions, issueId));
  await run.check({
    id: "T5-C7",
    name: "The result is provisional, then final: a yes from round 1",
    ercs: [8436],
    observe: async () => {
      const { state, outcome, sourceRound } = await readIssue(decisions, issueId);
      return { finalWhenSettled: round.final, state, outcome, sourceRound };
    },
    expect: { finalWhenSettled: false, state: "Final", outcome: "Yes", sourceRound: 1 },
  });

  await runFlow("T5", executeCase(W, adapter, issueId));
  run.paid({ from: "W", to: "swarm", wei: tender.reward, reason: "a report that the council accepted" });
  await run.check({
    id: "T5-C8",
    name: "The submission is accepted, and the adapter's enactment is on record",
    ercs: [8414, 8436],
    observe: async () => ({
      submission: (await readSubmission(tenders, tokenId, submissionId)).status,
      enactment: await enactmentOf(run, issueId, adapter.address, await adapter.read("EFFECT_ACCEPT")),
    }),
    expect: { submission: "Accepted", enactment: "Enacted" },
  });
  await run.check({
    id: "T5-C9",
    name: "The swarm's account gains exactly the reward, and its members nothing",
    ercs: [8414, 8447],
    until: "T5.nd",
    observe: gains,
    expect: [tender.reward, 0n, 0n, 0n],
  });
  await run.refusal({
    id: "T5-C10",
    name: "The decision cannot be executed twice",
    ercs: [8436],
    attempt: tryExecuting,
    raisedBy: adapter,
    error: "ACDFTenderAlreadyEnacted",
  });
  return { tokenId, submissionId, issueId };
}

async function amendCharter(run: Run) {
  const { decisions, swarms } = run.world;
  const { W } = run.keys;
  const { A, B, C } = await run.after(births);
  const { swarmId, adapter, pack, charter } = await run.after(swarm);

  const amended = `${charter}Every figure in a report cites the line that it was taken from.\n`;
  const proposal = amendment(swarms, swarmId, amendPack(pack, { charter: amended }));
  const { issueId } = await runFlow(
    "T5.gov",
    propose(B.operator, adapter, { ...proposal, roster: [A.address, C.address] }),
  );
  await run.refusal({
    id: "T5-C11",
    name: "The coordinator has no vote on the amendment",
    ercs: [8436, 8447],
    until: "T5.gov.A",
    attempt: () => tryBallot(run, B.operator, issueId),
    raisedBy: decisions.registry,
    error: "ACDFNotMember",
  });

  await runFlow("T5.gov.A", vote(A.operator, decisions, { issueId, approve: true }));
  await runFlow("T5.gov.C", vote(C.operator, decisions, { issueId, approve: true }));
  await runFlow("T5.gov", settleRound(W, decisions, issueId));
  await runFlow("T5.gov", executeProposal(W, adapter, issueId));
  await run.check({
    id: "T5-C12",
    name: "The charter is at version 2, and the commitment still at version 1",
    ercs: [8447],
    observe: async () => {
      const { charterVersion, commitmentVersion } = await readSwarm(swarms, swarmId);
      return { charterVersion, commitmentVersion, packVersion: (await readCharter(swarms, swarmId)).version };
    },
    expect: { charterVersion: 2, commitmentVersion: 1, packVersion: 2 },
  });
  await run.check({
    id: "T5-C13",
    name: "The proposal is enacted under the AMEND authority",
    ercs: [8447, 8436],
    observe: async () => {
      const [, enacted, , point] = await adapter.read("proposalOf", [issueId]);
      return {
        enacted,
        point: DecisionPoint.nameOf(point),
        holder: (await swarms.registry.read("authorityOf", [swarmId, DecisionPoint.AMEND])).target,
        enactment: await enactmentOf(run, issueId, adapter.address, await adapter.read("EFFECT_YES")),
      };
    },
    expect: { enacted: true, point: "AMEND", holder: adapter.address, enactment: "Enacted" },
  });
  return { issueId, charter: amended };
}

async function earnBySilence(run: Run) {
  const { decisions, tenders } = run.world;
  const { W, J1 } = run.keys;
  const { adapter } = await run.after(council);
  const { account } = await run.after(swarm);
  const judgmentWindow = run.terms.undecidedJudgment;

  const gains = await gainsFrom(run, "T5.nd.balance", [account]);
  const tender = await postJudgedTender(run, "T5.nd", { reward: SECOND_REWARD, judgmentWindow });
  const { tokenId } = tender;
  const submissionId = await submitReport(run, "T5.nd", tender);
  const { issueId } = await runFlow("T5.nd", openCase(W, adapter, { tokenId, submissionId }));
  await runFlow("T5.nd.J1", vote(J1, decisions, { issueId, approve: true }));

  const { deadline } = await decisions.registry.read("getRound", [issueId, 1]);
  await run.waitUntil("T5.nd.wait.round", deadline + 1n, "the council's round");
  await runFlow("T5.nd", settleRound(W, decisions, issueId));
  await run.check({
    id: "T5-C14",
    name: "With one vote of the two needed, the second case is final with no decision",
    ercs: [8436],
    observe: () => readIssue(decisions, issueId).then(({ state, outcome, reason }) => ({ state, outcome, reason })),
    expect: { state: "Final", outcome: "NoDecision", reason: "QUORUM_NOT_MET" },
  });
  await run.refusal({
    id: "T5-C15",
    name: "The adapter does not execute a case that was not decided",
    ercs: [8436],
    attempt: () => W.simulate({ execute: adapter.call("execute", [issueId]) }),
    raisedBy: adapter,
    error: "ACDFTenderNoDecision",
  });

  const { submittedAt } = await readSubmission(tenders, tokenId, submissionId);
  await run.waitUntil("T5.nd.wait.judgment", submittedAt + judgmentWindow + 1n, "the judgment window");
  await W.send("T5.nd", { claimUnjudged: tenders.token.call("claimUnjudged", [tokenId, submissionId]) });
  run.paid({ from: "W", to: "swarm", wei: SECOND_REWARD, reason: "a report that nobody judged in time" });
  await run.check({
    id: "T5-C16",
    name: "Claimed as unjudged, that submission is accepted",
    ercs: [8414],
    observe: async () => (await readSubmission(tenders, tokenId, submissionId)).status,
    expect: "Accepted",
  });
  await run.check({
    id: "T5-C17",
    name: "The swarm's account gains the second reward",
    ercs: [8414, 8447],
    observe: gains,
    expect: [SECOND_REWARD],
  });
  return { tokenId, submissionId, issueId };
}

/** Through B's account, and then the swarm's. */
async function submitReport(run: Run, scope: string, { tokenId, task }: { tokenId: bigint; task: TaskDocument }) {
  const { B } = await run.after(births);
  const { account } = await run.after(swarm);
  const { extraction, extract } = await run.after(skills);

  const work = { tokenId, task, answer: await extract(), worker: extraction.skill.entry.profile };
  return (await runFlow(scope, submitWork(swarmActor(B.operator, account), run.world, work))).submissionId;
}

/** Notes the holders' balances, and gives a reading of what each has gained since. */
async function gainsFrom(run: Run, name: string, holders: readonly { address: Address }[]) {
  const balances = () => Promise.all(holders.map(({ address }) => run.reader.balance(address)));
  const before = await run.remember(name, balances);
  return async () => (await balances()).map((balance, index) => balance - (before[index] ?? 0n));
}

const tryBallot = ({ world }: Run, by: Actor, issueId: Hex, round = 1) =>
  by.simulate({ ballot: world.decisions.registry.call("castBallot", [issueId, round, 0, true]) });

async function enactmentOf({ world }: Run, issueId: Hex, consumer: Address, effectId: Hex) {
  const { status } = await world.decisions.registry.read("getEnactment", [issueId, consumer, effectId]);
  return EnactmentStatus.nameOf(status);
}
