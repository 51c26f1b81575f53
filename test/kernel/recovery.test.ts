import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { numberToHex, parseGwei, parseTransaction } from "viem";
import { transfer } from "../../core/chain/call.ts";
import { OperationPending } from "../../core/sender/errors.ts";
import { until } from "../support/waiting.ts";
import { nodeError, PAYEE, startRig } from "./rig.ts";

describe("recovery", () => {
  let rig;
  beforeEach(async () => {
    rig = await startRig();
  });

  const NOTHING = { sent: 0, replayed: 0, recovered: 0, resent: 0, replaced: 0 };
  const stored = (key = "rent") => rig.store.operations.find(key);

  it("sends an operation that was only prepared (TX-17)", async () => {
    const first = await rig.boot();
    rig.endpoint.on("eth_estimateGas", () => Promise.reject(nodeError("bad gateway")));
    await assert.rejects(first.pay("rent"), { name: "EndpointError" });
    assert.equal((await stored()).status, "prepared");

    rig.endpoint.off("eth_estimateGas");
    await (await rig.boot()).pay("rent");
    assert.equal(await rig.paid(), 1n);
  });

  it("finishes from the receipt after a crash that followed the broadcast (TX-17, TX-21, FF-19)", async () => {
    assert.equal((await rig.crash("afterBroadcast", "rent")).status, "sent");
    const { pay, sender } = await rig.boot();
    await pay("rent");

    assert.deepEqual(sender.tally, { ...NOTHING, recovered: 1 });
    assert.equal(rig.endpoint.count("eth_sendRawTransaction"), 1);
    assert.deepEqual(await rig.events(), ["recovered", "confirmed"]);
  });

  it("broadcasts the stored bytes under the same nonce after a crash before the broadcast (TX-17, TX-21)", async () => {
    const crashed = await rig.crash("beforeBroadcast", "rent");
    assert.equal(await rig.paid(), 0n);
    const { pay, sender } = await rig.boot();

    assert.equal((await pay("rent")).transactionHash, crashed.hashes[0]);
    assert.deepEqual(sender.tally, { ...NOTHING, resent: 1 });
    assert.deepEqual(await rig.events(), ["resent", "confirmed"]);
  });

  it("notices that the pool dropped a transaction, and sends it again (TX-17, F3)", async () => {
    await rig.holdMining();
    const { pay, sender } = await rig.boot();
    const paying = pay("rent");
    await until(() => sender.tally.sent === 1);
    await rig.node.rpc("hardhat_dropTransaction", (await stored()).hashes[0]);
    await until(() => sender.tally.resent === 1);
    await rig.mine();

    await paying;
    assert.equal(await rig.paid(), 1n);
  });

  it("keeps to its pace with an endpoint that takes a transaction and never shows it pending (TX-30)", async () => {
    await rig.holdMining();
    rig.endpoint.on("eth_getTransactionByHash", () => null);
    const { pay, sender } = await rig.boot({ pace: { pollMs: 400 } });
    const paying = pay("rent");
    await until(() => sender.tally.resent > 0);
    await sleep(200);
    await rig.mine();

    await paying;
    assert.ok(sender.tally.resent <= 2, `It was sent again ${sender.tally.resent} times.`);
  });

  it("pays once when the node takes a transaction and its reply is lost (TX-18, F4)", async () => {
    rig.endpoint.on("eth_sendRawTransaction", (_, pass) => pass().then(() => Promise.reject(nodeError("timeout"))));
    await (await rig.boot()).pay("rent");
    assert.equal(await rig.paid(), 1n);
  });

  it("says pending, not failed, when the endpoint goes down, and later resolves by reading alone (TX-18, FF-20)", async () => {
    const { pay, sender } = await rig.boot();
    rig.endpoint.on("eth_getTransactionReceipt", () => Promise.reject(nodeError("bad gateway")));
    await assert.rejects(pay("rent"), { name: "OperationPending", message: /bad gateway/ });
    assert.equal((await stored()).status, "sent");

    rig.endpoint.off("eth_getTransactionReceipt");
    assert.equal((await sender.resolve(await stored())).status, "confirmed");
    assert.equal(rig.endpoint.count("eth_sendRawTransaction"), 1);
  });

  it("fails an operation whose nonce a stranger's transaction took, once that is final; later writes go on (TX-17, F3)", async () => {
    await rig.crash("beforeBroadcast", "rent");
    await rig.node.wallets[1].do(transfer(rig.account.address, 0n));
    const { pay } = await rig.boot({ pace: { receiptMs: 30 } });

    await assert.rejects(pay("rent"), {
      name: "OperationPending",
      message: /its nonce is used, and that block is not final/,
    });
    await pay("later", 10n);
    await rig.mine(4);
    await assert.rejects(pay("rent"), {
      message: `rent failed: Another transaction of ${rig.account.address} took its nonce, 0.`,
    });
    assert.equal(await rig.paid(), 10n);
  });

  it("does not call a mined write displaced because the endpoint has no receipt for it (TX-17, F4)", async () => {
    await rig.crash("afterBroadcast", "rent");
    await rig.mine(10);
    rig.endpoint.on("eth_getTransactionReceipt", () => null);
    const { pay } = await rig.boot({ pace: { receiptMs: 30 } });
    await assert.rejects(pay("rent", 1n, { retry: true }), { name: "OperationPending" });

    rig.endpoint.off("eth_getTransactionReceipt");
    await pay("rent", 1n, { retry: true });
    assert.equal(await rig.paid(), 1n);
  });

  it("does not fail a job's second step for want of a first that a reorganization has just removed (TX-22, F8)", async () => {
    const registry = await rig.node.deploy("IdentityRegistry");
    const { pay } = await rig.boot();
    const register = () => pay("register", 0n, { job: "j", call: registry.call("register") });
    const give = () =>
      pay("give", 0n, { job: "j", call: registry.call("transferFrom", [rig.account.address, PAYEE, 0n]) });
    const snapshot = await rig.node.rpc("evm_snapshot");
    await register();
    await rig.node.rpc("evm_revert", snapshot);
    await rig.mine();

    await assert.rejects(give(), {
      name: "OperationPending",
      message: /^register .* a reorganization removed its block/,
    });
    await register().then(give);
    assert.equal(await registry.read("ownerOf", [0n]), PAYEE);
  });

  describe("a write that reverts in a public chain's block", () => {
    const NOT_FINAL = {
      name: "OperationPending",
      message: /Until block 5 a reorganization could still let it succeed/,
    };
    let snapshot, pay;
    beforeEach(async () => {
      rig.endpoint.on("hardhat_metadata", () => Promise.reject(nodeError("the method does not exist")));
      rig.endpoint.on("eth_estimateGas", () => numberToHex(50_000));
      snapshot = await rig.node.rpc("evm_snapshot");
      await rig.node.rpc("hardhat_setCode", PAYEE, "0x5f5ffd");
      ({ pay } = await rig.boot());
      await assert.rejects(pay("rent"), NOT_FINAL);
    });

    it("has failed, and can be retried, only once that block is final (TX-15, TX-22)", async () => {
      await rig.node.rpc("hardhat_setCode", PAYEE, "0x");
      await assert.rejects(pay("rent", 1n, { retry: true }), NOT_FINAL);
      await rig.mine(4);
      await assert.rejects(pay("rent"), { name: "OperationFailed" });

      await pay("rent", 1n, { retry: true });
      assert.equal(await rig.paid(), 1n);
    });

    it("succeeds after a reorganization with no retry beside it, also when that is found late (TX-22, F8)", async () => {
      await rig.node.rpc("evm_revert", snapshot);
      await rig.mine();
      await rig.node.rpc("eth_sendRawTransaction", (await stored()).signed.bytes);
      await rig.mine(10);

      await pay("rent", 1n, { retry: true });
      assert.equal(await rig.paid(), 1n);
    });
  });

  describe("a transaction that stays pending", () => {
    const pace = { receiptMs: 20 };
    beforeEach(() => rig.holdMining());
    const broadcasts = () =>
      rig.endpoint.asked.filter(({ method }) => method === "eth_sendRawTransaction").map(({ params }) => params[0]);

    it("is replaced with both fees a third higher, three times in its life, restarts included (TX-19, FF-18, F2)", async () => {
      for (const _ of [1, 2]) {
        await assert.rejects((await rig.boot({ pace })).pay("rent"), {
          name: "OperationPending",
          message: /raised 3 times/,
        });
      }
      const versions = broadcasts().map((bytes) => parseTransaction(bytes));
      assert.equal(versions.length, 4);
      for (const [index, next] of versions.slice(1).entries()) {
        const last = versions[index];
        assert.deepEqual([next.nonce, next.to, next.value], [last.nonce, last.to, last.value]);
        assert.equal(next.maxFeePerGas, (last.maxFeePerGas * 4n) / 3n + 1n);
        assert.equal(next.maxPriorityFeePerGas, (last.maxPriorityFeePerGas * 4n) / 3n + 1n);
      }
      assert.deepEqual(await rig.events(), ["replaced", "replaced", "replaced", "limit", "limit"]);
    });

    it("follows a spike in the quote by no more than double at a time (TX-19)", async () => {
      const { maxPriorityFeePerGas: tip } = parseTransaction((await rig.crash("afterBroadcast", "rent")).signed.bytes);
      rig.endpoint.on("eth_maxPriorityFeePerGas", () => numberToHex(parseGwei("5000")));
      await assert.rejects((await rig.boot({ pace })).pay("rent"), { message: /raised 3 times/ });

      const tips = broadcasts().map((bytes) => parseTransaction(bytes).maxPriorityFeePerGas);
      assert.deepEqual(tips, [tip, 2n * tip, 4n * tip, 8n * tip]);
    });

    it("is completed by whichever of its hashes is mined (TX-19)", async () => {
      await assert.rejects((await rig.boot({ pace })).pay("rent"), OperationPending);
      const { hashes } = await stored();
      await rig.node.rpc("hardhat_dropTransaction", hashes.at(-1));
      await rig.node.rpc("eth_sendRawTransaction", broadcasts()[0]);
      await rig.mine();

      assert.equal((await (await rig.boot()).pay("rent")).transactionHash, hashes[0]);
    });

    it("is not replaced above the fee cap, and waits instead (TX-20, F2)", async () => {
      const { pay } = await rig.boot({ pace, feeCap: parseGwei("3.1") });
      await assert.rejects(pay("rent"), { name: "OperationPending", message: /would pass the cap of 3100000000 wei/ });
      assert.equal(broadcasts().length, 1);

      await rig.mine();
      await pay("rent");
      assert.equal(await rig.paid(), 1n);
    });
  });

  describe("a confirmed operation whose receipt is gone", () => {
    let snapshot, first;
    beforeEach(async () => {
      snapshot = await rig.node.rpc("evm_snapshot");
      first = await (await rig.boot()).pay("rent");
    });
    const reorganize = async (blocks) => {
      await rig.node.rpc("evm_revert", snapshot);
      await rig.mine(blocks);
    };

    it("is waited for, when the endpoint only lags (TX-17)", async () => {
      let refusals = 3;
      rig.endpoint.on("eth_getTransactionReceipt", (_, pass) => (refusals-- > 0 ? null : pass()));
      const { pay, sender } = await rig.boot({ pace: { lagMs: 10_000 } });

      assert.equal((await pay("rent")).blockHash, first.blockHash);
      assert.deepEqual(sender.tally, { ...NOTHING, replayed: 1 });
    });

    it("is reopened by a reorganization, and what was derived from it is derived again (TX-22)", async () => {
      const blockOfRent = (receipt) => rig.store.facts.remember("paid in", () => receipt.blockNumber, "rent");
      assert.equal(await blockOfRent(first), 1n);
      await reorganize(2);

      const again = await (await rig.boot()).pay("rent");
      assert.equal(await blockOfRent(again), 3n);
      assert.equal(await rig.paid(), 1n);
      assert.deepEqual(await rig.events(), ["confirmed", "reorganized", "resent", "confirmed"]);
    });

    it("is reopened when the reorganized chain is shorter (TX-22)", async () => {
      await rig.node.rpc("evm_revert", snapshot);
      await (await rig.boot()).pay("rent");
      assert.equal(await rig.paid(), 1n);
    });

    it("is found by a sweep, which reopens later operations too and takes their cost off the books (TX-22)", async () => {
      await (await rig.boot()).pay("later");
      await reorganize(3);
      await (await rig.boot()).sender.reconcile(0n);

      assert.deepEqual(
        (await rig.store.operations.list()).map(({ status }) => status),
        ["sent", "sent"],
      );
      const { value, reserved } = await rig.store.spending(new Date(0), new Date(Date.now() + 1));
      assert.deepEqual([value, reserved.value], [0n, 2n]);
    });

    it("is reopened by a sweep although a later write sends it again at that moment (TX-22)", async () => {
      await reorganize(3);
      rig.endpoint.on("eth_getBlockByNumber", async (_, pass) => {
        await rig.store.operations.change(await stored(), { attempts: 2 });
        return pass();
      });
      await (await rig.boot()).sender.reconcile(0n);
      assert.equal((await stored()).status, "sent");
    });

    for (const blocks of [2, 10]) {
      it(`is sent again by a later write that waits on its nonce, ${blocks} blocks on (TX-22, F1)`, async () => {
        await reorganize(blocks);
        const { pay } = await rig.boot({ pace: { receiptMs: 300 } });
        await pay("later", 10n);
        assert.equal(await rig.paid(), 11n);

        assert.equal((await pay("rent")).blockNumber, BigInt(blocks + 1));
        assert.equal(await rig.paid(), 11n);
      });
    }

    it("stops the run below the final block, since store and chain disagree (TX-17)", async () => {
      await reorganize(10);
      const message = `The store has rent in block 1, but the chain has no transaction ${first.transactionHash}.`;
      await assert.rejects((await rig.boot()).pay("rent"), { name: "StoreDisagrees", message });
      assert.equal(await rig.paid(), 0n);
    });
  });

  it("pays each of many writes exactly once through random crashes, lost requests and lost replies", async () => {
    const mishap = fc.constantFrom("none", "none", "crash before", "crash after", "request lost", "reply lost");
    const paysOnce = fc.asyncProperty(fc.array(mishap, { minLength: 12, maxLength: 24 }), async (mishaps) => {
      const trial = await startRig();
      const strikes = (name) => mishaps[0] === name && mishaps.shift();
      const crash = new Error("crash");
      const crashOn = (name) => () => {
        if (strikes(name)) throw crash;
      };
      trial.endpoint.on("eth_sendRawTransaction", async (_, pass) => {
        if (strikes("request lost")) throw nodeError("timeout");
        const hash = await pass();
        if (strikes("reply lost")) throw nodeError("timeout");
        strikes("none");
        return hash;
      });

      const amounts = Array.from({ length: 8 }, (_, index) => 10n ** BigInt(index));
      for (let isDone = false; !isDone; await sleep(0)) {
        const { pay } = await trial.boot({
          beforeBroadcast: crashOn("crash before"),
          afterBroadcast: crashOn("crash after"),
        });
        const results = await Promise.allSettled(amounts.map((amount) => pay(`pay ${amount}`, amount)));
        for (const { reason = crash } of results) assert.equal(reason, crash);
        isDone = results.every(({ status }) => status === "fulfilled");
      }
      assert.equal(await trial.node.reader.balance(PAYEE), 11_111_111n);
      assert.equal(Number(await trial.node.rpc("eth_getTransactionCount", trial.account.address, "latest")), 8);
    });
    await fc.assert(paysOnce, { seed: 7, numRuns: 12 });
  });
});
