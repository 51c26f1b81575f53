import assert from "node:assert/strict";
import {
  encodeAbiParameters,
  keccak256,
  pad,
  parseAbiParameters,
  toFunctionSelector,
  zeroAddress,
  zeroHash,
} from "viem";
import { settleRound, vote } from "../../core/flows/council.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { deployDecisionAdapter, executeProposal, propose } from "../../core/flows/swarm-proposals.ts";
import { EnactmentStatus } from "../../core/standards/decisions/enums.ts";
import { readIssue } from "../../core/standards/decisions/issues.ts";
import { councilPolicy, readPolicy } from "../../core/standards/decisions/policy.ts";
import { DECISION_POINTS, DecisionPoint, SwarmOutcome } from "../../core/standards/swarms/enums.ts";
import { termId, WORKER } from "../../core/standards/swarms/identifiers.ts";
import { assertReverts } from "../support/chain.ts";
import {
  active,
  assertHas,
  CHARTER,
  CHARTER_2,
  CHARTER_3,
  form,
  HAND,
  held,
  hive,
  inHive,
  OTHER,
  phase,
} from "./support.ts";

const [WINDOW, MARGIN] = [600n, 60n];
const [YES, NO] = [termId("sai.enact"), termId("sai.refuse")];
const hashOf = (types, ...values) => keccak256(encodeAbiParameters(parseAbiParameters(types), values));

/** A swarm whose three hands decide these points by two thirds. The initiator keeps the rest. */
async function governed(points, fields) {
  const { world, admin, bob, cat, dan, stranger } = hive;
  const adapter = await runFlow(
    "",
    deployDecisionAdapter(admin.actor, world, { role: WORKER, share: [2, 3], window: WINDOW, margin: MARGIN }),
  );
  const holders = Object.fromEntries(points.map((point) => [point, held("ADDRESS", { target: adapter.address })]));
  const swarm = await active({ holders, ...fields });
  for (const hand of [cat, dan]) await swarm.do(hand, "join", HAND, CHARTER);

  const open = async (point, call, voters = [bob, cat, dan]) => {
    const roster = voters.map(({ address }) => address);
    return (await runFlow("", propose(stranger.actor, adapter, { swarmId: swarm.id, point, call, roster }))).issueId;
  };
  const decide = async (issueId, approve = true) => {
    for (const voter of [bob, cat]) await runFlow("", vote(voter.actor, world.decisions, { issueId, approve }));
    assert.equal((await runFlow("", settleRound(stranger.actor, world.decisions, issueId))).final, true);
    return issueId;
  };
  return {
    adapter,
    swarm,
    open,
    decide,
    approved: async (...proposal) => decide(await open(...proposal)),
    execute: (issueId) => runFlow("", executeProposal(stranger.actor, adapter, issueId)),
    amendTo: (charter, uri = "") => swarm.call("amend", charter, uri, zeroHash, zeroHash, false),
    issue: (issueId) => readIssue(world.decisions, issueId),
    enactment: (issueId, effect) => world.decisions.registry.read("getEnactment", [issueId, adapter.address, effect]),
  };
}

inHive("opening a swarm's proposal", () => {
  it("needs the adapter to hold the point, and one of that point's calls on that swarm (8447-R122, 8447-R123)", async () => {
    const { swarm, open, amendTo } = await governed(["AMEND"]);
    await assertReverts(open("SUSPEND", swarm.call("suspend")), "SAIDecisionNotAuthority");
    const anothers = await governed([], { holders: { AMEND: held("ADDRESS", { target: hive.judge.address }) } });
    await assertReverts(anothers.open("AMEND", anothers.amendTo(OTHER)), "SAIDecisionNotAuthority");
    await assertReverts(open("AMEND", swarm.call("suspend")), "SAIDecisionCallNotAllowed");
    await assertReverts(open("AMEND", { data: amendTo(OTHER).data.slice(0, 72) }), "SAIDecisionCallNotAllowed");
    await assertReverts(open("AMEND", (await form()).call("setCharterURI", "")), "SAIDecisionOtherSwarm");
  });

  it("allows each point its own calls and asks its own question (8447-R123, 8447-R127)", async () => {
    const { adapter } = await governed([]);
    const writes = hive.registry.abi.filter(
      ({ stateMutability, type }) => type === "function" && stateMutability === "nonpayable",
    );
    const several = {
      SUCCEED: [],
      REPRESENT: [],
      ADMIT: ["admit", "remove", "substitute"],
      REMOVE: ["remove", "suspendMember"],
      AMEND: ["amend", "setCharterURI"],
      SET_ACCOUNT: ["setAccount"],
    };
    for (const point of DECISION_POINTS) {
      const verdicts = await Promise.all(
        writes.map((write) => adapter.read("allowed", [DecisionPoint[point], toFunctionSelector(write)])),
      );
      assert.deepEqual(
        writes.filter((_, i) => verdicts[i]).map(({ name }) => name),
        several[point] ?? [point.toLowerCase()],
      );
      assert.equal(
        await adapter.read("questionOf", [DecisionPoint[point]]),
        termId(`sai.dp.${point.toLowerCase().replace("_", "-")}`),
      );
    }
  });

  it("removes a candidate only under ADMIT, and a member only under REMOVE (8447-R123)", async () => {
    const { ann, judge } = hive;
    const { swarm, open, approved, execute } = await governed(["ADMIT", "REMOVE"]);
    await swarm.do(judge, "applyToJoin", HAND, CHARTER);
    await assertReverts(open("ADMIT", swarm.call("remove", ann)), "SAIDecisionCallNotAllowed");
    await assertReverts(open("REMOVE", swarm.call("remove", judge)), "SAIDecisionCallNotAllowed");

    await execute(await approved("REMOVE", swarm.call("remove", ann)));
    assert.equal((await swarm.seat(ann)).exitReason, "REMOVED");
    const dismissal = await approved("ADMIT", swarm.call("remove", judge));
    await swarm.do(judge, "join", HAND, CHARTER);
    await assertReverts(execute(dismissal), "SAIDecisionCallNotAllowed");
  });

  it("takes exactly the deciding role's active members as its roster (8447-R124)", async () => {
    const { boss, ann, bob, cat, dan } = hive;
    const { swarm, open, amendTo } = await governed(["AMEND"]);
    await assertReverts(open("AMEND", amendTo(OTHER), [bob, cat]), "SAIDecisionRosterIncomplete", [3n]);
    await assertReverts(open("AMEND", amendTo(OTHER), [bob, cat, ann]), "SAIDecisionNotDecidingMember", [ann.address]);
    await assertReverts(open("AMEND", amendTo(OTHER), [bob, cat, bob]), "ACDFDuplicateMember");
    await swarm.do(boss, "suspendMember", dan);
    await assertReverts(open("AMEND", amendTo(OTHER), [bob, dan]), "SAIDecisionNotDecidingMember", [dan.address]);
    for (const last of [bob, cat]) await swarm.do(last, "leave");
    await assertReverts(open("AMEND", amendTo(OTHER), []), "SAIDecisionRosterIncomplete", [0n]);
  });

  it("registers each roster as the next version of its own family, with the threshold rounded up (8447-R125)", async () => {
    const { world, bob, cat, dan } = hive;
    const { adapter, swarm, open, amendTo, issue } = await governed(["AMEND"]);
    const first = await open("AMEND", amendTo(CHARTER_2));
    await swarm.do(dan, "leave");
    const second = await open("AMEND", amendTo(CHARTER_3), [cat, bob]);

    const [older, newer] = [(await issue(first)).policyId, (await issue(second)).policyId];
    const family = hashOf("address, bytes32, uint8", adapter.address, swarm.id, DecisionPoint.AMEND);
    assert.deepEqual(await world.decisions.policies.read("policyHeader", [newer]), [
      family,
      2,
      older,
      adapter.address,
      termId("sai.decision-adapter.v1"),
    ]);
    assertHas((await readPolicy(world.decisions, older)).bodies[0], {
      members: [bob.address, cat.address, dan.address],
      k: 2,
      window: WINDOW,
    });
    assertHas((await readPolicy(world.decisions, newer)).bodies[0], { members: [cat.address, bob.address], k: 2 });
    assert.deepEqual(
      [await adapter.read("familyVersion", [family]), await adapter.read("familyLatest", [family])],
      [2, newer],
    );
    await runFlow("", vote(dan.actor, world.decisions, { issueId: first, approve: true }));
  });

  it("moves to another family when a stranger registered its own first", async () => {
    const { world, stranger } = hive;
    const { adapter, swarm, open, amendTo } = await governed(["AMEND"]);
    const familyOf = () => adapter.read("familyOf", [swarm.id, DecisionPoint.AMEND]);
    const standard = await familyOf();
    const { spec } = councilPolicy({
      authority: adapter.address,
      judges: [stranger.address],
      k: 1,
      window: 9n,
      appealWindow: 9n,
    });
    await stranger.do(
      world.decisions.policies.call("registerPolicy", [{ ...spec, family: standard, version: 2 ** 32 - 1 }]),
    );

    for (const charter of [CHARTER_2, CHARTER_3]) await open("AMEND", amendTo(charter));
    assert.notEqual(await familyOf(), standard);
    assert.equal(await adapter.read("familyVersion", [await familyOf()]), 2);
  });

  it("files the call as its subject and its obligation, so that it is not asked twice at once (8447-R126, 8447-R127, 8447-R128)", async () => {
    const { world, registry } = hive;
    const { adapter, swarm, open, amendTo, issue } = await governed(["AMEND"]);
    const call = amendTo(CHARTER_2, "uri");
    const issueId = await open("AMEND", call);

    assertHas(await issue(issueId), {
      mode: "CONSUMER_FILED",
      consumer: adapter.address,
      subject: {
        chainId: BigInt(world.chainId),
        target: registry.address,
        id: BigInt(swarm.id),
        dataHash: hashOf("uint8, bytes, uint32, uint32", DecisionPoint.AMEND, call.data, 1, 0),
      },
      question: termId("sai.dp.amend"),
      effectYes: YES,
      effectNo: NO,
      disposition: termId("sai.status-quo"),
      obligationId: hashOf("bytes32, uint8, bytes, uint32", swarm.id, DecisionPoint.AMEND, call.data, 0),
    });
    assert.deepEqual(await adapter.read("proposalOf", [issueId]), [
      true,
      false,
      swarm.id,
      DecisionPoint.AMEND,
      1,
      1,
      0,
      call.data,
    ]);
    assert.deepEqual(await adapter.read("proposalOf", [OTHER]), [false, false, zeroHash, 0, 0, 0, 0, "0x"]);
    await assertReverts(open("AMEND", call), "ACDFObligationActive");
  });

  it("must end a margin before the nearer of the input window and the hard deadline (8447-R129)", async () => {
    const { chain } = hive;
    const { swarm, open, amendTo, issue } = await governed(["AMEND"], {
      phases: [phase("RECRUIT", "OPEN", { inputWindow: 2000n })],
    });
    const deadlineOf = async (charter) => (await issue(await open("AMEND", amendTo(charter)))).consumerDeadline;
    const inputEnd = (await swarm.activated.at()) + 2000n;
    assert.equal(await deadlineOf(CHARTER_2), inputEnd - MARGIN);
    await chain.nextAt(inputEnd - MARGIN - WINDOW);
    await assertReverts(deadlineOf(CHARTER_3), "SAIDecisionNoExecutionWindow", [inputEnd]);
    await chain.nextAt(inputEnd);
    assert.equal(await deadlineOf(CHARTER_3), (await swarm.read("hardDeadlineOf")) - MARGIN);

    const brief = await governed(["AMEND"], {
      maxDuration: 1500n,
      phases: [phase("RECRUIT", "OPEN", { inputWindow: 2000n })],
    });
    assert.equal(
      (await issue(await brief.open("AMEND", brief.amendTo(OTHER)))).consumerDeadline,
      (await brief.swarm.read("hardDeadlineOf")) - MARGIN,
    );

    const endless = await governed(["AMEND"], { maxDuration: 0n });
    assert.equal((await issue(await endless.open("AMEND", endless.amendTo(OTHER)))).consumerDeadline, 0n);
  });

  it("can still vote to dissolve a swarm that ran past its hard deadline", async () => {
    const { swarm, approved, execute } = await governed(["DISSOLVE"]);
    await hive.chain.nextAt((await swarm.read("hardDeadlineOf")) + 1n);
    await swarm.do(hive.stranger, "enforceDeadline");
    await execute(await approved("DISSOLVE", swarm.call("dissolve")));
    assert.equal((await swarm.get()).state, "DISSOLVED");
  });

  it("declares ERC-165 and no more, as the tender adapter does", async () => {
    for (const adapter of [(await governed([])).adapter, hive.world.swarms.tenderAdapter]) {
      const declared = ["0x01ffc9a7", "0xffffffff"].map((id) => adapter.read("supportsInterface", [id]));
      assert.deepEqual(await Promise.all(declared), [true, false]);
    }
  });

  it("is deployed only with both registries, a share from above nothing to all, and a window", async () => {
    const good = [hive.registry.address, hive.world.decisions.registry.address, HAND, 2, 3, WINDOW, MARGIN];
    for (const [index, value, error] of [
      [0, zeroAddress, "ZeroAddress"],
      [3, 0, "BadThreshold"],
      [3, 4, "BadThreshold"],
      [5, 0n, "ZeroWindow"],
    ]) {
      await assertReverts(hive.chain.deploy("SwarmDecisionAdapter", good.with(index, value)), `SAIDecision${error}`);
    }
  });
});

inHive("executing a swarm's proposal", () => {
  it("performs a final yes once, and logs it (8447-R131)", async () => {
    const { swarm, open, decide, execute, amendTo, enactment } = await governed(["AMEND"]);
    await assertReverts(execute(OTHER), "SAIDecisionUnknownIssue");
    const issueId = await open("AMEND", amendTo(CHARTER_2));
    await assertReverts(execute(issueId), "SAIDecisionNotFinal");

    assert.deepEqual(await execute(await decide(issueId)), { approved: true, enacted: true });
    assert.equal((await swarm.get()).charterHash, CHARTER_2);
    assertHas(await enactment(issueId, YES), {
      status: EnactmentStatus.Enacted,
      ref: pad(hive.stranger.address.toLowerCase()),
    });
    await assertReverts(execute(issueId), "SAIDecisionAlreadyEnacted");
  });

  it("only logs a no, and does nothing without a decision (8447-R131)", async () => {
    const { chain, world, stranger } = hive;
    const { swarm, open, decide, execute, amendTo, enactment } = await governed(["AMEND"]);
    const [refused, ignored] = [
      await decide(await open("AMEND", amendTo(CHARTER_2)), false),
      await open("AMEND", amendTo(CHARTER_3)),
    ];
    assert.deepEqual(await execute(refused), { approved: false, enacted: true });
    assertHas(await enactment(refused, NO), { status: EnactmentStatus.Enacted, ref: zeroHash });

    await chain.nextAt((await chain.now()) + WINDOW + 1n);
    await runFlow("", settleRound(stranger.actor, world.decisions, ignored));
    await assertReverts(execute(ignored), "SAIDecisionNoDecision");
    assert.equal((await swarm.get()).charterHash, CHARTER);
  });

  it("logs the registry's refusal, and can be tried again (8447-R131)", async () => {
    const { swarm, approved, execute, enactment } = await governed(["RESUME"]);
    const issueId = await approved("RESUME", swarm.call("resume"));
    assert.deepEqual(await execute(issueId), {
      approved: true,
      enacted: false,
      refusal: { error: "SAI_WrongState", args: [], depth: 0 },
    });
    assertHas(await enactment(issueId, YES), {
      status: EnactmentStatus.Failed,
      ref: keccak256(toFunctionSelector("SAI_WrongState()")),
    });

    await swarm.do(hive.boss, "suspend");
    assert.equal((await execute(issueId)).enacted, true);
  });

  it("does not take a want of gas for a refusal", async () => {
    const { adapter, approved, amendTo } = await governed(["AMEND"]);
    const issueId = await approved("AMEND", amendTo(CHARTER_2, "x".repeat(20_000)));
    await assertReverts(
      hive.stranger.do(adapter.call("execute", [issueId], { gas: 3_500_000n })),
      "SAIDecisionOutOfGas",
    );
  });

  it("performs a yes only under the commitments and the phase that were voted on (8447-R130)", async () => {
    const { boss } = hive;
    const { swarm, approved, execute } = await governed(["SUSPEND", "CONCLUDE"], {
      phases: [phase(), phase("INHERIT")],
    });
    const [pause, end] = [
      await approved("SUSPEND", swarm.call("suspend")),
      await approved("CONCLUDE", swarm.call("conclude", SwarmOutcome.FAILED, OTHER)),
    ];
    await swarm.do(boss, "amend", CHARTER_2, "", zeroHash, zeroHash, false);
    await execute(pause);
    await swarm.do(boss, "resume");

    await swarm.do(boss, "advance", [], []);
    await assertReverts(execute(end), "SAIDecisionPhaseChanged");
    await swarm.do(boss, "amend", CHARTER_3, "", zeroHash, zeroHash, true);
    await assertReverts(execute(end), "SAIDecisionCommitmentsChanged");
  });

  it("does not let an older amendment undo a newer one", async () => {
    const { approved, execute, amendTo } = await governed(["AMEND"]);
    const older = await approved("AMEND", amendTo(CHARTER_2));
    await execute(await approved("AMEND", amendTo(CHARTER_3)));
    await assertReverts(execute(older), "SAIDecisionCharterChanged");
  });

  it("lets an approval lapse after thirty days", async () => {
    const { chain } = hive;
    const { swarm, approved, execute } = await governed(["RESUME"]);
    const issueId = await approved("RESUME", swarm.call("resume"));
    await chain.nextAt((await chain.now()) + 30n * 86_400n);
    assert.equal((await execute(issueId)).approved, true);
    await assertReverts(execute(issueId), "SAIDecisionApprovalLapsed");
  });
});
