import assert from "node:assert/strict";
import * as fc from "fast-check";
import { maxUint256, zeroAddress } from "viem";
import { min, sum } from "../../core/amounts.ts";
import { transfer } from "../../core/chain/call.ts";
import { Manner, REWARD, useMarket, WINDOW } from "../tenders/market.ts";
import { move, pick, playSequences, recent, when } from "./harness.ts";

const RICHES = 1_000_000n;
/** For payments without a gas cap of their own: burning a whole block would be slow. */
const GAS = 300_000n;
const party = fc.nat(2);
const amount = fc.bigInt({ min: 1n, max: 4n * REWARD });

describe("a tender's vault under random calls", () => {
  const m = useMarket();

  /** Three contracts that fund, work and receive. The first owns the tender, and a fourth judges or verifies. */
  async function start(mock, { lifetime, ...terms }) {
    // From an epoch's start, so that a seed plays the same at any time of day.
    await m.chain.mineAt(((await m.chain.now()) / WINDOW + 2n) * WINDOW);
    const parties = [await m.puppet(), await m.puppet(), await m.puppet()];
    const authority = await m.puppet();
    const asset = mock && (await m.chain.deployMock(mock));
    const settleBy = lifetime && (await m.chain.now()) + lifetime;
    const tender = await m.tender({
      ...terms,
      settleBy,
      asset: asset?.address ?? zeroAddress,
      authority: authority.address,
    });
    await m.owner.do(m.token.call("transferFrom", [m.owner.address, parties[0].address, tender.id]));
    if (asset) {
      for (const { address, do: send } of [...parties, m.stranger]) {
        await send(asset.call("mint", [address, RICHES]));
        await send(asset.call("approve", [m.token.address, maxUint256]));
      }
    }

    const balanceOf = (address) => (asset ? asset.read("balanceOf", [address]) : m.chain.reader.balance(address));
    const books = { vault: 0n, pool: 0n, work: [], isCancelled: false };
    for (const one of parties) Object.assign(one, { holds: asset ? RICHES : 0n, contribution: 0n, credit: 0n });
    const arriving = (sent) => (mock === "FeeToken" ? sent - sent / 100n : sent);
    const vaultAddress = await tender.read("vaultOf");
    return { ...books, parties, authority, asset, tender, terms, settleBy, vaultAddress, balanceOf, arriving };
  }

  // The books, kept by the standard's formulas.

  const pending = (t) => t.work.filter(({ isPending }) => isPending);
  const available = (t) => t.vault - sum(t.parties.map(({ credit }) => credit));

  function pay(t, to, amount) {
    t.vault -= amount;
    to.holds += t.arriving(amount);
  }

  function dismiss(_, work) {
    assert.ok(work.isPending, "A submission was ruled on twice.");
    work.isPending = false;
  }

  function reward(t, work, landed) {
    dismiss(t, work);
    work.isPaid = true;
    const gifts = available(t) - t.pool;
    t.pool -= REWARD - min(gifts, REWARD);
    if (m.token.events("PayoutCredited", landed).length > 0) work.by.credit += REWARD;
    else pay(t, work.by, REWARD);
  }

  async function assertOver(t) {
    assert.ok(t.isCancelled || (t.settleBy !== 0n && (await m.chain.now()) > t.settleBy), "The tender is live.");
    assert.deepEqual(pending(t), []);
  }

  // What can be done.

  async function rule(t, work, name, by, enter, ...args) {
    enter(t, work, await by(t).do(t.tender.call(name, work.id, ...args)));
  }

  /** Mostly on pending work, and now and then on work that has had its ruling. */
  const onWork = (weight, ...ruling) =>
    when(
      (t) => pending(t).length > 0,
      move(weight, [fc.nat(4), recent], (t, choice, back) =>
        rule(t, pick(choice === 0 ? t.work : pending(t), back), ...ruling),
      ),
    );
  const [judge, anyone] = [(t) => t.authority, () => m.stranger];
  const wait = async (seconds) => m.chain.mineAt((await m.chain.now()) + seconds);

  async function withdraw(t, index) {
    const to = t.parties[index];
    await m.stranger.do({ ...t.tender.call("withdrawCredit", to.address), gas: GAS });
    pay(t, to, to.credit);
    to.credit = 0n;
  }

  async function refund(t, index) {
    const funder = t.parties[index];
    await funder.do({ ...t.tender.call("reclaimEscrow"), gas: GAS });
    await assertOver(t);
    const outstanding = () => sum(t.parties.map(({ contribution }) => contribution));
    t.split ??= { pool: t.pool, among: outstanding() };
    const share = (funder.contribution * t.split.pool) / t.split.among;
    pay(t, funder, share);
    funder.contribution = 0n;
    t.pool = outstanding() === 0n ? 0n : t.pool - share;
  }

  async function takeResidual(t) {
    await t.parties[0].do({ ...t.tender.call("reclaimResidual"), gas: GAS });
    await assertOver(t);
    pay(t, t.parties[0], available(t) - t.pool);
  }

  async function cancel(t) {
    await m.publisher.do(t.tender.call("cancelTask"));
    t.isCancelled = true;
  }

  const moves = {
    fund: move(6, [party, amount], async (t, index, amount) => {
      const funder = t.parties[index];
      await funder.do({ ...t.tender.call("fundTask", amount), value: t.asset ? 0n : amount });
      if (t.asset) funder.holds -= amount;
      for (const [book, entry] of [
        [t, "vault"],
        [t, "pool"],
        [funder, "contribution"],
      ]) {
        book[entry] += t.arriving(amount);
      }
    }),
    give: move(3, [amount], async (t, amount) => {
      await m.stranger.do(t.asset?.call("transfer", [t.vaultAddress, amount]) ?? transfer(t.vaultAddress, amount));
      t.vault += t.arriving(amount);
    }),
    submit: move(9, [party], async (t, index) => {
      t.work.push({ id: await t.tender.submit(t.parties[index]), by: t.parties[index], isPending: true });
    }),
    accept: onWork(3, "acceptFulfillment", judge, reward),
    settle: onWork(4, "settleFulfillment", anyone, reward, "0x"),
    claim: onWork(7, "claimUnjudged", anyone, reward),
    reject: onWork(4, "rejectFulfillment", judge, dismiss),
    release: onWork(7, "releaseExpired", anyone, dismiss),
    wait: move(6, [], () => wait(WINDOW + 1n)),
    changePath: move(5, [fc.constantFrom(Manner.Silent, Manner.Verifies)], (t, manner) => t.authority.reacts(manner)),
    cancel: when((t) => t.work.length > 4, move(4, [], cancel)),
    refund: move(5, [party], refund),
    residual: move(6, [], takeResidual),
  };

  /** Calls that would take a second helping if they ran in the middle of a payment. */
  const intrusion = fc.constantFrom(
    (t) => t.tender.call("claimUnjudged", BigInt(t.work.length)),
    (t) => t.tender.call("withdrawCredit", t.parties[0].address),
    (t) => t.tender.call("reclaimEscrow"),
    (t) => t.tender.call("reclaimResidual"),
  );
  const credits = { withdraw: when((t) => available(t) < t.vault, move(8, [party], withdraw)) };
  const setBlocked = (t, { address }, isBlocked) => m.stranger.do(t.asset.call("setBlocked", [address, isBlocked]));
  const assets = {
    "ether, to receivers that refuse it, burn the gas or call back": {
      moves: {
        ...credits,
        relent: move(6, [party], (t, index) => t.parties[index].reacts(Manner.Silent)),
        react: move(3, [party, fc.constantFrom(Manner.Refuses, Manner.BurnsGas)], (t, index, manner) =>
          t.parties[index].reacts(manner),
        ),
        intrude: move(2, [party, intrusion], (t, index, call) => t.parties[index].reacts(Manner.Silent, call(t))),
      },
      relent: (_, party) => party.reacts(Manner.Silent),
    },
    "a token that blocks addresses": {
      mock: "BlocklistToken",
      moves: {
        ...credits,
        block: move(12, [party, fc.boolean()], (t, index, isBlocked) => setBlocked(t, t.parties[index], isBlocked)),
      },
      relent: (t, party) => setBlocked(t, party, false),
    },
    "a token that returns nothing": { mock: "SilentToken" },
    "a token that takes a fee": { mock: "FeeToken" },
    "a token that calls back": {
      mock: "CallbackToken",
      moves: {
        // A gift does not pass through the task token, so a call from inside it would be an ordinary one.
        give: move(3, [amount], async (t, amount) => {
          await m.stranger.do(t.asset.call("onTransfer", [zeroAddress, "0x"]));
          await moves.give.play(t, amount);
        }),
        intrude: move(4, [intrusion], (t, call) =>
          m.stranger.do(t.asset.call("onTransfer", [call(t).to, call(t).data])),
        ),
      },
    },
  };

  async function check(t) {
    const seen = await Promise.all([
      t.balanceOf(t.vaultAddress),
      t.tender.read("lockedEscrowOf"),
      ...t.parties.flatMap(({ address }) => [t.balanceOf(address), t.tender.read("creditOf", address)]),
    ]);
    const reserved = BigInt(pending(t).length) * REWARD;
    assert.deepEqual(seen, [t.vault, reserved, ...t.parties.flatMap(({ holds, credit }) => [holds, credit])]);
    assert.ok(available(t) >= reserved && available(t) >= t.pool, "The vault is insolvent.");

    const taken = t.work.filter(({ isPending, isPaid }) => isPending || isPaid).length;
    assert.ok(t.terms.maxCompletions === 0n || taken <= t.terms.maxCompletions, "Too many completions are taken.");
  }

  /** Once everyone can receive again, each gets what the books say, and that is all there is. */
  async function windUp(t, relent) {
    for (const one of t.parties) await relent?.(t, one);
    if (!t.isCancelled) await cancel(t);
    for (const work of pending(t)) {
      await wait(WINDOW + 1n);
      const { machineSettled } = await t.tender.read("submissionOf", work.id);
      if (machineSettled) await rule(t, work, "releaseExpired", anyone, dismiss);
      else await rule(t, work, "claimUnjudged", anyone, reward);
    }
    for (const [index, { contribution, credit }] of t.parties.entries()) {
      if (contribution > 0n) await refund(t, index);
      if (credit > 0n) await withdraw(t, index);
    }
    if (t.vault > 0n) await takeResidual(t);
    await check(t);
    assert.equal(t.vault, 0n);
  }

  const terms = fc
    .record({
      lifetime: fc.constantFrom(0n, 8n * WINDOW),
      maxCompletions: fc.constantFrom(0n, 6n),
      maxCompletionsPerEpoch: fc.constantFrom(0n, 1n),
    })
    .map((terms) => ({ ...terms, epochLength: terms.maxCompletionsPerEpoch * WINDOW }));

  for (const [name, { mock, moves: own, relent }] of Object.entries(assets)) {
    it(`stays solvent, pays nothing twice and ends empty, in ${name} (8414-R29, 8414-R34, 8414-R61, 8414-R85)`, () =>
      playSequences(m.chain, {
        seed: 8414,
        runs: 8,
        steps: 140,
        setting: terms,
        start: (drawn) => start(mock, drawn),
        moves: { ...moves, ...own },
        check,
        finish: (t) => windUp(t, relent),
      }));
  }
});
