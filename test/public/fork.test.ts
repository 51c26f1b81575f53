import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import hre from "hardhat";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { openChain } from "../../core/chain/chain.ts";
import { FEATURES } from "../../features/index.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { openCell } from "../../node/open.ts";
import { CALLERS, startCell } from "../support/cell.ts";
import { scratchFoga } from "../support/foga.ts";
import { assertRefused, freePort } from "../support/project.ts";

describe("a fork of a chain on which a cell lives", () => {
  let real, url;
  before(async () => {
    real = await startCell();
    url = await real.serveRpc();
  });
  after(() => real.close());

  async function forkOf(override = {}) {
    const blockNumber = Number(await real.chain.rpc("eth_blockNumber"));
    const { provider } = await hre.network.create({
      network: "fork",
      override: { forking: { url, blockNumber }, ...override },
    });
    return { name: "fork", request: (request) => provider.request(request) };
  }

  async function onFork(fork, work) {
    const cell = await openCell({
      configPath: real.configPath,
      keys: real.keys,
      features: FEATURES,
      endpoints: [fork],
    });
    const catalog = createCatalog(cell, FEATURES);
    const act = async (name, input = {}) => {
      const answer = await catalog.invoke(name, input, CALLERS.admin);
      assert.ok(answer.ok, answer.reason);
    };
    return work(cell, act).finally(cell.close);
  }

  const realState = async () => ({
    block: await real.chain.rpc("eth_blockNumber"),
    file: readFileSync(real.configPath, "utf8"),
    operations: await real.cell.store.operations.list(),
  });

  it("rehearses the cell on copies, across commands, and leaves its chain, store and file alone (TX-3)", async () => {
    const before = await realState();
    const fork = await forkOf();
    const operator = privateKeyToAddress(generatePrivateKey());

    await onFork(fork, async (cell, act) => {
      assert.deepEqual(await cell.store.operations.list(), before.operations);
      assert.deepEqual([cell.book.worldId, cell.world.chainId], [`fork-of-${real.book.worldId}`, 31_338]);
      await act("aid_heartbeat");
    });
    await onFork(fork, async (cell, act) => {
      assert.equal((await cell.store.operations.list()).length, before.operations.length + 1);
      await act("operator_rotate", { operator });
      assert.equal(JSON.parse(readFileSync(cell.configPath, "utf8")).identity.operator, operator);
    });
    assert.deepEqual(await realState(), before);
  });

  it("signs nothing that the real chain would take", async () => {
    const { signed } = await onFork(await forkOf(), async (cell, act) => {
      await act("aid_heartbeat");
      return (await cell.store.operations.list()).at(-1);
    });
    await assert.rejects(real.chain.rpc("eth_sendRawTransaction", signed.bytes), /chain ?id/i);
  });

  it("is refused if it has its source's chain id", async () => {
    await assert.rejects(openChain({ endpoints: [await forkOf({ chainId: 31_337 })] }), {
      message: "This fork has the id of its source, 31337, so what is signed on it could be replayed there.",
    });
  });

  it("is refused if the cell has acted since it was taken", async () => {
    const stale = await forkOf();
    assert.ok((await real.invoke("aid_heartbeat", {})).ok);
    await assert.rejects(onFork(stale, assert.fail), {
      message: /^The fork is from block \d+, and .* has a transaction/,
    });
  });

  it("has keys and console links of its own, which do not open the real cell", async () => {
    const foga = scratchFoga();
    const port = await freePort();
    const listen = ["--hostname", "127.0.0.1", "--port", String(port)];
    const fork = await foga
      .start(["node", "--network", "fork", ...listen], { FOGA_FORK_URL: url })
      .ready("Started HTTP");
    const [cell, onIt] = [
      ["--cell", real.configPath],
      ["--rpc", `http://127.0.0.1:${port}`],
    ];
    const key = async (...args) => JSON.parse((await foga.run(["node", "key", ...args, ...cell, "--json"])).stdout);
    const ids = async (...where) => (await key("list", ...where)).keys.map(({ id }) => id);
    try {
      await key("new", "--id", "rehearsal", ...onIt);
      assert.deepEqual([await ids(...onIt), await ids()], [["rehearsal"], []]);
    } finally {
      await fork.stop();
    }

    const refused = await foga.run(["node", "console", ...cell, "--network", "fork"], { FOGA_FORK_URL: url });
    assertRefused(
      refused,
      /^The network fork ends with this command, so no node would see the change/,
      /node --network fork/,
    );
  });

  it("runs calls on its source's blocks, so the index takes up a skill that was minted before it", async () => {
    assert.ok((await real.invoke("skill_mint", { skill: "foga-probe" })).ok);
    const reindex = ["node", "reindex", "--cell", real.configPath, "--network", "fork"];
    const { code, stderr } = await scratchFoga().run(reindex, { FOGA_FORK_URL: url });
    assert.equal(code, 0, stderr);
  });

  it("is what --network fork gives the doctor and `node serve`", async () => {
    const foga = scratchFoga();
    mkdirSync(join(foga.cwd, "deployments"));
    copyFileSync(real.worldPath, join(foga.cwd, "deployments/home.json"));
    const env = { FOGA_FORK_URL: url, FOGA_CACHE_DIR: foga.home, FOGA_OPERATOR_KEY: real.privateKeys.operator };
    const before = await realState();

    const doctor = await foga.run(["doctor", "--network", "fork", "--json"], env);
    assert.equal(doctor.code, 0, doctor.stderr);
    assert.equal(JSON.parse(doctor.stdout).worldId, `fork-of-${real.book.worldId}`);

    const serve = ["node", "serve", "--cell", real.configPath, "--listen", "127.0.0.1:0", "--network", "fork"];
    const { stdout, stderr } = await (await foga.start(serve, env).ready("signs you in")).stop();
    assert.match(stdout, /node console --cell .*` gives a link that signs you in, if this fork stays up/);
    assert.match(stderr, /rehearsed on copies/);
    assert.deepEqual(await realState(), before);
  });
});
