import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import {
  Activation,
  DecisionPoint,
  MilestoneStatus,
  SwarmOutcome,
  SwarmReason,
} from "../../core/standards/swarms/enums.ts";
import {
  active,
  assertHas,
  CHARTER,
  CHARTER_2,
  form,
  HAND,
  held,
  hive,
  IDLE,
  inHive,
  LEAD,
  LIFE,
  OTHER,
  objective,
  phase,
  RECRUITMENT,
  role,
  SETTLEMENT,
  spec,
  takenJustAfter,
} from "./support.ts";

const RESOURCE = {
  kind: OTHER,
  chainId: 0n,
  target: zeroAddress,
  id: 0n,
  digest: OTHER,
  digestKind: OTHER,
  uri: "",
  roleId: zeroHash,
  provider: zeroAddress,
};

/** Every write on a swarm but `leave`, with arguments that are well formed. */
const writes = () => ({
  activate: [],
  abort: [],
  suspend: [],
  resume: [],
  enforceRoster: [],
  enforceInactivity: [],
  enforceDeadline: [],
  advance: [[], []],
  conclude: [SwarmOutcome.FAILED, zeroHash],
  dissolve: [],
  succeed: [spec(), CHARTER_2, zeroHash, "", objective(), [], []],
  amend: [CHARTER_2, "", zeroHash, zeroHash, false],
  setCharterURI: [""],
  transferAuthority: [DecisionPoint.ABORT, hive.cat],
  setAccount: [hive.cat],
  applyToJoin: [HAND, CHARTER],
  join: [HAND, CHARTER],
  acceptCharter: [CHARTER],
  admit: [hive.cat, HAND],
  suspendMember: [hive.bob],
  reinstate: [hive.bob],
  remove: [hive.bob],
  challenge: [hive.bob],
  expel: [hive.bob],
  substitute: [hive.bob, hive.cat],
  recordContribution: [OTHER, ""],
  recordMilestone: [0, MilestoneStatus.ACCEPTED, OTHER],
  attach: [RESOURCE],
  detach: [OTHER],
});

async function refusesAll(swarm, error, by, names) {
  for (const name of names) await swarm.refuses(error, by, name, ...writes()[name]);
}
const allBut = (...names) => Object.keys(writes()).filter((name) => !names.includes(name));

inHive("a swarm's authorities", () => {
  it("gives each kind of authority to exactly its holders (8447-R33)", async () => {
    const { boss, ann, bob, cat } = hive;
    const holders = {
      ABORT: held("ADDRESS", { target: cat.address }),
      AMEND: held("ROLE", { roleId: HAND }),
      ATTACH: held("ANY_MEMBER"),
      DETACH: held("NONE"),
    };
    const swarm = await active({ holders });
    const who = (point) =>
      Promise.all(
        [boss, ann, bob, cat].map(async (one) => Number(await swarm.read("isAuthorized", DecisionPoint[point], one))),
      );

    assert.deepEqual(await Promise.all(["RESUME", "ABORT", "AMEND", "ATTACH", "DETACH"].map(who)), [
      [1, 0, 0, 0],
      [0, 0, 0, 1],
      [0, 0, 1, 0],
      [0, 1, 1, 0],
      [0, 0, 0, 0],
    ]);
    await swarm.do(boss, "suspendMember", bob);
    assert.deepEqual(await Promise.all(["AMEND", "ATTACH"].map(who)), [
      [0, 0, 0, 0],
      [0, 1, 0, 0],
    ]);
  });

  it("refuses each power to a member who does not hold it (8447-R7, 8447-R35)", async () => {
    const swarm = await active();
    const powers = [
      "suspend",
      "advance",
      "conclude",
      "succeed",
      "amend",
      "setCharterURI",
      "setAccount",
      "admit",
      "suspendMember",
      "reinstate",
      "remove",
      "substitute",
      "recordMilestone",
      "attach",
      "detach",
    ];
    await refusesAll(swarm, "NotAuthorized", hive.ann, powers);
  });

  it("lets the holder of an address hand on that one point, and keeps the spec (8447-R36, 8447-R37)", async () => {
    const { boss, ann, cat } = hive;
    const holders = {
      SUSPEND: held("ADDRESS", { target: cat.address }),
      RESUME: held("ADDRESS", { target: cat.address }),
    };
    const swarm = await active({ holders });
    await swarm.refuses("NotTransferable", boss, "transferAuthority", DecisionPoint.AMEND, ann);
    await swarm.refuses("NotHolder", boss, "transferAuthority", DecisionPoint.SUSPEND, ann);
    await swarm.refuses("ZeroAuthority", cat, "transferAuthority", DecisionPoint.SUSPEND, zeroAddress);

    const moved = await swarm.do(cat, "transferAuthority", DecisionPoint.SUSPEND, ann);
    assertHas(moved.event("AuthorityTransferred"), {
      decisionPoint: DecisionPoint.SUSPEND,
      previous: cat.address,
      next: ann.address,
    });
    assert.equal((await swarm.read("authorityOf", DecisionPoint.SUSPEND)).target, ann.address);
    assert.deepEqual(await swarm.read("specOf"), spec({ holders }));
    await swarm.refuses("NotAuthorized", cat, "suspend");
    await swarm.do(ann, "suspend");
    await swarm.do(cat, "resume");
  });
});

inHive("a swarm's lifecycle", () => {
  it("lets anyone activate it once the swarm's and each role's minimum are met (8447-R38, 8447-R39, 8447-R40)", async () => {
    const { ann, bob, cat, stranger } = hive;
    const swarm = await form({ minMembers: 3, roles: [role(LEAD, { min: 1 }), role(HAND)] });
    for (const hand of [ann, bob, cat]) await swarm.do(hand, "join", HAND, CHARTER);
    await swarm.refuses("RosterNotMet", stranger, "activate");
    await swarm.do(cat, "leave");
    await swarm.do(bob, "leave");
    await swarm.do(cat, "join", LEAD, CHARTER);
    await swarm.refuses("RosterNotMet", stranger, "activate");
    await swarm.do(bob, "join", HAND, CHARTER);
    assert.equal(await swarm.read("hardDeadlineOf"), 0n);

    const activated = await swarm.do(stranger, "activate");
    const at = await activated.at();
    assertHas(activated.event("SwarmActivated"), { at, hardDeadline: at + LIFE, by: stranger.address });
    assertHas(await swarm.get(), { state: "ACTIVE", activatedAt: at, phaseStartedAt: at, lastActivity: at });
    assert.equal(await swarm.read("hardDeadlineOf"), at + LIFE);
    await refusesAll(swarm, "WrongState", hive.boss, ["activate", "abort", "resume", "dissolve"]);
  });

  it("activates on an authority's word alone, or on its word and the roster, as the spec says (8447-R39)", async () => {
    const [byWord, byBoth] = [
      await form({ activation: Activation.AUTHORITY }),
      await form({ activation: Activation.BOTH }),
    ];
    for (const swarm of [byWord, byBoth]) await swarm.refuses("NotAuthorized", hive.ann, "activate");
    await byBoth.refuses("RosterNotMet", hive.boss, "activate");
    await byWord.do(hive.boss, "activate");
    assert.equal((await byWord.get()).state, "ACTIVE");
  });

  it("is aborted by its authority at once, and by anyone after the recruitment window (8447-R35, 8447-R41)", async () => {
    const [early, late] = [await form(), await form()];
    assert.deepEqual((await early.do(hive.boss, "abort")).names, ["SwarmConcluded", "SwarmDissolved", "Changed"]);
    assertHas(await early.get(), { state: "DISSOLVED", outcome: "ABANDONED", reason: "AUTHORITY" });

    const end = (await late.formed.at()) + RECRUITMENT;
    await takenJustAfter(end, late, "WindowOpen", hive.stranger, "abort");
    assertHas(await late.get(), {
      state: "DISSOLVED",
      reason: "RECRUITMENT_EXPIRED",
      concludedAt: end + 1n,
      dissolvedAt: end + 1n,
    });
  });

  it("takes no admission, work or advance while suspended, and is resumed only by its authority (8447-R46, 8447-R47)", async () => {
    const { boss, stranger } = hive;
    const swarm = await active();
    assert.equal((await swarm.do(boss, "suspend")).event("SwarmSuspended").reason, SwarmReason.AUTHORITY);
    await refusesAll(swarm, "WrongState", boss, [
      "join",
      "applyToJoin",
      "admit",
      "recordContribution",
      "recordMilestone",
      "advance",
      "attach",
      "setAccount",
      "suspend",
    ]);
    await swarm.refuses("NotAuthorized", stranger, "resume");
    await swarm.do(boss, "resume");
    assertHas(await swarm.get(), { state: "ACTIVE", reason: "NONE" });
  });

  it("lets anyone suspend it for a lost roster, and resume it when the roster is back (8447-R42, 8447-R46)", async () => {
    const { boss, bob, stranger } = hive;
    const swarm = await active({ minMembers: 2 });
    await swarm.refuses("RosterMet", stranger, "enforceRoster");
    await swarm.do(boss, "suspendMember", bob);
    await swarm.do(stranger, "enforceRoster");
    assertHas(await swarm.get(), { state: "SUSPENDED", reason: "ROSTER_LOST" });

    await swarm.refuses("NotAuthorized", stranger, "resume");
    await swarm.do(boss, "reinstate", bob);
    assert.deepEqual((await swarm.do(stranger, "resume")).names, ["SwarmResumed", "Changed"]);
  });

  it("gives a redrawn roster the recruitment window to fill (8447-R43)", async () => {
    const swarm = await active({ phases: [phase(), phase("RECRUIT")] });
    const advanced = await swarm.do(hive.boss, "advance", [], []);
    await takenJustAfter(
      (await advanced.at()) + RECRUITMENT - 1n,
      swarm,
      "RosterCheckDeferred",
      hive.stranger,
      "enforceRoster",
    );
  });

  it("is suspended after one idle timeout, and concluded after another (8447-R44)", async () => {
    const swarm = await active();
    const worked = await swarm.do(hive.bob, "recordContribution", OTHER, "");
    const suspended = await takenJustAfter(
      (await worked.at()) + IDLE,
      swarm,
      "NotInactive",
      hive.stranger,
      "enforceInactivity",
    );
    assertHas(await swarm.get(), { state: "SUSPENDED", reason: "INACTIVITY" });
    await takenJustAfter((await suspended.at()) + IDLE, swarm, "NotInactive", hive.stranger, "enforceInactivity");
    assertHas(await swarm.get(), { state: "CONCLUDING", outcome: "ABANDONED", reason: "INACTIVITY" });

    await (await form({ inactivityTimeout: 0n })).refuses("NotInactive", hive.stranger, "enforceInactivity");
  });

  it("counts admissions, acceptances, work and changes as activity, but not a stranger's application (8447-R54)", async () => {
    const { boss, bob, cat, stranger } = hive;
    const swarm = await active({ phases: [phase(), phase("INHERIT")] });
    for (const [by, name, ...args] of [
      [boss, "admit", cat, HAND],
      [bob, "acceptCharter", CHARTER],
      [bob, "recordContribution", OTHER, ""],
      [boss, "advance", [], []],
      [boss, "attach", RESOURCE],
      [boss, "amend", ...writes().amend],
    ]) {
      const at = await (await swarm.do(by, name, ...args)).at();
      assert.equal((await swarm.get()).lastActivity, at, name);
      if (by === bob) assert.equal((await swarm.seat(bob)).lastActivity, at, name);
    }
    const { lastActivity } = await swarm.get();
    await swarm.do(stranger, "applyToJoin", HAND, CHARTER_2);
    assert.equal((await swarm.get()).lastActivity, lastActivity);
  });

  it("lets anyone conclude it after its hard deadline, if it has one (8447-R40, 8447-R45)", async () => {
    const [mortal, open] = [await active(), await active({ maxDuration: 0n })];
    await takenJustAfter(
      await mortal.read("hardDeadlineOf"),
      mortal,
      "BeforeDeadline",
      hive.stranger,
      "enforceDeadline",
    );
    assertHas(await mortal.get(), { state: "CONCLUDING", outcome: "ABANDONED", reason: "TIMEOUT" });
    assert.equal(await open.read("hardDeadlineOf"), 0n);
    await open.refuses("BeforeDeadline", hive.stranger, "enforceDeadline");
  });

  it("concludes with one of four outcomes, and says on whose word (8447-R48, 8447-R50)", async () => {
    const { boss, judge } = hive;
    for (const [by, outcome, reason] of [
      [judge, "ACHIEVED", "ACCEPTANCE"],
      [boss, "PARTIAL", "AUTHORITY"],
    ]) {
      const swarm = await active({ goal: { acceptanceAuthority: judge.address } });
      for (const bad of [SwarmOutcome.NONE, SwarmOutcome.SUPERSEDED])
        await swarm.refuses("BadOutcome", by, "conclude", bad, OTHER);
      const concluded = await swarm.do(by, "conclude", SwarmOutcome[outcome], OTHER);
      assertHas(concluded.event("SwarmConcluded"), {
        outcome: SwarmOutcome[outcome],
        reason: SwarmReason[reason],
        resultHash: OTHER,
      });
      await swarm.do(boss, "dissolve");
      assertHas(await swarm.get(), { outcome, reason, resultHash: OTHER });
    }
  });

  it("changes its roster only by a member's leaving while it concludes (8447-R51, 8447-R74)", async () => {
    const { boss, bob } = hive;
    const swarm = await active();
    await swarm.do(boss, "conclude", SwarmOutcome.FAILED, zeroHash);
    await refusesAll(swarm, "WrongState", boss, allBut("dissolve", "setCharterURI", "transferAuthority", "detach"));
    await swarm.do(bob, "leave");
    assert.deepEqual(await swarm.read("memberCount"), [1, 0, 0]);
  });

  it("lets anyone dissolve it after the settlement window, which ends every seat and power (8447-R34, 8447-R41, 8447-R52, 8447-R53)", async () => {
    const { boss, ann, bob, cat, stranger } = hive;
    const swarm = await active();
    await swarm.do(cat, "applyToJoin", HAND, CHARTER);
    await swarm.do(bob, "leave");
    const concluded = await swarm.do(boss, "conclude", SwarmOutcome.FAILED, zeroHash);
    await takenJustAfter((await concluded.at()) + SETTLEMENT, swarm, "WindowOpen", stranger, "dissolve");

    for (const [one, exitReason] of [
      [ann, "SWARM_DISSOLVED"],
      [cat, "SWARM_DISSOLVED"],
      [bob, "LEFT"],
    ]) {
      assertHas(await swarm.seat(one), { status: "EXITED", exitReason });
    }
    assert.deepEqual(
      [await swarm.read("memberCount"), await swarm.read("roleCount", LEAD)],
      [
        [0, 0, 0],
        [0, 0],
      ],
    );
    assert.deepEqual(
      [
        await swarm.read("rosterMet"),
        await swarm.read("inputOpen"),
        await swarm.read("isAuthorized", DecisionPoint.REPRESENT, boss),
      ],
      [false, false, false],
    );
    await refusesAll(swarm, "WrongState", boss, allBut("admit"));
    await refusesAll(swarm, "NotAuthorized", boss, ["admit"]);
    await swarm.refuses("WrongState", ann, "leave");
  });
});
