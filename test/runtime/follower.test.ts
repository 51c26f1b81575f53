import assert from "node:assert/strict";
import { numberToHex } from "viem";
import { FEATURES } from "../../features/index.ts";
import { findTender, listTenders } from "../../features/market/queries.ts";
import { openCell } from "../../node/open.ts";
import { nodeError } from "../kernel/rig.ts";
import { editFile } from "../support/cell.ts";
import { forkPoint, inspect, listed, mine, post, REWARD, requestsDuring, startFollowed } from "./support.ts";

const widthOf = ({ fromBlock, toBlock }) => Number(toBlock) - Number(fromBlock) + 1;

describe("the follower", () => {
  let rig;
  let token;
  let snapshot;
  let stores = 0;

  before(async () => {
    rig = await startFollowed();
    ({ token } = rig.world.tenders);
  });
  after(() => rig.close());

  beforeEach(async () => {
    snapshot = await rig.chain.rpc("evm_snapshot");
    await rig.reopen({ config: { store: `follower-${stores++}.sqlite` } });
  });
  afterEach(async () => {
    for (const method of ["eth_getLogs", "eth_call", "eth_getBlockByNumber", "eth_getCode", "eth_blockNumber"])
      rig.endpoint.off(method);
    await rig.chain.rpc("evm_revert", snapshot);
  });

  const ranges = (requests) =>
    requests
      .map(({ params }) => params[0])
      .filter((filter) => filter?.fromBlock && filter.address.includes(token.address));

  /** Three tenders in final history and one in the last blocks. Gives their ids, newest first. */
  async function history() {
    const ids = [await post(rig), await post(rig)];
    await mine(rig, 40);
    ids.push(await post(rig));
    await mine(rig, 12);
    return [...ids, await post(rig)].reverse();
  }

  const firstBlockAsked = async (ids) => {
    const requests = await requestsDuring(rig, async () => assert.deepEqual(await listed(rig), ids));
    return Math.min(...ranges(requests).map(({ fromBlock }) => Number(fromBlock)));
  };

  it("reads history once, and goes on from its stored cursor after a restart", async () => {
    const ids = await history();
    assert.deepEqual(await listed(rig), ids);

    await rig.reopen();
    const requests = await requestsDuring(rig, async () => assert.deepEqual(await listed(rig), ids));
    assert.deepEqual(
      requests.map(({ method }) => method),
      ["eth_getBlockByNumber"],
    );
  });

  it("starts at the block in which the address book says the token was deployed", async () => {
    const ids = await history();
    const deployment = { transactionHash: rig.book.bundleHash, block: 37, deployer: token.address, args: [] };
    editFile(rig.worldPath, { contracts: { "8414/TaskToken": { deployment } } });
    await rig.reopen();
    editFile(rig.worldPath, { contracts: { "8414/TaskToken": { deployment: undefined } } });

    assert.equal(await firstBlockAsked(ids), 37);
  });

  it("finds the block in which the token appeared, when the book gives none", async () => {
    const start = BigInt(await firstBlockAsked(await history()));
    const codeAt = (block) => rig.chain.reader.at(block).code(token.address);
    assert.deepEqual([await codeAt(start - 1n), (await codeAt(start)) !== "0x"], ["0x", true]);
  });

  it("starts with the world instead, when no endpoint has the state to search", async () => {
    const ids = await history();
    rig.endpoint.on("eth_getCode", () => Promise.reject(nodeError("missing trie node")));
    assert.equal(await firstBlockAsked(ids), 0);
  });

  it("loses nothing to a public endpoint's node that is beyond the final depth and gets every range (F6, FF-2)", async () => {
    const ids = await history();
    const reached = (await rig.chain.reader.block()).number - 30n;
    rig.cell.chain.isDevelopment = false;
    rig.endpoint.on("eth_blockNumber", (_, pass) =>
      rig.endpoint.count("eth_blockNumber") % 5 ? pass() : numberToHex(reached),
    );
    rig.endpoint.on("eth_getLogs", async ([{ blockHash }], pass) =>
      (await pass()).filter(({ blockNumber }) => blockHash || BigInt(blockNumber) <= reached),
    );
    assert.deepEqual(await listed(rig), ids);
  });

  it("narrows a range that the provider refuses, and misses nothing (F5)", async () => {
    const ids = await history();
    rig.endpoint.on("eth_getLogs", ([filter], pass) =>
      widthOf(filter) > 3 ? Promise.reject(nodeError("block range is too wide")) : pass(),
    );
    assert.deepEqual(await listed(rig), ids);
  });

  it("takes the range that a refusal suggests (F5)", async () => {
    const ids = await history();
    const refusal = nodeError("query returned more than 10000 results. Try with this block range [0x0, 0x4].");
    rig.endpoint.on("eth_getLogs", ([filter], pass) => (widthOf(filter) > 5 ? Promise.reject(refusal) : pass()));

    const requests = await requestsDuring(rig, async () => assert.deepEqual(await listed(rig), ids));
    assert.deepEqual(ranges(requests).slice(0, 2).map(widthOf), [16, 5]);
  });

  it("reports a range that it cannot read, and does not pass it (F5, FF-6)", async () => {
    const ids = await history();
    const { blockNumber } = (await token.scan("Transfer"))[2];
    rig.endpoint.on("eth_getLogs", ([{ fromBlock, toBlock }], pass) =>
      fromBlock && BigInt(toBlock) >= blockNumber ? Promise.reject(nodeError("internal error")) : pass(),
    );
    const { gate, reason } = await rig.invoke("tender_list", {});
    assert.equal(gate, "unavailable");
    assert.match(reason, /failed at eth_getLogs \(internal error\)/);

    rig.endpoint.off("eth_getLogs");
    assert.deepEqual(await listed(rig), ids);
  });

  for (const lag of [5n, 30n]) {
    it(`loses nothing to a node that is ${lag} blocks behind and answers with what it has (F6)`, async () => {
      const ids = await history();
      const reached = (await rig.chain.reader.block()).number - lag;
      const lagging = async (filter, pass) => {
        if (filter.fromBlock) return (await pass()).filter(({ blockNumber }) => BigInt(blockNumber) <= reached);
        const { number } = await rig.chain.rpc("eth_getBlockByHash", filter.blockHash, false);
        return BigInt(number) <= reached ? pass() : Promise.reject(nodeError("unknown block"));
      };
      // It takes every other query for a range, and the first query for each block.
      const asked = new Set();
      const turns = {};
      rig.endpoint.on("eth_getLogs", ([filter], pass) => {
        if (filter.fromBlock) turns[filter.address] = !turns[filter.address];
        const isItsTurn = filter.fromBlock ? turns[filter.address] : !asked.has(filter.blockHash);
        asked.add(filter.blockHash);
        return isItsTurn ? lagging(filter, pass) : pass();
      });
      rig.cell.chain.pace.lagMs = 10_000;
      assert.deepEqual(await listed(rig), ids);
    });
  }

  it("does not trust a chain's empty blooms", async () => {
    rig.endpoint.on("eth_getBlockByNumber", async (_, pass) => ({
      ...(await pass()),
      logsBloom: `0x${"00".repeat(256)}`,
    }));
    const tokenId = await post(rig);
    assert.deepEqual(await listed(rig), [tokenId]);
  });

  it("undoes what an orphaned block did, also when another tender gets the same id (F8)", async () => {
    const kept = await post(rig);
    const before = await inspect(rig, kept);

    const reorganize = await forkPoint(rig);
    await rig.chain.wallets[2].do(token.call("submitFulfillment", [kept, before.taskHash, ""]));
    await rig.chain.wallets[1].do(token.call("cancelTask", [kept]));
    const [replaced, lost] = [await post(rig), await post(rig)];
    assert.deepEqual(await listed(rig), [lost, replaced]);

    await reorganize(() => post(rig, { reward: 7n * REWARD }));
    assert.deepEqual(await listed(rig, { includeClosed: true }), [replaced, kept]);
    assert.deepEqual(await inspect(rig, kept), before);
    assert.equal((await inspect(rig, replaced)).rewardWei, String(7n * REWARD));
  });

  it("does not keep a URI that was set in an orphaned block (F8)", async () => {
    const tokenId = await post(rig);
    const minted = await token.read("taskURI", [tokenId]);
    const reorganize = await forkPoint(rig);
    await rig.chain.wallets[1].do(token.call("setTaskURI", [tokenId, "ipfs://orphaned"]));
    assert.equal((await inspect(rig, tokenId)).taskURI, "ipfs://orphaned");

    await reorganize();
    assert.equal((await inspect(rig, tokenId)).taskURI, minted);
  });

  it("needs no state older than twenty blocks (FF-7, FF-11)", async () => {
    const ids = await history();
    const oldest = (await rig.chain.reader.block()).number - 20n;
    rig.endpoint.on("eth_call", ([, block], pass) =>
      BigInt(block) < oldest ? Promise.reject(nodeError("missing trie node")) : pass(),
    );
    assert.deepEqual(await listed(rig), ids);
  });

  it("counts an event that is mined again once (F8)", async () => {
    const tokenId = await post(rig, { completions: 3n });
    const submit = () => rig.chain.wallets[2].do(token.call("submitFulfillment", [tokenId, rig.book.bundleHash, ""]));
    const reorganize = await forkPoint(rig);
    await submit();
    assert.equal((await inspect(rig, tokenId)).pending, "1");

    await reorganize(() => mine(rig).then(submit));
    const { pending, submissions } = await inspect(rig, tokenId);
    assert.deepEqual([pending, submissions.length], ["1", 1]);
  });

  it("opens a tender again when the block whose time closed it is orphaned (F8)", async () => {
    const tokenId = await post(rig);
    const reorganize = await forkPoint(rig);
    await rig.chain.mineAt((await rig.chain.now()) + 7200n);
    assert.deepEqual(await listed(rig), []);

    await reorganize();
    assert.deepEqual(await listed(rig), [tokenId]);
  });

  it("starts over after a reorganization that is deeper than all it remembers (F8)", async () => {
    const kept = await post(rig);
    const reorganize = await forkPoint(rig);
    await post(rig);
    for (let block = 0; block < 12; block++) await mine(rig).then(() => listed(rig));

    await reorganize();
    assert.deepEqual(await listed(rig), [kept]);
  });

  it("does not take a chain that was started afresh for a reorganization", async () => {
    const reorganize = await forkPoint(rig);
    await post(rig);
    for (let block = 0; block < 12; block++) await mine(rig).then(() => listed(rig));
    await reorganize();
    rig.endpoint.on("eth_getBlockByNumber", async ([number], pass) => ({
      ...(await pass()),
      ...(number === "0x0" && { hash: rig.book.bundleHash }),
    }));
    const { gate, reason } = await rig.invoke("tender_list", {});
    assert.equal(gate, "unavailable");
    assert.match(reason, /\(it has another chain than when this process began\)/);
  });

  it("follows a local chain that was set back and has stayed shorter", async () => {
    const kept = await post(rig);
    const earlier = await rig.chain.rpc("evm_snapshot");
    await post(rig);
    assert.equal((await listed(rig)).length, 2);

    await rig.chain.rpc("evm_revert", earlier);
    assert.deepEqual(await listed(rig), [kept]);
  });

  it("does not mix the blocks of two forks", async () => {
    await listed(rig);
    const tokenId = await post(rig);
    const second = numberToHex((await rig.chain.reader.block()).number - 1n);
    rig.endpoint.on("eth_getBlockByNumber", async ([tag], pass) => {
      if (tag !== second) return pass();
      rig.endpoint.off("eth_getBlockByNumber");
      return { ...(await pass()), hash: rig.book.bundleHash, logsBloom: `0x${"00".repeat(255)}01` };
    });
    rig.cell.chain.pace.lagMs = 10_000;

    await listed(rig);
    const cursors = await rig.cell.store.db.selectFrom("cursors").select("trail").execute();
    assert.ok(cursors.every(({ trail }) => !trail.includes(rig.book.bundleHash)));
    assert.deepEqual(await listed(rig), [tokenId]);
  });

  it("applies each event once when another opener of the store gets there first", async () => {
    const tokenId = await post(rig, { completions: 3n });
    await listed(rig);
    await rig.chain.wallets[2].do(token.call("submitFulfillment", [tokenId, rig.book.bundleHash, ""]));

    const other = await openCell({ configPath: rig.configPath, features: FEATURES, endpoints: rig.endpoints });
    rig.endpoint.on("eth_call", async (_, pass) => other.follower.catchUp().then(() => pass()));
    await rig.cell.follower.catchUp();
    await other.close();

    assert.equal((await findTender(rig.cell.store, tokenId)).pending, 1n);
  });

  it("goes on past a tender whose mint the endpoint has pruned", async () => {
    const pruned = await post(rig);
    const { number } = await rig.chain.reader.block();
    await rig.chain.wallets[1].do(token.call("cancelTask", [pruned]));
    const tokenId = await post(rig);
    rig.endpoint.on("eth_getLogs", async (_, pass) => (await pass()).filter((log) => BigInt(log.blockNumber) > number));

    assert.deepEqual(await listed(rig, { includeClosed: true }), [tokenId]);
  });

  it("tells how far a long catch-up has come, and keeps what it read when the cell is closed", async () => {
    const ids = await history();
    const lines = [];
    let closing;
    const onProgress = (line) => {
      lines.push(line);
      closing = rig.cell.close();
    };
    await rig.reopen({ onProgress });
    const { now } = Date;
    rig.endpoint.on("eth_call", (_, pass) => {
      Date.now = () => now() + 3000;
      return pass();
    });
    try {
      await assert.rejects(rig.cell.follower.catchUp(), {
        message: "The cell was closed while its index was catching up.",
      });
      await closing;
    } finally {
      Date.now = now;
      rig.endpoint.off("eth_call");
    }
    assert.match(lines.join("\n"), /^Reading the chain's history: block \d+ of \d+\.$/);

    await rig.reopen();
    const kept = await listTenders(rig.cell.store, { fromBlock: 0n, includeClosed: true, limit: 10 });
    assert.ok(kept.length > 0 && kept.length < ids.length);
    assert.deepEqual(await listed(rig), ids);
  });
});
