import assert from "node:assert/strict";
import * as fc from "fast-check";
import { maxUint256, zeroAddress, zeroHash } from "viem";
import { sum } from "../../core/amounts.ts";
import { transfer } from "../../core/chain/call.ts";
import { DecisionPoint, SwarmOutcome } from "../../core/standards/swarms/enums.ts";
import {
  active,
  allow,
  CHARTER,
  GRACE,
  HAND,
  held,
  hive,
  inHive,
  LEAD,
  LIFE,
  OTHER,
  phase,
  role,
  SETTLEMENT,
} from "../swarms/support.ts";
import { Manner, REWARD, TERMS, WINDOW } from "../tenders/market.ts";
import { lands, move, pick, playSequences, recent, when } from "./harness.ts";

const CAST = ["ann", "bob", "cat", "dan"];
const someone = fc.constantFrom(...CAST);
const wait = async (seconds) => hive.chain.mineAt((await hive.chain.now()) + seconds);

inHive("a swarm's roster under random calls", () => {
  const aRole = fc.constantFrom(LEAD, HAND, HAND);
  const byBoss = (weight, name) => move(weight, [someone], ({ swarm }, one) => swarm.do(hive.boss, name, hive[one]));
  const byItself = (weight, name) =>
    move(weight, [someone, aRole], ({ swarm }, one, roleId) => swarm.do(hive[one], name, roleId, CHARTER));

  const moves = {
    join: byItself(5, "join"),
    apply: byItself(2, "applyToJoin"),
    admit: move(3, [someone, aRole], ({ swarm }, one, roleId) => swarm.do(hive.boss, "admit", hive[one], roleId)),
    accept: move(2, [someone], ({ swarm }, one) => swarm.do(hive[one], "acceptCharter", CHARTER)),
    leave: move(1, [someone], ({ swarm }, one) => swarm.do(hive[one], "leave")),
    remove: byBoss(1, "remove"),
    suspend: byBoss(2, "suspendMember"),
    reinstate: byBoss(4, "reinstate"),
    substitute: move(4, [someone, someone], ({ swarm }, one, next) =>
      swarm.do(hive.boss, "substitute", hive[one], hive[next]),
    ),
    challenge: move(4, [someone, fc.boolean()], async ({ swarm }, one, isEligible) => {
      await allow(hive[one], isEligible);
      await swarm.do(hive.stranger, "challenge", hive[one]);
    }),
    expel: move(2, [someone], async ({ swarm }, one) => {
      await allow(hive[one], false);
      await swarm.do(hive.stranger, "challenge", hive[one]);
      await wait(GRACE);
      await swarm.do(hive.stranger, "expel", hive[one]);
      await allow(hive[one]);
    }),
    select: move(2, [someone, aRole], ({ swarm }, one, roleId) =>
      swarm.do(hive.boss, "advance", [hive[one]], [roleId]),
    ),
    advance: move(1, [], ({ swarm }) => swarm.do(hive.boss, "advance", [], [])),
  };

  async function check({ swarm }) {
    const seats = await Promise.all(CAST.map((one) => swarm.seat(hive[one])));
    const count = (status, roleId) =>
      seats.filter((seat) => seat.status === status && (roleId ?? seat.roleId) === seat.roleId).length;
    const places = seats.filter(
      ({ status, substituted }) => ["ACTIVE", "SUSPENDED"].includes(status) || (status === "CANDIDATE" && substituted),
    );

    assert.deepEqual(await swarm.read("memberCount"), [count("ACTIVE"), count("SUSPENDED"), count("CANDIDATE")]);
    assert.deepEqual(await swarm.read("roleCount", LEAD), [count("ACTIVE", LEAD), count("SUSPENDED", LEAD)]);
    assert.equal(await swarm.read("rosterMet"), count("ACTIVE") >= 2 && count("ACTIVE", HAND) >= 1);
    assert.ok(
      places.length <= 3 && places.filter(({ roleId }) => roleId === LEAD).length <= 1,
      "A maximum was passed.",
    );

    const lead = seats.findIndex(({ status, roleId }) => status === "ACTIVE" && roleId === LEAD);
    const mayRepresent = CAST.map((one) => swarm.read("isAuthorized", DecisionPoint.REPRESENT, hive[one]));
    assert.deepEqual(
      await Promise.all(mayRepresent),
      CAST.map((_, index) => index === lead),
    );
  }

  it("agrees with its seats, keeps to its maximums and empowers only the seated (8447-R33, 8447-R38, 8447-R53, 8447-R65)", async () => {
    for (const one of CAST) await allow(hive[one]);
    const swarm = await active({
      roles: [role(LEAD, { max: 1 }), role(HAND, { min: 1, eligibility: hive.world.swarms.allowlist.address })],
      phases: [phase(), phase("SELECT"), phase("INHERIT"), phase("RECRUIT")],
      holders: { REPRESENT: held("ROLE", { roleId: LEAD }) },
      minMembers: 2,
      maxMembers: 3,
    });
    await playSequences(hive.chain, {
      seed: 8447,
      runs: 14,
      steps: 40,
      start: () => ({ swarm }),
      moves,
      check,
      async finish(model) {
        await swarm.do(hive.boss, "conclude", SwarmOutcome.FAILED, zeroHash);
        await swarm.do(hive.boss, "dissolve");
        await check(model);
      },
    });
  });
});

inHive("a swarm's reward under random calls", () => {
  const COMPLETIONS = 3n;
  const amount = fc.bigInt({ min: 1n, max: REWARD });

  /** A swarm that Ann represents and Dan recovers for, on a tender in ether or a token. Its payee is awkward. */
  async function start(tokenName) {
    const { chain, world, registry, boss, ann, dan, judge } = hive;
    const { token: tenders } = world.tenders;
    const coin = tokenName && (await chain.deployMock(tokenName));
    const terms = { ...TERMS, asset: coin?.address ?? zeroAddress, settleBy: (await chain.now()) + 2n * WINDOW };
    const mint = tenders.call("mintTask", [judge.address, judge.address, judge.address, OTHER, OTHER, "uri", terms]);
    const { tokenId } = tenders.event("TaskUpdated", await judge.do(mint));
    const vault = await tenders.read("vaultOf", [tokenId]);
    await judge.do(coin ? coin.call("mint", [vault, COMPLETIONS * REWARD]) : transfer(vault, COMPLETIONS * REWARD));

    const obligation = { chainId: BigInt(world.chainId), target: tenders.address, id: tokenId };
    const swarm = await active({
      holders: { REPRESENT: held("ROLE", { roleId: LEAD }) },
      goal: { acceptanceAuthority: world.swarms.tenderAdapter.address, obligation },
    });
    const account = await chain.deploy("SwarmAccount", [registry.address, swarm.id, dan.address]);
    await swarm.do(boss, "setAccount", account);
    const payee = await chain.deployMock("TenderPuppet");

    return {
      swarm,
      account,
      coin,
      payee,
      representative: ann,
      recovery: dan,
      ...{ submissions: [], earned: 0n, spent: 0n, outcome: "NONE", isDissolved: false },
      tender: (name, ...args) => tenders.call(name, [tokenId, ...args]),
      credit: () => tenders.read("creditOf", [tokenId, account.address]),
      payment: (to, amount) => (coin ? coin.call("transfer", [to, amount]) : transfer(to, amount)),
      balance: ({ address }) => (coin ? coin.read("balanceOf", [address]) : chain.reader.balance(address)),
    };
  }

  const asSwarm = (s, by, name, { to, value, data }) => by.do(s.account.call(name, [to, value, data]));

  async function payOut(s, by, name, amount) {
    await asSwarm(s, by, name, s.payment(s.payee.address, amount));
    const isRightful =
      name === "recover" ? s.isDissolved && by === s.recovery : !s.isDissolved && by === s.representative;
    assert.ok(isRightful, "The account obeyed a stranger.");
    s.spent += amount;
  }

  async function rule(s, name, submission) {
    await hive.judge.do(s.tender(name, submission.id));
    assert.ok(submission.isPending, "A submission was ruled on twice.");
    submission.isPending = false;
    if (name !== "rejectFulfillment") s.earned += REWARD;
  }

  async function end(s) {
    await wait(LIFE);
    if (await lands(s.swarm.do(hive.stranger, "enforceDeadline"))) s.outcome = "ABANDONED";
    await wait(SETTLEMENT);
    await s.swarm.do(hive.stranger, "dissolve");
    s.isDissolved = true;
  }

  const hasSubmitted = (s) => s.submissions.length > 0;
  const ruling = (weight, name) =>
    when(
      hasSubmitted,
      move(weight, [recent], (s, back) => rule(s, name, pick(s.submissions, back))),
    );
  const reacts = (s, manner, { to = zeroAddress, data = "0x" } = {}) =>
    hive.stranger.do(s.payee.call("onCall", [manner, to, data]));

  const moves = {
    submit: move(6, [], async (s) => {
      await asSwarm(s, s.representative, "execute", s.tender("submitFulfillment", OTHER, ""));
      s.submissions.push({ id: BigInt(s.submissions.length + 1), isPending: true });
    }),
    accept: ruling(6, "acceptFulfillment"),
    reject: ruling(1, "rejectFulfillment"),
    claim: ruling(4, "claimUnjudged"),
    spend: move(8, [fc.constantFrom("ann", "ann", "cat", "dan"), amount], (s, one, amount) =>
      payOut(s, hive[one], "execute", amount),
    ),
    recover: move(5, [fc.constantFrom("ann", "dan", "dan"), amount], (s, one, amount) =>
      payOut(s, hive[one], "recover", amount),
    ),
    replace: move(1, [], async (s) => {
      await s.swarm.do(hive.boss, "substitute", hive.ann, hive.cat);
      await s.swarm.do(hive.cat, "acceptCharter", CHARTER);
      s.representative = hive.cat;
    }),
    settle: move(2, [], async (s) => {
      await hive.stranger.do(hive.world.swarms.tenderAdapter.call("settle", [s.swarm.id, maxUint256]));
      assert.equal(s.outcome, "NONE", "A swarm was concluded twice.");
      assert.ok(s.earned > 0n || !s.submissions.some(({ isPending }) => isPending), "Pending work was written off.");
      s.outcome = s.earned > 0n ? "ACHIEVED" : "FAILED";
    }),
    wait: move(1, [], () => wait(WINDOW)),
    end: when((s) => s.earned > 0n, move(1, [], end)),
    react: move(1, [fc.constantFrom(Manner.Silent, Manner.Refuses)], reacts),
    intrude: move(1, [], (s) => reacts(s, Manner.Silent, s.account.call("execute", [s.payee.address, 1n, "0x"]))),
    block: when(
      (s) => s.coin?.abi.some(({ name }) => name === "setBlocked") === true,
      move(2, [fc.boolean()], async (s, isBlocked) => {
        await hive.admin.do(s.coin.call("setBlocked", [s.account.address, isBlocked]));
        s.isBlocked = isBlocked;
      }),
    ),
  };

  async function check(s) {
    const [held, credit, paid] = await Promise.all([s.balance(s.account), s.credit(), s.balance(s.payee)]);
    assert.deepEqual([sum([held, credit, paid]), paid], [s.earned, s.spent]);
    assert.equal((await s.swarm.get()).outcome, s.outcome);
  }

  it("is paid once, spent only by the rightful hand, and recovered whole after dissolution (8447-R119, 8447-R120, 8447-R137)", () =>
    playSequences(hive.chain, {
      seed: 8447,
      runs: 14,
      steps: 40,
      setting: fc.constantFrom(null, "SilentToken", "BlocklistToken"),
      start,
      moves,
      check,
      async finish(s) {
        if (!s.isDissolved) await end(s);
        if (s.isBlocked) await moves.block.play(s, false);
        await reacts(s, Manner.Silent);
        for (const submission of s.submissions) if (submission.isPending) await rule(s, "claimUnjudged", submission);
        if ((await s.credit()) > 0n) await hive.stranger.do(s.tender("withdrawCredit", s.account.address));

        await payOut(s, s.recovery, "recover", s.earned - s.spent);
        assert.equal(await s.balance(s.payee), s.earned);
      },
    }));
});
