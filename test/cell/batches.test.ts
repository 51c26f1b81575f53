import assert from "node:assert/strict";
import { maxUint256, slice, zeroAddress } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { batchOf, throughAccount } from "../../core/cell/batch.ts";
import { deployment, resultOf, transfer } from "../../core/chain/call.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { CAPITAL, startNursery } from "./nursery.ts";

describe("a cell account's calls", () => {
  let n;
  let cell;
  before(async () => {
    n = await startNursery();
    cell = await n.bear();
  });
  rewindAfterEach(() => n.chain);

  const ticketOf = (call) => resultOf(call, "uint", assert.fail);

  it("reports who made each call, to where and with what (ACC-5)", async () => {
    const buy = n.shop.call("buy", [], { value: 3n });
    assert.deepEqual(cell.account.events("Executed", await cell.byOperator({ buy })), [
      { caller: n.operator.address, target: n.shop.address, value: 3n, selector: buy.data, asDerisk: false },
    ]);
  });

  it("wraps a target's refusal, and undoes the whole batch (ACC-5)", async () => {
    const calls = { buy: n.shop.call("buy", [], { value: 3n }), refuse: n.shop.call("refuse") };
    assert.equal((await assertReverts(cell.byOperator(calls), "ShopClosed", [7n])).depth, 1);
    await assertReverts(cellActor(n.operator, cell.address).simulate(calls), "ShopClosed");
    assert.equal(await n.chain.reader.balance(cell.address), CAPITAL);
  });

  it("holds each call of a batch to the scope (ACC-2)", async () => {
    const calls = { buy: n.shop.call("buy"), pay: transfer(n.stranger.address, 1n) };
    await assertReverts(cell.byOperator(calls), "OperatorNotAllowed", [n.stranger.address, "0x00000000"]);
  });

  it("reads data shorter than a selector as a plain transfer (ACC-2)", async () => {
    const stub = { ...n.shop.call("buy"), data: slice(n.shop.call("buy").data, 0, 3) };
    await assertReverts(cell.byOperator({ stub }), "OperatorNotAllowed", [n.shop.address, "0x00000000"]);
  });

  it("refuses a function call to an address without code, which would keep the value", async () => {
    const mistyped = { ...n.shop.call("buy", [], { value: 1n }), to: n.stranger.address };
    await assertReverts(cell.byOwner({ mistyped }), "CellTargetHasNoCode", [n.stranger.address]);
  });

  it("hands a call the words that earlier calls returned (ACC-2)", async () => {
    const [first, second] = [n.shop.call("buy"), n.shop.call("buy")];
    const landed = await cell.byOperator({
      first,
      second,
      note: n.shop.call("note", [ticketOf(second), ticketOf(first)]),
    });
    assert.deepEqual(n.shop.event("Noted", landed), { first: 102n, second: 101n });
  });

  it("refuses a link into the selector, past the data, or from a call that has returned no word (ACC-2)", async () => {
    const [buy, silent, note] = batchOf({
      buy: n.shop.call("buy"),
      silent: n.shop.call("commit"),
      note: n.shop.call("note", [0n, 0n]),
    });
    const linked = (fromCall, offset) =>
      n.operator.do(
        cell.account.call("executeBatch", [[buy, silent, { ...note, links: [{ fromCall, offset }] }, buy]]),
      );

    for (const [fromCall, offset] of [
      [0n, 0n],
      [0n, 3n],
      [0n, 37n],
      [0n, maxUint256],
      [1n, 4n],
      [2n, 4n],
      [3n, 4n],
      [9n, 4n],
    ]) {
      await assertReverts(linked(fromCall, offset), "CellInvalidLink", [2n, fromCall, offset]);
    }
    assert.deepEqual(n.shop.event("Noted", await linked(0n, 36n)), { first: 0n, second: 101n });
  });

  it("cannot be entered again by an operator that is a contract", async () => {
    await cell.admin("setOperator", n.shop.address);
    const relayed = ({ to, data }) => n.shop.call("relay", [to, data]);
    const buy = n.shop.call("buy");

    for (const inner of [{ buy }, { buy, again: n.shop.call("buy") }]) {
      const outer = throughAccount(cell.address, { reenter: relayed(throughAccount(cell.address, inner)) });
      await assertReverts(n.stranger.do(relayed(outer)), "ReentrancyGuardReentrantCall");
      await n.stranger.do(relayed(throughAccount(cell.address, inner)));
    }
  });

  describe("as the client encodes them", () => {
    const encode = (calls) => () => throughAccount(zeroAddress, calls);

    it("make one transaction that answers to each call's key and says what it moves", async () => {
      const sent = [];
      const signer = {
        ...n.operator,
        send(keys, call) {
          sent.push({ keys, value: call.value, moves: call.moves });
          return n.operator.send(keys, call);
        },
      };
      const buy = (value) => n.shop.call("buy", [], { value });
      await cellActor(signer, cell.address).send("shopping", { one: buy(1n), two: buy(2n) });
      assert.deepEqual(sent, [{ keys: ["shopping.one", "shopping.two"], value: 0n, moves: 3n }]);
    });

    it("leave a call at least the gas that it fixes", async () => {
      const gas = 5_000_000n;
      const { receipts } = await cell.byOperator({ commit: n.shop.call("commit", [], { gas }) });
      let frame = await n.chain.rpc("debug_traceTransaction", receipts[0].transactionHash, { tracer: "callTracer" });
      while (frame.calls?.length) frame = frame.calls.at(-1);
      assert.ok(BigInt(frame.gas) >= gas && BigInt(frame.gas) < (gas * 11n) / 10n, `the shop got ${BigInt(frame.gas)}`);
    });

    it("are refused when no batch can hold them", () => {
      const buy = n.shop.call("buy");
      assert.throws(encode({}), /no call for the cell to make/);
      assert.throws(
        encode({ panel: deployment("ASFSpecificationRegistry") }),
        /cannot deploy a contract, as "panel" asks/,
      );
      assert.throws(
        encode({ note: n.shop.call("note", [ticketOf(buy), 0n]), buy }),
        /"note" needs the result of a call that is not before it/,
      );
      assert.throws(encode({ buy, fixed: { ...buy, gas: 1n } }), /both calls with a fixed gas limit and calls without/);
    });
  });
});
