import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { http, numberToHex } from "viem";
import { openChain } from "../../core/chain/chain.ts";
import { Contract } from "../../core/chain/contract.ts";
import { faultOf } from "../../core/chain/faults.ts";
import { logWindows } from "../../core/chain/logs.ts";
import { Revert, unlessReverted } from "../../core/chain/revert.ts";
import { nodeError, PAYEE, QUICK, startRig, tamperable } from "./rig.ts";

describe("reading", () => {
  let rig;
  beforeEach(async () => {
    rig = await startRig();
    await rig.mine(3);
  });

  const lastParams = () => rig.endpoint.asked.at(-1).params;
  const refuse = (method, message, times = Number.POSITIVE_INFINITY) =>
    rig.endpoint.on(method, (_, pass) => (times-- > 0 ? Promise.reject(nodeError(message)) : pass()));
  const asPublicChain = () => refuse("hardhat_metadata", "the method hardhat_metadata does not exist");

  it("reads `latest` at the pin, which starts at the head and follows receipts (TX-23, FF-1, FF-3)", async () => {
    const { chain, pay } = await rig.boot();
    await rig.mine(2);
    await chain.reader.balance(PAYEE);
    assert.deepEqual(lastParams(), [PAYEE, "0x3"]);

    await pay("rent");
    for (const [method, ...params] of [
      ["eth_call", { to: PAYEE }],
      ["eth_estimateGas", { to: PAYEE }],
      ["eth_getCode", PAYEE],
      ["eth_getStorageAt", PAYEE, "0x0"],
    ]) {
      await chain.request(method, ...params, "latest");
      assert.deepEqual(lastParams(), [...params, "0x6"]);
    }
  });

  it("passes an explicit block and `pending` on unchanged (TX-23)", async () => {
    const { chain } = await rig.boot();
    for (const block of ["0x1", "pending"]) {
      await chain.request("eth_getBalance", PAYEE, block);
      assert.deepEqual(lastParams(), [PAYEE, block]);
    }
  });

  it("asks again while the endpoint lacks the pinned block, and journals that (TX-24, TX-36)", async () => {
    const { chain } = await rig.boot({ pace: { lagMs: 10_000 } });
    refuse("eth_getBalance", "header not found", 3);

    assert.equal(await chain.reader.balance(PAYEE), 0n);
    assert.deepEqual(await rig.events(), ["pinned-read-refused"]);
  });

  it("estimates a write at the block of the one before it, and waits for a node that lacks it (TX-23, F7)", async () => {
    const { pay } = await rig.boot({ pace: { lagMs: 10_000 } });
    const { blockNumber } = await pay("approval");
    refuse("eth_estimateGas", "header not found", 2);
    await pay("payment");

    const blocks = rig.endpoint.asked
      .filter(({ method }) => method === "eth_estimateGas")
      .map(({ params }) => params[1]);
    assert.deepEqual(blocks.slice(1), Array(3).fill(numberToHex(blockNumber)));
  });

  it("shares the polls of all who wait for a confirmation (TX-25, TX-30)", async () => {
    asPublicChain();
    const { chain } = await rig.boot({ pace: { lagMs: 10_000 } });
    const heads = [3, 3, 4, 4];
    rig.endpoint.on("eth_blockNumber", () => numberToHex(heads.shift()));

    await Promise.all(Array.from({ length: 20 }, () => chain.awaitConfirmed(3n)));
    assert.equal(rig.endpoint.count("eth_blockNumber"), 1 + 4);
  });

  it("lets the pin drop to the reported head when the block never comes (TX-24)", async () => {
    const { chain } = await rig.boot();
    chain.pin.saw(5n);

    assert.equal((await chain.reader.block()).number, 3n);
    assert.deepEqual(await rig.events(), ["pinned-read-refused", "pin-dropped"]);
  });

  it("stops rather than read `latest`, or the past of a node that is far behind (TX-24, FF-2)", async () => {
    const { chain } = await rig.boot();
    chain.pin.saw(5000n);

    await assert.rejects(chain.reader.balance(PAYEE), { name: "EndpointError", message: /invalid block tag 5000/ });
    const blocks = rig.endpoint.asked
      .filter(({ method }) => method === "eth_getBalance")
      .map(({ params }) => params[1]);
    assert.deepEqual(new Set(blocks), new Set([numberToHex(5000)]));
  });

  it("goes on after a receipt, on a public chain, once its confirmation was reported twice running (TX-25)", async () => {
    asPublicChain();
    const { pay, chain } = await rig.boot({ pace: { lagMs: 10_000 } });
    const heads = [4, 5, 4, 5, 5];
    rig.endpoint.on("eth_blockNumber", () => numberToHex(heads.shift()));

    assert.equal(chain.isDevelopment, false);
    await pay("rent");
    assert.deepEqual(heads, []);
  });

  it("takes a receipt that is already there without waiting, and polls a public head every 4 s (TX-30)", async () => {
    const { pay } = await rig.boot({ pace: { pollMs: 2 ** 31 - 1 } });
    assert.equal((await pay("rent")).status, "success");

    asPublicChain();
    assert.equal((await openChain({ endpoints: [rig.endpoint] })).pace.pollMs, 4000);
  });

  describe("tells the chain's refusal from the endpoint's failure by data and wording, never by code (TX-26, FF-5)", () => {
    const DATA = "0xea8e4eb5";
    const cases = [
      ["geth", { code: 3, message: "execution reverted", data: DATA }, "revert"],
      ["geth, no data", { code: -32000, message: "execution reverted" }, "revert"],
      ["erigon", { code: 3, message: "execution reverted: header not found" }, "revert"],
      ["reth", { code: 3, message: "execution reverted", data: "0x" }, "revert"],
      ["nethermind", { code: -32015, message: "VM execution error", data: `Reverted ${DATA}` }, "revert"],
      ["nethermind, no data", { code: -32015, message: "VM execution error.", data: "revert" }, "revert"],
      ["besu", { code: -32000, message: "Execution reverted", data: DATA }, "revert"],
      ["hardhat over HTTP", { code: -32603, message: "Error: VM Exception", data: { data: DATA } }, "revert"],
      ["a rate limit under a revert's code", { code: 3, message: "Too many requests" }, "other"],
      ["a timeout", { code: -32603, message: "request timed out" }, "other"],
      ["geth, pruned", { code: -32000, message: "missing trie node 0a1b (path )" }, "missingState"],
      [
        "nethermind, pruned (FF-4)",
        { code: -32002, message: "historical state 0x0a is not available" },
        "missingState",
      ],
      ["nethermind, pruned in a call", { message: "VM execution error", data: "Missing trie node 0a" }, "missingState"],
      ["besu, lagging", { code: -32000, message: "Block not found" }, "missingBlock"],
      ["a lagging log range (FF-6)", { message: "block range extends beyond current head block" }, "missingBlock"],
      ...[
        "query returned more than 10000 results. Try with this block range [0xBDE5F8, 0x102DBCC].",
        "Log response size exceeded.",
        "eth_getLogs is limited to a 10,000 range",
        "eth_getLogs range is too large, max is 10k blocks",
        "exceed maximum block range: 50000",
        "block range is too wide",
        "please limit the query to at most 1000 blocks",
        "Maximum allowed number of requested blocks is 1000",
        "logs matched by query exceeds limit of 10000",
        "backend response too large",
        "ranges over 10000 blocks are not supported on freetier",
      ].map((message) => [message, { message }, "rangeTooWide"]),
    ];
    for (const [node, error, kind] of cases) {
      it(`${node}: ${kind}`, () => {
        assert.equal(faultOf(error).kind, kind);
        assert.equal(faultOf(new Error("Request failed", { cause: error })).kind, kind);
      });
    }
  });

  it("does not retry a revert, or the silence of an address without code (TX-26)", async () => {
    const deployed = await rig.node.deploy("IdentityRegistry");
    const { reader } = (await rig.boot()).chain;

    await assert.rejects(new Contract(reader, deployed.abi, deployed.address).read("ownerOf", [1n]), Revert);
    assert.equal(await unlessReverted(new Contract(reader, deployed.abi, PAYEE).read("ownerOf", [1n])), null);
    assert.equal(rig.endpoint.count("eth_call"), 2);
  });

  it("retries an endpoint's failure six times, then raises it instead of a null or a zero (TX-27)", async () => {
    const { chain } = await rig.boot();
    refuse("eth_call", "Too many requests", 6);
    assert.equal(await chain.reader.call({ to: PAYEE, data: "0x" }), "0x");

    refuse("eth_call", "Too many requests", 7);
    const message = "The endpoint under test failed at eth_call (Too many requests).";
    await assert.rejects(unlessReverted(chain.reader.call({ to: PAYEE, data: "0x" })), {
      name: "EndpointError",
      message,
    });
    assert.equal(rig.endpoint.count("eth_call"), 14);
  });

  it("shows only the host of an endpoint whose URL holds a key", async () => {
    const server = createServer((request, response) =>
      response.writeHead(403).end(`http://${request.headers.host}${request.url} is refused`),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { request } = http(`http://127.0.0.1:${server.address().port}/v3/SECRET?key=SECRET`, { retryCount: 0 })({});

    const error = await openChain({ endpoints: [{ name: "remote", request }] }).catch((thrown) => thrown);
    server.close();
    assert.match(error.message, /^The endpoint remote does not answer \(.*127\.0\.0\.1:\d+ is refused/);
    assert.doesNotMatch(`${error.stack} ${JSON.stringify(error)} ${error.cause}`, /SECRET/);
  });

  describe("when the endpoint has no state for a block", () => {
    it("tries the other endpoints, and names the one that answered (TX-28, FF-7)", async () => {
      refuse("eth_getBalance", "missing trie node");
      const [pruned, archive] = ["pruned", "archive"].map((name) => tamperable(rig.node.endpoint, name));
      pruned.on("eth_getBalance", () => Promise.reject(nodeError("missing trie node")));
      const chain = await openChain({
        endpoints: [rig.endpoint, pruned, archive],
        pace: QUICK,
        note: rig.store.journal.append,
      });

      assert.equal(await chain.reader.at(1n).balance(PAYEE), 0n);
      assert.deepEqual((await rig.store.journal.entries())[0].detail, {
        method: "eth_getBalance",
        block: 1n,
        endpoint: "archive",
      });
    });

    it("tries a recent block later, and advises an archive node for an old one (TX-28)", async () => {
      await rig.mine(200);
      const { reader } = (await rig.boot({ pace: { lagMs: 10_000 } })).chain;
      refuse("eth_getBalance", "missing trie node", 2);
      assert.equal(await reader.at(203n - 128n).balance(PAYEE), 0n);

      refuse("eth_getBalance", "missing trie node", 1);
      await assert.rejects(reader.at(74n).balance(PAYEE), { next: "Block 74 is old: use an archive node to read it." });
    });
  });

  describe("log scans", () => {
    let registry, everything;
    beforeEach(async () => {
      registry = await rig.node.deploy("IdentityRegistry");
      for (const gap of [1, 1993, 1, 700, 2500]) {
        await rig.mine(gap);
        await rig.node.wallets[0].do(registry.call("register"));
      }
      const logs = await rig.node.rpc("eth_getLogs", { address: registry.address, fromBlock: "0x0" });
      everything = logs.map((log) => [BigInt(log.blockNumber), Number(log.logIndex)]);
    });
    const places = (logs) => logs.map((log) => [log.blockNumber, log.logIndex]);
    const widthOf = ([{ fromBlock, toBlock }]) => Number(toBlock) - Number(fromBlock) + 1;

    it("go in windows of 2,000 blocks at most and give what one query would (TX-29, FF-9)", async () => {
      const { reader } = (await rig.boot()).chain;
      assert.deepEqual(places(await reader.logs({ address: registry.address, topics: [] })), everything);

      const widths = rig.endpoint.asked
        .filter(({ method }) => method === "eth_getLogs")
        .map(({ params }) => widthOf(params));
      assert.deepEqual(widths, [2000, 2000, 1205]);
    });

    it("shrink a window that is refused, and can go on from a cursor (TX-29)", async () => {
      rig.endpoint.on("eth_getLogs", (params, pass) =>
        widthOf(params) > 300 ? Promise.reject(nodeError("block range is too wide")) : pass(),
      );
      const { chain } = await rig.boot();
      const from = (fromBlock) =>
        logWindows(chain.request, { address: registry.address, topics: [], fromBlock, toBlock: chain.pin.block });

      const { value: first } = await from(0n).next();
      const rest = await Array.fromAsync(from(first.toBlock + 1n));
      assert.deepEqual(places([first, ...rest].flatMap(({ logs }) => logs)), everything);
    });

    it("fail rather than report part of a range that the endpoint does not have (TX-29, FF-6)", async () => {
      const { chain } = await rig.boot();
      const scan = chain.reader.logs({ address: registry.address, topics: [], toBlock: chain.pin.block + 10n });
      await assert.rejects(scan, { name: "EndpointError", message: /it does not have the block/ });
    });
  });

  it("passes a window by moving a local clock, and by polling any other; both are journaled (TX-31, TX-36)", async () => {
    const local = (await rig.boot()).chain;
    const tomorrow = (await local.now()) + 86_400n;
    await local.waitUntil(tomorrow, "the appeal window");
    assert.equal((await local.reader.block()).timestamp, tomorrow);

    asPublicChain();
    const remote = (await rig.boot()).chain;
    let polls = 0;
    rig.endpoint.on("eth_blockNumber", async (_, pass) => {
      if (++polls === 4) await rig.node.mineAt(tomorrow + 60n);
      return pass();
    });
    await remote.waitUntil(tomorrow + 60n, "the review window");

    assert.deepEqual([polls, rig.endpoint.count("evm_mine")], [4, 1]);
    assert.deepEqual(await rig.events(), ["clock-moved", "waiting"]);
  });
});
