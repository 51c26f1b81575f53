import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroAddress } from "viem";
import { sum } from "../../core/amounts.ts";
import { Contract } from "../../core/chain/contract.ts";
import { EFFECT_REFUND } from "../../core/standards/disputes/identifiers.ts";
import { inForum } from "../disputes/forum.ts";
import { openService, PERIOD, PRICE, V2 } from "../disputes/service.ts";
import { Manner } from "../tenders/market.ts";
import { move, pick, playSequences, recent } from "./harness.ts";

const side = fc.constantFrom("client", "provider");
const amount = fc.bigInt({ min: 1n, max: 2n * PRICE });

describe("the service escrow under random calls", () => {
  let f;
  let s;
  let puppet;
  inForum((forum) => {
    f = forum;
  });
  beforeEach(async () => {
    s = await openService(f);
    puppet = await f.chain.deployMock("TenderPuppet");
    const code = await f.chain.reader.code(puppet.address);
    for (const { address } of [s.client, s.provider]) await f.chain.rpc("hardhat_setCode", address, code);
  });

  const send = (by, name, ...args) => by.do(f.escrow.call(name, args));
  const wait = async (seconds) => f.chain.mineAt((await f.chain.now()) + seconds);
  const reacts = (who, manner, { to = zeroAddress, data = "0x" } = {}) =>
    f.stranger.do(new Contract(f.chain.reader, puppet.abi, s[who].address).call("onCall", [manner, to, data]));

  async function open(e) {
    e.calls.push({ id: await s.open(), cases: [] });
    e.client += PRICE;
  }

  async function withdraw(e, who, amount) {
    await send(s[who], "withdrawBalance", amount);
    e[who] -= amount;
  }

  function endHold(e, call, to) {
    call.isHeld = false;
    e[to] += PRICE;
  }

  async function release(e, call) {
    await send(f.stranger, "release", call.id);
    if (call.isHeld && (await f.chain.now()) > call.lastActAt + PERIOD) {
      endHold(e, call, call.isDelivered ? "provider" : "client");
    }
  }

  const onCall = (weight, args, play) =>
    move(weight, [recent, ...args], (e, back, ...drawn) => play(e, pick(e.calls, back), ...drawn));

  const moves = {
    open: move(2, [], open),
    withdraw: move(3, [side, amount], withdraw),
    deliver: onCall(5, [], async (_, call) => {
      await send(s.provider, "deliver", call.id, V2);
      assert.ok(!call.isDelivered, "A call was delivered twice.");
      Object.assign(call, { isDelivered: true, lastActAt: await f.chain.now() });
    }),
    settle: onCall(5, [], async (e, call) => {
      await send(s.provider, "settle", call.id);
      assert.ok(!call.isCharged && !call.isForfeited, "A call was charged twice, or after a lost case.");
      Object.assign(call, { isCharged: true, isHeld: true, lastActAt: await f.chain.now() });
      e.client -= PRICE;
    }),
    release: onCall(4, [], release),
    litigate: onCall(
      5,
      [fc.constantFrom("version", "quality"), fc.constantFrom(false, false, true)],
      async (_, call, complaint, wasKept) => {
        call.cases.push({ id: await s.litigate(s.claim(call.id, complaint), wasKept), isWon: !wasKept });
      },
    ),
    enact: onCall(6, [recent], async (e, call, back) => {
      const ruling = pick(call.cases, back);
      await send(f.stranger, "enact", ruling?.id ?? V2, EFFECT_REFUND);
      assert.ok(ruling.isWon, "A lost case was enacted.");
      if (call.isHeld) endHold(e, call, "client");
      call.isForfeited = true;
    }),
    wait: move(2, [fc.constantFrom(PERIOD / 2n, PERIOD)], (_, seconds) => wait(seconds)),
    react: move(1, [side, fc.constantFrom(Manner.Silent, Manner.Refuses)], (_, who, manner) => reacts(who, manner)),
    intrude: move(1, [side], (_, who) => reacts(who, Manner.Silent, f.escrow.call("withdrawBalance", [PRICE]))),
  };

  async function check(e) {
    const held = e.calls.map(({ isHeld }) => (isHeld ? PRICE : 0n));
    assert.deepEqual(await s.balances(), [e.client, e.provider]);
    assert.deepEqual(await Promise.all(e.calls.map(({ id }) => f.escrow.read("heldOf", [id]))), held);
    assert.equal(await f.chain.reader.balance(f.escrow.address), e.client + e.provider + sum(held));
  }

  it("stays solvent, pays each charge once and to whom it is due, and ends empty (8471-R35, 8471-R141)", () =>
    playSequences(f.chain, {
      seed: 8471,
      runs: 10,
      steps: 50,
      async start() {
        const e = { client: 0n, provider: 0n, calls: [] };
        await open(e);
        return e;
      },
      moves,
      check,
      async finish(e) {
        await wait(PERIOD);
        for (const call of e.calls) await release(e, call);
        for (const who of ["client", "provider"]) {
          await reacts(who, Manner.Silent);
          await withdraw(e, who, e[who]);
        }
        assert.equal(await f.chain.reader.balance(f.escrow.address), 0n);
      },
    }));
});
