import assert from "node:assert/strict";
import { numberToHex } from "viem";
import { transfer } from "../../core/chain/call.ts";
import { openChain } from "../../core/chain/chain.ts";
import { createSender } from "../../core/sender/sender.ts";
import { startChain } from "../support/chain.ts";
import { until } from "../support/waiting.ts";
import { nodeError, PAYEE, QUICK, startRig, tamperable } from "./rig.ts";

describe("several endpoints", () => {
  let rig, first, second;
  beforeEach(async () => {
    rig = await startRig();
    [first, second] = ["first", "second"].map((name) => tamperable(rig.node.endpoint, name));
  });

  const open = (endpoints = [first, second]) => openChain({ endpoints, pace: QUICK, note: rig.store.journal.append });
  const fail = (endpoint, method, words = "bad gateway") => endpoint.on(method, () => Promise.reject(nodeError(words)));
  const turns = async () =>
    (await rig.store.journal.entries()).filter(({ event }) => event === "failed-over").map(({ detail }) => detail);

  it("asks nothing of a spare while the first answers", async () => {
    await (await open()).reader.balance(PAYEE);
    assert.deepEqual(second.asked, []);
  });

  it("starts on the second when the first is down, and names both when neither answers", async () => {
    fail(first, "eth_chainId");
    assert.equal(await (await open()).reader.balance(PAYEE), 0n);

    fail(second, "eth_chainId", "timeout");
    const message = "The endpoint first does not answer (bad gateway). The endpoint second does not answer (timeout).";
    await assert.rejects(open(), { message });
  });

  it("sends through the second when the first times out, and stays there", async () => {
    const sender = createSender({ chain: await open(), store: rig.store });
    first.on("eth_sendRawTransaction", () => Promise.reject(nodeError("timeout")));
    for (const key of ["a", "b"]) await sender.send({ keys: [key], account: rig.account, call: transfer(PAYEE, 1n) });

    assert.deepEqual([await rig.paid(), first.count("eth_sendRawTransaction")], [2n, 1]);
    assert.deepEqual(await turns(), [{ from: "first", to: "second", reason: "timeout" }]);
  });

  it("leaves an endpoint that has stalled without an error", async () => {
    first.on("eth_blockNumber", () => "0x0");
    const chain = await open();
    await rig.mine(3);
    await until(async () => (await chain.pin.poll()) === 3n);
    assert.deepEqual(await turns(), [{ from: "first", to: "second", reason: "it has fallen behind, at block 0" }]);
  });

  it("never uses a spare that serves another chain, even one with the same id", async () => {
    const stranger = tamperable((await startChain()).endpoint, "stranger");
    const chain = await open([first, stranger]);
    fail(first, "eth_getBalance");

    await assert.rejects(chain.reader.balance(PAYEE), { message: /^The endpoint first failed at eth_getBalance/ });
    assert.equal(stranger.count("eth_getBalance"), 0);
  });

  it("takes no range of logs from a spare that lacks its end (F6)", async () => {
    const registry = await rig.node.deploy("IdentityRegistry");
    await rig.node.wallets[0].do(registry.call("register"));
    const chain = await open();
    fail(first, "eth_getLogs");
    second.on("eth_getLogs", () => []);
    second.on("eth_getBlockByNumber", ([block], pass) => (block === numberToHex(chain.pin.block) ? null : pass()));

    await assert.rejects(chain.reader.logs({ address: registry.address, topics: [] }), {
      message: "The endpoint first failed at eth_getLogs (bad gateway).",
    });
  });

  for (const [what, answer] of [
    ["a reply with no result", () => undefined],
    ["an overload", () => Promise.reject(nodeError("no backend is currently healthy to serve traffic"))],
  ]) {
    it(`takes ${what} for a passing failure (TX-27)`, async () => {
      const chain = await open([first]);
      first.on("eth_getBalance", (_, pass) => (first.count("eth_getBalance") === 1 ? answer() : pass()));
      assert.equal(await chain.reader.balance(PAYEE), 0n);
    });
  }
});
