import assert from "node:assert/strict";
import { zeroHash } from "viem";
import { Contributions, MilestoneStatus, ObjectiveKind, SwarmOutcome } from "../../core/standards/swarms/enums.ts";
import { termId } from "../../core/standards/swarms/identifiers.ts";
import {
  active,
  assertHas,
  CHARTER,
  CHARTER_2,
  CHARTER_3,
  COMMITMENT,
  EXIT_WINDOW,
  HAND,
  held,
  hive,
  INITIATOR,
  inHive,
  LEAD,
  Mood,
  OBJECTIVE,
  OTHER,
  objective,
  phase,
  role,
  setMood,
  spec,
  swarmAt,
} from "./support.ts";

const { ACCEPTED, REJECTED, PENDING } = MilestoneStatus;

/** Ann and Bob are active, Cat is suspended and Dan is a candidate. */
async function crowded(admission, fields) {
  const swarm = await active({ phases: [phase(), phase(admission), phase("SELECT")], ...fields });
  await swarm.do(hive.cat, "join", HAND, CHARTER);
  await swarm.do(hive.boss, "suspendMember", hive.cat);
  await swarm.do(hive.dan, "applyToJoin", HAND, CHARTER);
  return swarm;
}

inHive("a swarm's work", () => {
  it("logs a contribution with its phase, charter and the author's standing (8447-R90, 8447-R91)", async () => {
    const { boss, bob, cat, dan } = hive;
    const swarm = await crowded("INHERIT");
    await swarm.do(boss, "advance", [], []);
    await swarm.do(boss, "amend", CHARTER_2, "", zeroHash, zeroHash, false);
    const logged = async (by) => (await swarm.do(by, "recordContribution", OTHER, "uri")).event("Contribution");

    assertHas(await logged(bob), {
      contributor: bob.address,
      contributionHash: OTHER,
      uri: "uri",
      phase: 1,
      charterVersion: 2,
      isMember: true,
      whileSuspended: false,
    });
    assertHas(await logged(cat), { isMember: true, whileSuspended: true });
    await swarm.refuses("NotMember", dan, "recordContribution", OTHER, "");
  });

  it("takes contributions from anyone or from nobody, as the spec says (8447-R89, 8447-R90)", async () => {
    const open = await active({ contributions: Contributions.OPEN });
    assert.equal((await open.do(hive.stranger, "recordContribution", OTHER, "")).event("Contribution").isMember, false);
    const disabled = await active({ contributions: Contributions.DISABLED });
    await disabled.refuses("ContributionsDisabled", hive.bob, "recordContribution", OTHER, "");
  });

  const milestoned = () =>
    active({ goal: { kind: ObjectiveKind.MILESTONED, milestoneCount: 2, acceptanceAuthority: hive.judge.address } });

  it("lets only the acceptance authority rule on a milestone, and an acceptance stands (8447-R92, 8447-R93)", async () => {
    const { boss, judge } = hive;
    const swarm = await milestoned();
    await swarm.refuses("NotAuthorized", boss, "recordMilestone", 0, ACCEPTED, OTHER);
    await swarm.refuses("MilestoneIndex", judge, "recordMilestone", 2, ACCEPTED, OTHER);
    await swarm.refuses("MilestoneStatus", judge, "recordMilestone", 1, PENDING, OTHER);
    await swarm.do(judge, "recordMilestone", 1, REJECTED, CHARTER);
    const accepted = await swarm.do(judge, "recordMilestone", 1, ACCEPTED, OTHER);
    await swarm.refuses("MilestoneFinal", judge, "recordMilestone", 1, REJECTED, OTHER);

    assert.deepEqual(await swarm.read("milestoneOf", 1), [ACCEPTED, OTHER, await accepted.at()]);
    assert.equal((await swarm.read("objectiveOf")).milestonesAccepted, 1);
  });

  it("is ACHIEVED only with every milestone, and PARTIAL only with one (8447-R49)", async () => {
    const { judge } = hive;
    const swarm = await milestoned();
    await swarm.refuses("MilestonesIncomplete", judge, "conclude", SwarmOutcome.PARTIAL, OTHER);
    await judge.simulate(swarm.call("conclude", SwarmOutcome.FAILED, OTHER));
    await swarm.do(judge, "recordMilestone", 0, ACCEPTED, OTHER);
    await swarm.refuses("MilestonesIncomplete", judge, "conclude", SwarmOutcome.ACHIEVED, OTHER);
    await judge.simulate(swarm.call("conclude", SwarmOutcome.PARTIAL, OTHER));
    await swarm.do(judge, "recordMilestone", 1, ACCEPTED, OTHER);
    await swarm.do(judge, "conclude", SwarmOutcome.ACHIEVED, OTHER);
  });
});

inHive("advancing a swarm", () => {
  it("needs a next phase, and lists only for a selection (8447-R94, 8447-R95)", async () => {
    const { boss, ann } = hive;
    await (await active()).refuses("LastPhase", boss, "advance", [], []);
    for (const [admission, carried, roles] of [
      ["INHERIT", [ann], []],
      ["RECRUIT", [], [LEAD]],
      ["SELECT", [ann], [LEAD, HAND]],
    ]) {
      await (await crowded(admission)).refuses("CarriedShape", boss, "advance", carried, roles);
    }
  });

  it("keeps every seat into a phase that inherits (8447-R96, 8447-R100)", async () => {
    const swarm = await crowded("INHERIT");
    const advanced = await swarm.do(hive.boss, "advance", [], []);
    assertHas(advanced.event("PhaseAdvanced"), { phase: 1, carried: 3 });
    assertHas(await swarm.get(), { phase: 1, rosterPhase: 0, phaseStartedAt: await advanced.at() });
    assert.deepEqual(await swarm.read("memberCount"), [2, 1, 1]);
  });

  it("ends every seat in a phase that recruits, and such a seat cannot be carried later (8447-R99, 8447-R100)", async () => {
    const { boss, ann, cat, dan } = hive;
    const swarm = await crowded("RECRUIT");
    assert.equal((await swarm.do(boss, "advance", [], [])).event("PhaseAdvanced").carried, 0);
    for (const one of [ann, cat, dan])
      assertHas(await swarm.seat(one), { status: "EXITED", exitReason: "NOT_CARRIED" });
    await swarm.refuses("NotCarriedMember", boss, "advance", [ann], []);
    await swarm.do(cat, "join", LEAD, CHARTER);
    assert.deepEqual(await swarm.read("memberCount"), [1, 0, 0]);
  });

  it("carries the selected members into their new roles, and ends the other seats (8447-R98, 8447-R99)", async () => {
    const { boss, ann, bob } = hive;
    const swarm = await crowded("SELECT");
    const advanced = await swarm.do(boss, "advance", [bob], [LEAD]);
    assert.deepEqual(advanced.names, ["MemberCarried", "PhaseAdvanced", "Changed"]);
    assert.equal(advanced.event("PhaseAdvanced").carried, 1);
    assertHas(await swarm.seat(bob), { status: "ACTIVE", roleId: LEAD, admittedPhase: 0, carriedPhase: 1 });
    assertHas(await swarm.seat(ann), { status: "EXITED", exitReason: "NOT_CARRIED" });

    await swarm.do(boss, "advance", [bob], []);
    assert.deepEqual(
      [await swarm.read("roleCount", LEAD), await swarm.read("roleCount", HAND)],
      [
        [1, 0],
        [0, 0],
      ],
    );
  });

  it("selects only active members, once each, into roles that can take them (8447-R63, 8447-R97)", async () => {
    const { boss, ann, bob, cat, dan, moody } = hive;
    const roles = [role(LEAD, { max: 1, eligibility: moody.address }), role(HAND), role(INITIATOR)];
    const swarm = await crowded("SELECT", { roles });
    for (const carried of [[cat], [dan], [bob, bob]])
      await swarm.refuses("NotCarriedMember", boss, "advance", carried, []);
    await swarm.refuses("UnknownRole", boss, "advance", [bob], [OTHER]);
    await swarm.refuses("InitiatorRoleSeated", boss, "advance", [bob], [INITIATOR]);
    await swarm.refuses("RoleFull", boss, "advance", [ann, bob], [LEAD, LEAD]);
    await setMood(Mood.NO);
    await swarm.refuses("Ineligible", boss, "advance", [bob], [LEAD]);
  });
});

inHive("amending a charter", () => {
  const amend = async (swarm, ...args) =>
    (await swarm.do(hive.boss, "amend", CHARTER_2, "uri 2", ...args)).event("CharterAmended");

  it("needs a new charter, and is minor while the objective and the commitment stay (8447-R101, 8447-R102, 8447-R105)", async () => {
    for (const hashes of [
      [zeroHash, zeroHash],
      [OBJECTIVE, COMMITMENT],
    ]) {
      const swarm = await active();
      for (const same of [zeroHash, CHARTER])
        await swarm.refuses("SameCharter", hive.boss, "amend", same, "", ...hashes, false);
      const now = {
        charterHash: CHARTER_2,
        charterURI: "uri 2",
        charterVersion: 2,
        commitmentVersion: 1,
        commitmentHash: COMMITMENT,
      };
      assertHas(await amend(swarm, ...hashes, false), {
        ...now,
        objectiveHash: OBJECTIVE,
        material: false,
        exitUntil: 0n,
      });
      assertHas(await swarm.get(), { ...now, exitWindowUntil: 0n, lastAmendedAt: await hive.chain.now() });
    }
  });

  it("is material when either changes or it says so, which opens the exit window (8447-R102, 8447-R103, 8447-R104)", async () => {
    for (const [args, version, commitmentHash] of [
      [[OTHER, zeroHash, false], 2, COMMITMENT],
      [[zeroHash, OTHER, false], 1, OTHER],
      [[zeroHash, zeroHash, true], 1, COMMITMENT],
    ]) {
      const swarm = await active();
      const amended = await amend(swarm, ...args);
      const exitUntil = (await hive.chain.now()) + EXIT_WINDOW;
      assertHas(amended, { material: true, commitmentVersion: 2, exitUntil, commitmentHash });
      assertHas(await swarm.read("objectiveOf"), { version, objectiveHash: version === 2 ? OTHER : OBJECTIVE });

      await swarm.do(hive.boss, "amend", CHARTER_3, "", zeroHash, zeroHash, false);
      assertHas(await swarm.get(), { commitmentVersion: 2, exitWindowUntil: exitUntil });
    }
  });

  it("leaves each seat, and what it accepted, as it was (8447-R106)", async () => {
    const swarm = await active();
    const seat = await swarm.seat(hive.bob);
    await amend(swarm, OTHER, OTHER, true);
    assert.deepEqual(await swarm.seat(hive.bob), seat);
    assert.deepEqual(await swarm.read("specOf"), spec());
  });

  it("moves the charter's URI and nothing else (8447-R107)", async () => {
    const swarm = await active();
    const before = await swarm.get();
    assert.equal(
      (await swarm.do(hive.boss, "setCharterURI", "mirror")).event("CharterURIUpdated").charterURI,
      "mirror",
    );
    assert.deepEqual(await swarm.get(), { ...before, charterURI: "mirror", revision: before.revision + 1n });
  });
});

inHive("a swarm's succession", () => {
  const succession = (carried, roles, fields) => [
    "succeed",
    spec(fields),
    CHARTER_2,
    OTHER,
    "uri 2",
    objective(),
    carried,
    roles,
  ];

  it("forms a successor under the same parent, and admits the carried members there (8447-R109, 8447-R110, 8447-R111)", async () => {
    const { boss, bob, judge } = hive;
    const parent = await active();
    const old = await active({ parentId: parent.id, holders: { SUCCEED: held("ADDRESS", { target: judge.address }) } });
    await parent.do(boss, "conclude", SwarmOutcome.FAILED, zeroHash);

    const succeeded = await old.do(judge, ...succession([bob], [LEAD]));
    const heir = swarmAt(succeeded.event("SwarmSucceeded").successorId);
    assert.deepEqual(succeeded.names, [
      "SwarmFormed",
      "MemberAdmitted",
      "SwarmConcluded",
      "SwarmSucceeded",
      "Changed",
      "Changed",
    ]);
    assertHas(await old.get(), {
      state: "CONCLUDING",
      outcome: "SUPERSEDED",
      reason: "SUCCESSION",
      successorId: heir.id,
    });
    assertHas(await heir.get(), {
      state: "FORMING",
      parentId: parent.id,
      predecessorId: old.id,
      initiator: judge.address,
      origin: { kind: termId("sai.origin.succession"), ref: old.id },
      revision: 1n,
    });

    assertHas(await heir.seat(bob), { status: "CANDIDATE", roleId: LEAD, admitted: true, accepted: false });
    await heir.do(bob, "acceptCharter", CHARTER_2);
    assert.deepEqual(await heir.read("memberCount"), [1, 0, 0]);
  });

  it("validates the successor, and carries only active members, once each (8447-R108, 8447-R110)", async () => {
    const { boss, bob, cat } = hive;
    const swarm = await crowded("INHERIT");
    await swarm.refuses("CarriedShape", boss, ...succession([bob], []));
    await swarm.refuses("MinMembers", boss, ...succession([], [], { minMembers: 0 }));
    await swarm.refuses("NotCarriedMember", boss, ...succession([cat], [HAND]));
    await swarm.refuses("NotCarriedMember", boss, ...succession([bob, bob], [HAND, HAND]));
    await swarm.refuses("UnknownRole", boss, ...succession([bob], [OTHER]));
    await swarm.refuses("InitiatorRoleSeated", boss, ...succession([bob], [INITIATOR]));
  });
});
