import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import hre from "hardhat";
import { encodeErrorResult, keccak256, numberToHex, parseAbi, parseGwei, parseTransaction, toHex } from "viem";
import { deployment, transfer } from "../../core/chain/call.ts";
import { decodeRevert } from "../../core/chain/revert.ts";
import { scratchDir } from "../support/files.ts";
import { until } from "../support/waiting.ts";
import { nodeError, PAYEE, startRig } from "./rig.ts";

describe("sending once", () => {
  let rig;
  beforeEach(async () => {
    rig = await startRig();
  });

  const signedOf = async (key) => parseTransaction((await rig.store.operations.find(key)).signed.bytes);

  it("keeps an operation's key, kind, signer, nonce, bytes, hashes, block, caller, value and fees (TX-2)", async () => {
    const { pay } = await rig.boot();
    const receipt = await pay("rent", 7n, { capability: "pay", caller: "alice", job: "j" });

    const { signed, updatedAt, revision, requestHash, ...operation } = await rig.store.operations.find("rent");
    assert.equal(keccak256(signed.bytes), receipt.transactionHash);
    assert.match(requestHash, /^0x[0-9a-f]{64}$/);
    assert.deepEqual(operation, {
      cell: "test",
      seq: 1,
      keys: ["rent"],
      kind: "transfer",
      signer: rig.account.address,
      capability: "pay",
      caller: "alice",
      job: "j",
      status: "confirmed",
      nonce: 0,
      hashes: [receipt.transactionHash],
      attempts: 1,
      replacements: 0,
      mined: { hash: receipt.transactionHash, block: 1n, blockHash: receipt.blockHash, gasUsed: 21_000n },
      value: 7n,
      feeReserve: 0n,
      feesPaid: 21_000n * receipt.effectiveGasPrice,
    });
  });

  it("reserves a write's value and fee in the step that claims its key, before any chain access (TX-7)", async () => {
    const { pay } = await rig.boot();
    let reserved;
    rig.endpoint.on("eth_getTransactionCount", async (_, pass) => {
      reserved ??= (await rig.store.spending(new Date(0), new Date())).reserved;
      return pass();
    });
    await pay("rent", 7n, { feeReserve: 100n });
    assert.deepEqual(reserved, { value: 7n, fees: 100n });
  });

  it("answers the same key and request from the store, also when both are asked at once (TX-8)", async () => {
    const { pay, sender } = await rig.boot();
    const receipts = [...(await Promise.all([pay("rent"), pay("rent")])), await pay("rent")];

    assert.equal(new Set(receipts.map((receipt) => receipt.transactionHash)).size, 1);
    assert.equal(await rig.paid(), 1n);
    assert.equal(sender.tally.sent, 1);
  });

  it("refuses another request under a used key, naming both hashes and asking the chain nothing (TX-8)", async () => {
    const { pay } = await rig.boot();
    await pay("rent", 1n);
    const { requestHash } = await rig.store.operations.find("rent");
    const asked = rig.endpoint.asked.length;

    const message = new RegExp(
      `^rent already stands for the request ${requestHash}, and this request is 0x[0-9a-f]{64}\\.$`,
    );
    await assert.rejects(pay("rent", 2n), { name: "Conflict", message });
    assert.equal(rig.endpoint.asked.length, asked);
  });

  it("gives a key that was claimed without a hash the first one it meets (TX-8)", async () => {
    const { pay } = await rig.boot();
    const claim = { keys: ["rent"], kind: "transfer", signer: rig.account.address, value: 0n, feeReserve: 0n };
    await rig.store.operations.claim(claim);

    await pay("rent", 1n);
    await assert.rejects(pay("rent", 2n), { name: "Conflict" });
  });

  it("lets a batch answer to the key of each call in it (GEN-5)", async () => {
    const { sender, pay } = await rig.boot();
    await sender.send({ keys: ["submit", "settle"], account: rig.account, call: transfer(PAYEE, 1n) });

    assert.deepEqual((await rig.store.operations.find("settle")).keys, ["submit", "settle"]);
    await assert.rejects(pay("settle", 2n), { name: "Conflict" });
  });

  it("gives nonces in the order asked, and has writes in flight together so that they share a block (TX-9)", async () => {
    await rig.holdMining();
    const { pay, sender } = await rig.boot();
    const keys = ["a", "b", "c", "d", "e"];
    const receipts = Promise.all([
      ...keys.map((key) => pay(key)),
      pay("other", 1n, { account: rig.node.wallets[2].account }),
    ]);
    await until(() => sender.tally.sent === 6);
    await rig.mine();

    assert.deepEqual(new Set((await receipts).map((receipt) => receipt.blockNumber)), new Set([1n]));
    for (const [nonce, key] of keys.entries()) assert.equal((await rig.store.operations.find(key)).nonce, nonce);
  });

  it("shares one key and one store between processes without a clash of nonces or a double send (TX-9, TX-5)", async () => {
    const server = await hre.network.createServer(undefined, "127.0.0.1", 0);
    const { port } = await server.listen();
    const path = join(scratchDir(), "shared.sqlite");
    try {
      const payer = (name) =>
        spawn(process.execPath, [join(import.meta.dirname, "payer.ts"), port, path, name], { stdio: "inherit" });
      const exits = await Promise.all(["x", "y", "z"].map((name) => once(payer(name), "exit")));
      assert.deepEqual(
        exits.map(([code]) => code),
        [0, 0, 0],
      );

      const { provider } = await hre.network.create({
        network: "localhost",
        override: { url: `http://127.0.0.1:${port}` },
      });
      const ask = async (method, address) => Number(await provider.request({ method, params: [address, "latest"] }));
      assert.equal(await ask("eth_getBalance", PAYEE), 3 * 10 + 10);
      assert.equal(await ask("eth_getTransactionCount", rig.account.address), 3 * 10 + 10);
    } finally {
      await server.close();
    }
  });

  it("reads the nonce, builds with it, estimates, stores and only then broadcasts (TX-10, TX-11)", async () => {
    const { sender, pay } = await rig.boot();
    await pay("first");
    const order = [];
    for (const method of ["eth_getTransactionCount", "eth_estimateGas", "eth_getTransactionReceipt"]) {
      rig.endpoint.on(method, (_, pass) => order.push(method) && pass());
    }
    rig.endpoint.on("eth_sendRawTransaction", async ([bytes], pass) => {
      const { status, hashes, nonce } = await rig.store.operations.find("built");
      order.push([status, nonce, hashes[0] === keccak256(bytes)]);
      return pass();
    });

    await sender.send({
      keys: ["built"],
      account: rig.account,
      build: (nonce) => order.push(nonce) && transfer(PAYEE, 1n),
    });
    assert.deepEqual(order.slice(0, 5), [
      "eth_getTransactionCount",
      1,
      "eth_estimateGas",
      ["sent", 1, true],
      "eth_getTransactionReceipt",
    ]);
  });

  it("sets the gas limit to the live estimate, a quarter more, and 20,000 (TX-13)", async () => {
    rig.endpoint.on("eth_estimateGas", () => numberToHex(100_000));
    await (await rig.boot()).pay("rent");
    assert.equal((await signedOf("rent")).gas, 145_000n);
  });

  it("has gas for a store that was a no-op when it was estimated (TX-13, FF-16)", async () => {
    const storeTheTime = "0x425f55";
    await rig.node.rpc("hardhat_setCode", PAYEE, storeTheTime);
    const { pay } = await rig.boot();
    await pay("first");
    let estimate;
    rig.endpoint.on("eth_estimateGas", async (_, pass) => (estimate = await pass()));

    assert.ok((await pay("second")).gasUsed > BigInt(estimate));
  });

  it("keeps the margin under the gas cap of one transaction (TX-13)", async () => {
    rig.endpoint.on("eth_estimateGas", () => numberToHex(15_000_000));
    await (await rig.boot()).pay("rent");
    assert.equal((await signedOf("rent")).gas, 16_777_216n);
  });

  it("uses a gas limit that the caller fixed (TX-14, FF-17)", async () => {
    await (await rig.boot()).pay("rent", 1n, { call: { ...transfer(PAYEE, 1n), gas: 654_321n } });
    assert.equal((await signedOf("rent")).gas, 654_321n);
  });

  it("offers no less than the fee floor on a chain that quotes almost nothing (FF-14)", async () => {
    await (await rig.boot({ feeFloor: parseGwei("50") })).pay("rent");
    assert.equal((await signedOf("rent")).maxFeePerGas, parseGwei("50"));
  });

  it("clamps the first send to the lower of the global and the request's fee cap (TX-20)", async () => {
    await (await rig.boot({ feeCap: parseGwei("2") })).pay("rent", 1n, { feeCap: parseGwei("1.5") });
    assert.equal((await signedOf("rent")).maxFeePerGas, parseGwei("1.5"));
    assert.ok((await rig.events()).includes("fee-clamped"));
  });

  it("deploys a contract of the bundle", async () => {
    const { sender } = await rig.boot();
    const receipt = await sender.send({ keys: ["deploy"], account: rig.account, call: deployment("HashlockVerifier") });
    assert.notEqual(await rig.node.reader.code(receipt.contractAddress), "0x");
  });

  describe("a write that the contract refuses", () => {
    const NO_TOKEN = 'The call reverted with ERC721NonexistentToken("1").';
    let token, move;
    beforeEach(async () => {
      token = await rig.node.deploy("IdentityRegistry");
      move = token.call("transferFrom", [rig.account.address, PAYEE, 1n]);
    });
    const registerTwo = async () => {
      for (const _ of [0, 1]) await rig.node.wallets[1].do(token.call("register"));
    };

    it("fails at the estimate, with the decoded reason and no broadcast (TX-12, TX-36)", async () => {
      const { pay } = await rig.boot();
      await assert.rejects(pay("move", 0n, { call: move }), {
        name: "OperationFailed",
        message: `move failed: ${NO_TOKEN}`,
      });

      assert.equal(rig.endpoint.count("eth_sendRawTransaction"), 0);
      assert.deepEqual(await rig.events(), ["estimate-failed"]);
      await pay("next");
      assert.equal((await rig.store.operations.find("next")).nonce, 0);
    });

    it("keeps answering with its failure until a retry is asked for (TX-15)", async () => {
      await assert.rejects((await rig.boot()).pay("move", 0n, { call: move }), { name: "OperationFailed" });
      await registerTwo();
      const { pay } = await rig.boot();

      await assert.rejects(pay("move", 0n, { call: move }), { message: `move failed: ${NO_TOKEN}` });
      await pay("move", 0n, { call: move, retry: true });
      assert.equal(await token.read("ownerOf", [1n]), PAYEE);
    });

    it("is retried under a new nonce after it was mined, with the old failure and fee on record (TX-15, TX-35)", async () => {
      rig.endpoint.on("eth_estimateGas", () => numberToHex(200_000));
      await assert.rejects((await rig.boot()).pay("move", 0n, { call: move }), { message: `move failed: ${NO_TOKEN}` });
      await registerTwo();
      await (await rig.boot()).pay("move", 0n, { call: move, retry: true });

      const [failed, retried] = await rig.store.operations.list();
      assert.deepEqual([failed.status, failed.nonce, retried.status, retried.nonce], ["failed", 0, "confirmed", 3]);
      assert.equal(retried.hashes.length, 1);
      assert.ok(failed.feesPaid > 0n);
      const { fees } = await rig.store.spending(new Date(0), new Date(Date.now() + 1));
      assert.equal(fees, failed.feesPaid + retried.feesPaid);
    });
  });

  it("decodes the world's errors, strings and panics, inside any depth of CallFailed (TX-16)", () => {
    const abi = parseAbi([
      "error Error(string)",
      "error Panic(uint256)",
      "error CallFailed(bytes)",
      "error NotAuthorized()",
    ]);
    const error = (errorName, ...args) => encodeErrorResult({ abi, errorName, args });

    assert.deepEqual(decodeRevert(error("Error", "no")), { error: "Error", args: ["no"], depth: 0 });
    assert.deepEqual(decodeRevert(error("Panic", 17n)), { error: "Panic", args: [17n], depth: 0 });
    const wrapped = error("CallFailed", error("CallFailed", error("NotAuthorized")));
    assert.deepEqual(decodeRevert(wrapped), { error: "NotAuthorized", args: [], depth: 2 });
    assert.deepEqual(decodeRevert(toHex("junk")), { error: "Unknown", args: [toHex("junk")], depth: 0 });
  });

  it("keeps its place when the signer cannot pay, and goes through once it can", async () => {
    const { pay } = await rig.boot();
    await rig.node.rpc("hardhat_setBalance", rig.account.address, "0x10");
    await assert.rejects(pay("rent"), {
      name: "OperationPending",
      message: /cannot pay for it/,
      next: /^Fund that address/,
    });

    await rig.node.rpc("hardhat_setBalance", rig.account.address, numberToHex(10n ** 18n));
    await pay("later");
    await pay("rent");
    assert.deepEqual(
      (await rig.store.operations.list()).map(({ nonce }) => nonce),
      [0, 1],
    );
    assert.equal(await rig.paid(), 2n);
  });

  it("spends the nonce of a write that no block can take, so that later writes go on", async () => {
    const { pay } = await rig.boot();
    rig.endpoint.on("eth_sendRawTransaction", ([bytes], pass) =>
      parseTransaction(bytes).value === 9n ? Promise.reject(nodeError("oversized data")) : pass(),
    );
    const [refused, later] = await Promise.allSettled([pay("huge", 9n), pay("later", 1n)]);

    assert.equal(refused.reason.message, "huge failed: The node refused it (oversized data).");
    assert.equal(later.status, "fulfilled");
    assert.equal(await rig.paid(), 1n);
  });
});
