import assert from "node:assert/strict";
import { decodeFunctionResult, zeroHash } from "viem";
import { ExitReason, SwarmOutcome } from "../../core/standards/swarms/enums.ts";
import { assertReverts } from "../support/chain.ts";
import {
  active,
  assertHas,
  CHARTER,
  CHARTER_2,
  EXIT_WINDOW,
  GRACE,
  HAND,
  held,
  hive,
  inHive,
  LEAD,
  Mood,
  phase,
  role,
  setMood,
  takenJustAfter,
} from "./support.ts";

/** Bob's role is behind the moody module, and Ann's behind none. */
const vetted = (fields) =>
  active({ roles: [role(LEAD), role(HAND, { eligibility: hive.moody.address, max: 1 })], ...fields });

async function challengeAnswer(swarm, member, gas) {
  const data = await hive.chain.reader.call({ ...swarm.call("challenge", member), gas });
  return decodeFunctionResult({ abi: hive.registry.abi, functionName: "challenge", data });
}

inHive("leaving and losing a seat", () => {
  it("lets a candidate, a member or a suspended member leave, once (8447-R73, 8447-R74)", async () => {
    const { boss, ann, bob, cat } = hive;
    const swarm = await active();
    await swarm.do(cat, "applyToJoin", HAND, CHARTER);
    await swarm.do(boss, "suspendMember", bob);
    assert.deepEqual(
      [await swarm.read("memberCount"), await swarm.read("roleCount", HAND)],
      [
        [1, 1, 1],
        [0, 1],
      ],
    );
    for (const one of [ann, bob, cat]) {
      const left = await swarm.do(one, "leave");
      assertHas(left.event("MemberExited"), { account: one.address, reason: ExitReason.LEFT, onAmendment: false });
      assertHas(await swarm.seat(one), { status: "EXITED", exitReason: "LEFT", exitedAt: await left.at() });
      assert.equal(await swarm.read("seatEpochOf", one), 1n);
      await swarm.refuses("NoSeat", one, "leave");
    }
    assert.deepEqual(await swarm.read("memberCount"), [0, 0, 0]);
  });

  it("marks a departure inside the exit window by one who has not accepted the change (8447-R75)", async () => {
    const { chain, boss, ann, bob, cat, dan } = hive;
    const swarm = await active();
    for (const one of [cat, dan]) await swarm.do(one, "join", HAND, CHARTER);
    const amended = await swarm.do(boss, "amend", CHARTER_2, "", zeroHash, zeroHash, true);
    const isMarked = async (by, ...call) => (await swarm.do(by, ...call)).event("MemberExited").onAmendment;

    await swarm.do(ann, "acceptCharter", CHARTER_2);
    assert.deepEqual([await isMarked(ann, "leave"), await isMarked(boss, "remove", dan)], [false, false]);
    await chain.nextAt((await amended.at()) + EXIT_WINDOW);
    assert.deepEqual([await isMarked(bob, "leave"), await isMarked(cat, "leave")], [true, false]);
  });

  it("lets ADMIT remove a candidate and REMOVE a member, and neither the other (8447-R77)", async () => {
    const { boss, bob, cat, dan, judge } = hive;
    const swarm = await active({ holders: { REMOVE: held("ADDRESS", { target: judge.address }) } });
    await swarm.do(cat, "applyToJoin", HAND, CHARTER);
    await swarm.refuses("NoSeat", judge, "remove", dan);
    for (const [one, may, mayNot] of [
      [cat, boss, judge],
      [bob, judge, boss],
    ]) {
      await swarm.refuses("NotAuthorized", mayNot, "remove", one);
      await swarm.do(may, "remove", one);
      assertHas(await swarm.seat(one), { status: "EXITED", exitReason: "REMOVED" });
    }
  });

  it("lets REMOVE take over a suspension, so that no challenge can lift it (8447-R76, 8447-R82)", async () => {
    const { boss, bob, cat, stranger } = hive;
    const swarm = await vetted();
    await swarm.refuses("NotMember", boss, "suspendMember", cat);
    await setMood(Mood.NO);
    await swarm.do(stranger, "challenge", bob);
    await swarm.do(boss, "suspendMember", bob);
    await setMood(Mood.YES);

    await swarm.refuses("NotMember", stranger, "challenge", bob);
    await swarm.refuses("NotSuspended", stranger, "expel", bob);
    assertHas(await swarm.seat(bob), { status: "SUSPENDED", suspension: "AUTHORITY" });
    assert.deepEqual(await swarm.read("memberCount"), [1, 1, 0]);
  });

  it("reinstates an ineligible member only when its module agrees (8447-R78)", async () => {
    const { boss, bob, stranger } = hive;
    const swarm = await vetted();
    await swarm.refuses("NotSuspended", boss, "reinstate", bob);
    await setMood(Mood.NO);
    await swarm.do(boss, "suspendMember", bob);
    await swarm.do(boss, "reinstate", bob);
    await swarm.do(stranger, "challenge", bob);
    await swarm.refuses("Ineligible", boss, "reinstate", bob);
    await setMood(Mood.YES);
    await swarm.do(boss, "reinstate", bob);
    assertHas(await swarm.seat(bob), { status: "ACTIVE", suspension: "NONE", suspendedAt: 0n });
  });
});

inHive("substitution", () => {
  it("replaces a member with an eligible account that has no seat (8447-R79, 8447-R80)", async () => {
    const { boss, ann, bob, cat, dan } = hive;
    const swarm = await vetted();
    await swarm.refuses("NotMember", boss, "substitute", dan, cat);
    await swarm.refuses("SuccessorHasSeat", boss, "substitute", bob, ann);
    await setMood(Mood.NO);
    await swarm.refuses("Ineligible", boss, "substitute", bob, cat);
    await setMood(Mood.YES);

    assert.deepEqual((await swarm.do(boss, "substitute", bob, cat)).names, [
      "MemberExited",
      "MemberSubstituted",
      "MemberAdmitted",
      "Changed",
    ]);
    assertHas(await swarm.seat(bob), { status: "EXITED", exitReason: "REPLACED" });
    assertHas(await swarm.seat(cat), { status: "CANDIDATE", roleId: HAND, admitted: true, substituted: true });
  });

  it("completes across a closed boundary and input window, if the substitute is still eligible (8447-R81)", async () => {
    const { boss, bob, cat } = hive;
    const swarm = await vetted({ phases: [phase(), phase("INHERIT", "CLOSED", { inputWindow: 1n })], maxMembers: 2 });
    await swarm.do(boss, "advance", [], []);
    await swarm.do(boss, "substitute", bob, cat);
    await setMood(Mood.NO);
    await swarm.refuses("Ineligible", cat, "acceptCharter", CHARTER);
    await setMood(Mood.YES);
    await swarm.do(cat, "acceptCharter", CHARTER);
    assert.equal((await swarm.seat(cat)).status, "ACTIVE");
  });

  it("does not complete while the swarm is suspended or concluding (8447-R47, 8447-R51)", async () => {
    const { boss, bob, cat } = hive;
    const swarm = await vetted();
    await swarm.do(boss, "suspend");
    await swarm.do(boss, "substitute", bob, cat);
    await swarm.refuses("WrongState", cat, "acceptCharter", CHARTER);
    await swarm.do(boss, "conclude", SwarmOutcome.FAILED, zeroHash);
    await swarm.refuses("WrongState", cat, "acceptCharter", CHARTER);
  });

  it("holds the place for a substitute until it accepts or is removed", async () => {
    const { boss, bob, cat, dan } = hive;
    const swarm = await vetted();
    await swarm.do(boss, "substitute", bob, cat);
    await swarm.refuses("RoleFull", dan, "join", HAND, CHARTER);
    await swarm.do(boss, "remove", cat);
    await swarm.do(dan, "join", HAND, CHARTER);
  });
});

inHive("challenging a member", () => {
  it("needs a member whose role has a module (8447-R82)", async () => {
    const swarm = await vetted();
    await swarm.refuses("NotMember", hive.stranger, "challenge", hive.cat);
    await swarm.refuses("NoModule", hive.stranger, "challenge", hive.ann);
  });

  it("suspends on a no and reinstates on a yes, and otherwise only logs the answer (8447-R85)", async () => {
    const { bob, stranger } = hive;
    const swarm = await vetted();
    for (const [mood, change, status] of [
      [Mood.YES, [], "ACTIVE"],
      [Mood.NO, ["MemberSuspended"], "SUSPENDED"],
      [Mood.NO, [], "SUSPENDED"],
      [Mood.YES, ["MemberReinstated"], "ACTIVE"],
    ]) {
      await setMood(mood);
      assert.deepEqual(await challengeAnswer(swarm, bob), [true, mood === Mood.YES]);
      assert.deepEqual((await swarm.do(stranger, "challenge", bob)).names, ["Challenged", ...change, "Changed"]);
      assert.equal((await swarm.seat(bob)).status, status);
    }
  });

  it("changes and emits nothing when the module gives no usable answer (8447-R83, 8447-R84)", async () => {
    const { bob, stranger } = hive;
    const swarm = await vetted();
    const [before, gas] = [await swarm.get(), 2_500_000n];
    for (const mood of [Mood.REVERT, Mood.NOT_BOOLEAN, Mood.TWO_WORDS, Mood.BURN_GAS]) {
      await setMood(mood);
      assert.deepEqual(await challengeAnswer(swarm, bob, gas), [false, false]);
      assert.deepEqual((await stranger.do({ ...swarm.call("challenge", bob), gas })).logs, []);
    }
    assert.deepEqual(await swarm.get(), before);
    await assertReverts(challengeAnswer(swarm, bob, 1_000_000n), "SAI_Unevaluable");
  });

  it("gives the true answer or fails, whatever gas the challenger allows (8447-R83)", async () => {
    const { chain, world, bob } = hive;
    const { agentEligibility } = world.swarms;
    const composite = await chain.deploy("CompositeEligibility", [[agentEligibility.address], true]);
    await bob.do(agentEligibility.call("declareAgent", [await hive.register(bob)]));
    const swarm = await active({ roles: [role(LEAD), role(HAND, { eligibility: composite.address })] });

    const answers = new Set();
    for (let gas = 30_000n; gas < 100_000n; gas += 500n) {
      // An out-of-gas failure carries no revert data, so it is not a `Revert`.
      answers.add(String(await challengeAnswer(swarm, bob, gas).catch(() => "fails")));
    }
    assert.deepEqual([...answers], ["fails", "true,true"]);
  });

  it("lets anyone expel after the grace period, on a fresh answer (8447-R86, 8447-R87)", async () => {
    const { bob, stranger } = hive;
    for (const [mood, change, seat] of [
      [Mood.NO, "MemberExited", { status: "EXITED", exitReason: "INELIGIBLE" }],
      [Mood.YES, "MemberReinstated", { status: "ACTIVE" }],
    ]) {
      await setMood(Mood.YES);
      const swarm = await vetted();
      await swarm.refuses("NotSuspended", stranger, "expel", bob);
      await setMood(Mood.NO);
      const suspended = await swarm.do(stranger, "challenge", bob);
      await setMood(mood);
      const expelled = await takenJustAfter(
        (await suspended.at()) + GRACE,
        swarm,
        "GraceRunning",
        stranger,
        "expel",
        bob,
      );
      assert.deepEqual(expelled.names, ["Challenged", change, "Changed"]);
      assertHas(await swarm.seat(bob), seat);
    }
  });

  it("expels nobody on a module's silence (8447-R87)", async () => {
    const { bob, stranger } = hive;
    const swarm = await vetted({ ineligibleGrace: 0n });
    await setMood(Mood.NO);
    await swarm.do(stranger, "challenge", bob);
    await setMood(Mood.REVERT);
    await swarm.refuses("Unevaluable", stranger, "expel", bob);
  });
});
