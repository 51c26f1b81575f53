import assert from "node:assert/strict";
import { hashTypedData, zeroAddress, zeroHash } from "viem";
import { joinTypedData } from "../../core/standards/swarms/identifiers.ts";
import { delegate, malleated } from "../identity/support.ts";
import {
  active,
  assertHas,
  CHARTER,
  CHARTER_2,
  form,
  HAND,
  hive,
  INITIATOR,
  inHive,
  LEAD,
  Mood,
  OTHER,
  phase,
  role,
  setMood,
} from "./support.ts";

const gated = () => form({ phases: [phase("RECRUIT", "GATED")] });

inHive("admission to a swarm", () => {
  it("seats an account that joins an open role, with what it accepted (8447-R58, 8447-R60, 8447-R68)", async () => {
    const { cat } = hive;
    const swarm = await active({ phases: [phase(), phase("INHERIT")] });
    await swarm.do(hive.boss, "advance", [], []);
    const joined = await swarm.do(cat, "join", HAND, CHARTER);

    assert.deepEqual(joined.names, ["CharterAccepted", "MemberActivated", "Changed"]);
    assertHas(joined.event("CharterAccepted"), {
      account: cat.address,
      charterHash: CHARTER,
      charterVersion: 1,
      commitmentVersion: 1,
      signed: false,
    });
    assertHas(await swarm.seat(cat), {
      roleId: HAND,
      status: "ACTIVE",
      admitted: true,
      accepted: true,
      admittedPhase: 1,
      carriedPhase: 1,
      admittedAt: await joined.at(),
    });
    assert.deepEqual(await swarm.read("acceptedCharterOf", cat), [CHARTER, 1, 1]);
  });

  it("completes an admission when both sides are there, in either order and for one role (8447-R57, 8447-R59)", async () => {
    const { boss, ann, bob, cat } = hive;
    const swarm = await gated();
    assert.deepEqual((await swarm.do(ann, "applyToJoin", HAND, CHARTER)).names, [
      "MemberApplied",
      "CharterAccepted",
      "Changed",
    ]);
    assert.deepEqual((await swarm.do(ann, "applyToJoin", HAND, CHARTER)).names, ["CharterAccepted", "Changed"]);
    for (const one of [bob, cat]) await swarm.do(boss, "admit", one, HAND);
    assertHas(await swarm.seat(ann), { status: "CANDIDATE", accepted: true, admitted: false });
    assertHas(await swarm.seat(bob), { status: "CANDIDATE", accepted: false, admitted: true });
    await swarm.refuses("RoleMismatch", boss, "admit", ann, LEAD);
    await swarm.refuses("RoleMismatch", bob, "applyToJoin", LEAD, CHARTER);

    assert.deepEqual((await swarm.do(boss, "admit", ann, HAND)).names, [
      "MemberAdmitted",
      "MemberActivated",
      "Changed",
    ]);
    assert.deepEqual((await swarm.do(bob, "acceptCharter", CHARTER)).names, [
      "CharterAccepted",
      "MemberActivated",
      "Changed",
    ]);
    await swarm.do(cat, "applyToJoin", HAND, CHARTER);
    assert.deepEqual(await swarm.read("memberCount"), [3, 0, 0]);
  });

  it("takes only the present charter, from a live seat (8447-R59, 8447-R61)", async () => {
    const { bob, cat } = hive;
    const swarm = await active();
    await swarm.refuses("StaleCharter", cat, "join", HAND, OTHER);
    await swarm.refuses("StaleCharter", cat, "applyToJoin", HAND, OTHER);
    await swarm.refuses("StaleCharter", bob, "acceptCharter", OTHER);
    await swarm.refuses("NoSeat", cat, "acceptCharter", OTHER);
  });

  it("keeps an account to one seat, and gives it a fresh one after an exit (8447-R56, 8447-R66)", async () => {
    const { boss, ann, bob } = hive;
    const swarm = await active();
    await swarm.do(boss, "suspendMember", bob);
    for (const one of [ann, bob]) {
      await swarm.refuses("SeatTaken", one, "join", HAND, CHARTER);
      await swarm.refuses("SeatTaken", one, "applyToJoin", HAND, CHARTER);
      await swarm.refuses("SeatTaken", boss, "admit", one, HAND);
    }
    await swarm.do(bob, "leave");
    await swarm.do(bob, "applyToJoin", LEAD, CHARTER);
    assertHas(await swarm.seat(bob), {
      roleId: LEAD,
      status: "CANDIDATE",
      suspension: "NONE",
      exitReason: "NONE",
      admitted: false,
      exitedAt: 0n,
    });
  });

  it("admits nobody across a closed boundary, not even one who was waiting (8447-R62)", async () => {
    const { boss, cat, dan } = hive;
    const swarm = await active({ phases: [phase(), phase("INHERIT", "CLOSED")] });
    await swarm.do(boss, "admit", cat, HAND);
    await swarm.do(boss, "advance", [], []);
    await swarm.refuses("BoundaryClosed", cat, "acceptCharter", CHARTER);
    await swarm.refuses("BoundaryClosed", dan, "applyToJoin", HAND, CHARTER);
    await swarm.refuses("BoundaryClosed", boss, "admit", dan, HAND);
  });

  it("seats only declared roles, never the initiator's, and lets one join only a self-join role in an open phase (8447-R63, 8447-R64)", async () => {
    const { ann } = hive;
    const swarm = await form({ roles: [role(INITIATOR), role(LEAD, { selfJoin: false })] });
    await swarm.refuses("InitiatorRoleSeated", ann, "join", INITIATOR, CHARTER);
    await swarm.refuses("UnknownRole", ann, "join", HAND, CHARTER);
    await swarm.refuses("Gated", ann, "join", LEAD, CHARTER);
    await (await gated()).refuses("Gated", ann, "join", LEAD, CHARTER);
  });

  it("counts members, suspended or not, against the maximums, and candidates not (8447-R65)", async () => {
    const { boss, ann, cat, dan } = hive;
    const swarm = await active({ roles: [role(LEAD, { max: 1 }), role(HAND)], maxMembers: 3 });
    await swarm.do(boss, "suspendMember", ann);
    await swarm.refuses("RoleFull", cat, "join", LEAD, CHARTER);
    await swarm.do(boss, "admit", dan, HAND);
    await swarm.do(cat, "join", HAND, CHARTER);
    await swarm.refuses("SwarmFull", dan, "acceptCharter", CHARTER);
  });

  it("takes input while forming, and then until the phase's window ends (8447-R55, 8447-R65, 8447-R89)", async () => {
    const { chain, bob, cat, dan } = hive;
    const swarm = await active({ phases: [phase("RECRUIT", "OPEN", { inputWindow: 50n })] });
    await chain.nextAt((await swarm.activated.at()) + 50n);
    await swarm.do(cat, "join", HAND, CHARTER);
    assert.equal(await swarm.read("inputOpen"), true);
    await swarm.refuses("InputClosed", dan, "join", HAND, CHARTER);
    await swarm.refuses("InputClosed", bob, "recordContribution", OTHER, "");
    assert.equal(await swarm.read("inputOpen"), false);
  });

  it("completes an admission only on a module's plain yes (8447-R67)", async () => {
    const { boss, ann, moody } = hive;
    const swarm = await form({ roles: [role(HAND, { eligibility: moody.address })] });
    await setMood(Mood.NO);
    await swarm.do(ann, "applyToJoin", HAND, CHARTER);
    for (const mood of [Mood.NO, Mood.REVERT, Mood.NOT_BOOLEAN, Mood.TWO_WORDS]) {
      await setMood(mood);
      await swarm.refuses("Ineligible", boss, "admit", ann, HAND);
    }
    await setMood(Mood.YES);
    await swarm.do(boss, "admit", ann, HAND);
    assert.equal((await swarm.seat(ann)).status, "ACTIVE");
  });

  it("keeps a candidate waiting until it accepts changed commitments, but not a changed wording (8447-R69)", async () => {
    const { boss, ann, bob } = hive;
    const swarm = await gated();
    for (const one of [ann, bob]) await swarm.do(one, "applyToJoin", HAND, CHARTER);
    await swarm.do(boss, "amend", OTHER, "", zeroHash, zeroHash, false);
    await swarm.do(boss, "admit", ann, HAND);
    await swarm.do(boss, "amend", CHARTER_2, "", zeroHash, zeroHash, true);
    await swarm.do(boss, "admit", bob, HAND);
    assert.deepEqual(await swarm.read("memberCount"), [1, 0, 1]);

    await swarm.do(bob, "acceptCharter", CHARTER_2);
    assertHas(await swarm.seat(bob), {
      status: "ACTIVE",
      acceptedCharter: CHARTER_2,
      acceptedVersion: 3,
      acceptedCommitment: 2,
    });
  });
});

inHive("a signed join", () => {
  async function offer(swarm, account, fields) {
    const deadline = (await hive.chain.now()) + 100n;
    const message = {
      swarmId: swarm.id,
      account: account.address,
      roleId: HAND,
      charterHash: CHARTER,
      seatEpoch: 0n,
      phase: 0,
      deadline,
      ...fields,
    };
    return {
      data: joinTypedData(hive.world.chainId, hive.registry.address, message),
      args: [account, HAND, CHARTER, deadline],
    };
  }

  async function signed(swarm, wallet, fields) {
    const { data, args } = await offer(swarm, wallet, fields);
    return [...args, await wallet.account.signTypedData(data)];
  }

  it("joins where the account could, and applies elsewhere (8447-R60, 8447-R72)", async () => {
    const { cat, stranger } = hive;
    for (const [swarm, status] of [
      [await form(), "ACTIVE"],
      [await gated(), "CANDIDATE"],
    ]) {
      const relayed = await swarm.do(stranger, "joinBySig", ...(await signed(swarm, cat)));
      assertHas(relayed.event("CharterAccepted"), { account: cat.address, signed: true });
      assert.equal((await swarm.seat(cat)).status, status);
    }
  });

  it("is relayed up to its deadline, which is checked first (8447-R70)", async () => {
    const { chain, cat, stranger } = hive;
    const swarm = await form();
    const args = await signed(swarm, cat);
    await chain.nextAt(args[3]);
    await swarm.do(stranger, "joinBySig", ...args);
    await swarm.refuses("SignatureExpired", stranger, "joinBySig", ...args.with(4, "0x"));
  });

  it("cannot put a member back after it left, or into a later phase (8447-R71, 8447-R73)", async () => {
    const { boss, cat, dan, stranger } = hive;
    const swarm = await active({ phases: [phase(), phase("RECRUIT")] });
    const [byCat, byDan] = [await signed(swarm, cat), await signed(swarm, dan)];
    await swarm.do(stranger, "joinBySig", ...byCat);
    await swarm.do(cat, "leave");
    await swarm.refuses("BadSignature", stranger, "joinBySig", ...byCat);
    await swarm.do(stranger, "joinBySig", ...(await signed(swarm, cat, { seatEpoch: 1n })));

    await swarm.do(boss, "advance", [], []);
    await swarm.refuses("BadSignature", stranger, "joinBySig", ...byDan);
    assert.equal(await swarm.read("seatEpochOf", cat), 1n);
  });

  it("refuses another's signature, a malleated one, and any for the zero address (8447-R71)", async () => {
    const { cat, dan, stranger } = hive;
    const swarm = await form();
    const args = await signed(swarm, cat);
    for (const bad of [args.with(0, dan), args.with(4, malleated(args[4])), args.with(0, zeroAddress).with(4, "0x")]) {
      await swarm.refuses("BadSignature", stranger, "joinBySig", ...bad);
    }
  });

  it("takes a contract's word by ERC-1271, and a key's even when its account has code (8447-R71)", async () => {
    const { chain, cat, stranger } = hive;
    const [swarm, contract] = [await form(), await chain.deployMock("EchoSigner")];
    const { data, args } = await offer(swarm, contract);
    assert.equal(await swarm.read("joinDigest", ...args), hashTypedData(data));
    await swarm.refuses("BadSignature", stranger, "joinBySig", ...args, OTHER);
    await swarm.do(stranger, "joinBySig", ...args, hashTypedData(data));

    await delegate(chain, cat);
    await swarm.do(stranger, "joinBySig", ...(await signed(swarm, cat)));
    assert.deepEqual(await swarm.read("memberCount"), [2, 0, 0]);
  });
});
