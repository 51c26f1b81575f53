import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { behaviourRows, readGenesis } from "../../tasks/doctor/layers/behaviour.ts";
import { assertRefused, scratchProject } from "../support/project.ts";
import { describePublished, publishedPath } from "../support/vectors.ts";

const LOCALHOST = ["--network", "localhost"];
const DEPLOY = ["ignition", "deploy", "ignition/modules/World.ts", ...LOCALHOST];
const GENESIS = ["genesis", ...LOCALHOST];
const EVIDENCE = ".foga/localhost/genesis.json";

// One chain goes through these in order, as a user's would.
describe("a world and its genesis on `hardhat node`", function () {
  this.timeout(600_000);
  let project, node, book;

  before(async () => {
    project = await scratchProject();
    node = await project.startNode();
    const { code, stdout, stderr } = await project.stockHardhat(DEPLOY);
    assert.equal(code, 0, stdout + stderr);
    book = project.read("deployments/localhost.json");
  });
  after(() => node.stop());

  async function sendingNothing(run) {
    const before = await project.rpc("eth_blockNumber");
    const result = await run();
    assert.equal(await project.rpc("eth_blockNumber"), before);
    return result;
  }

  it("leaves an address book with the world's id and each contract's address and deployment (WLD-5)", async () => {
    assert.match(book.worldId, /^localhost-31337-\d{8}T\d{6}Z$/);
    for (const [id, { address, deployment }] of Object.entries(book.contracts)) {
      const receipt = await project.rpc("eth_getTransactionReceipt", deployment.transactionHash);
      assert.deepEqual(
        [receipt.contractAddress, Number(receipt.blockNumber)],
        [address.toLowerCase(), deployment.block],
        id,
      );
    }
  });

  describePublished("the baseline's world", () => {
    it("is all there: 47 contracts, and three of our own (WLD-3)", () => {
      const baseline = JSON.parse(readFileSync(join(publishedPath(8004), "../../spec/gas-baseline.json"), "utf8"));
      const ours = ["8004/ReputationRegistry", "cell/CellAccount", "cell/CellAccountFactory"];
      assert.deepEqual(
        Object.keys(book.contracts).sort(),
        [...baseline.world.contracts.map(({ id }) => id), ...ours].sort(),
      );
    });
  });

  it("leaves a folder that hardhat-deploy loads", async () => {
    // In a process of its own, because it installs a module loader that would change how other tests load.
    const script = `import hre from "hardhat";
      import { loadEnvironmentFromHardhat } from "hardhat-deploy/helpers";
      import { writeFileSync } from "node:fs";
      writeFileSync("loaded.json", JSON.stringify((await loadEnvironmentFromHardhat({ hre })).deployments));`;
    writeFileSync(join(project.root, "load.ts"), script);
    const { code, stderr } = await project.hardhat(["run", "--no-compile", "load.ts", ...LOCALHOST]);
    assert.equal(code, 0, stderr);

    const loaded = project.read("loaded.json");
    for (const { contract, address } of Object.values(book.contracts)) assert.equal(loaded[contract].address, address);
    assert.ok(loaded.TaskToken.abi.some(({ name }) => name === "fundTask"));
  });

  it("deploys nothing when the deployment is repeated, and leaves the same book (WLD-4)", async () => {
    assert.equal((await sendingNothing(() => project.hardhat(DEPLOY))).code, 0);
    assert.deepEqual(project.read("deployments/localhost.json"), book);
  });

  it("stops after the step that --until names (GEN-3)", async () => {
    const { worldId, checks, steps } = await project.json([...GENESIS, "--until", "t2"]);
    assert.deepEqual([worldId, checks.length, steps.at(-1).step], [book.worldId, 8 + 29 + 9, "T2"]);
  });

  it("exits 75 before a broadcast, and lists that operation as sent (GEN-3, TX-21)", async () => {
    assert.equal((await project.hardhat([...GENESIS, "--crash-before", "T3.B.mint"])).code, 75);

    const { key, status, hash } = (await project.json(["genesis", "status", ...LOCALHOST])).operations.at(-1);
    assert.deepEqual([key, status, await project.rpc("eth_getTransactionByHash", hash)], ["T3.B.mint", "sent", null]);
    const { stdout } = await project.hardhat(["genesis", "status", ...LOCALHOST]);
    assert.match(stdout, new RegExp(`T3\\.B\\.mint +sent +0x[0-9a-fA-F]{40} +\\d+ +${hash}`));
  });

  it("resumes both kinds of crash: one resent under its nonce, one recovered, one submission (GEN-5, GEN-6)", async () => {
    assert.equal((await project.hardhat([...GENESIS, "--crash-after", "T3.A.settle"])).code, 75);
    const { summary, checks, journal } = await project.json([...GENESIS, "--until", "T3"]);

    const keysOf = (name) => journal.filter(({ event }) => event === name).map(({ detail }) => detail.key);
    assert.deepEqual([keysOf("resent"), keysOf("recovered"), summary.recovered], [["T3.B.mint"], ["T3.A.submit"], 1]);
    assert.equal(checks.find(({ id }) => id === "T3-C11").pass, true);
  });

  it("goes on to the end with the stored proofs and the first run's choice of --zk (GEN-8, ZK-7)", async () => {
    const { zk, summary } = await project.json([...GENESIS, "--zk", "skip"]);
    assert.deepEqual([zk, summary.passed], ["require", 166]);
  });

  it("has the doctor pass all eleven standards on that evidence, and fail nothing (DOC-7)", async () => {
    const args = ["doctor", ...LOCALHOST, "--genesis", EVIDENCE, "--json"];
    const { code, stdout } = await sendingNothing(() => project.hardhat(args, { FOGA_CACHE_DIR: project.root }));
    const { rows, summary } = JSON.parse(stdout);
    const verdicts = rows.filter(({ layer }) => layer === 5).map(({ verdict }) => verdict);
    assert.deepEqual([code, summary.Fail, summary.NotTested, verdicts], [0, 0, 0, Array(11).fill("Pass")]);
  });

  it("has passed every check that the compatibility matrix cites, under the standard that cites it (DOC-12)", () => {
    const matrix = readFileSync(new URL("../../docs/compatibility.md", import.meta.url), "utf8");
    const rows = [...matrix.matchAll(/^\| \[(\d{4})\].*/gm)];
    const { checks } = project.read(EVIDENCE);
    const shows = (erc, cited) =>
      checks.some(({ id, ercs, pass }) => id === cited && pass && ercs.includes(Number(erc)));
    const unshown = rows.flatMap(([row, erc]) =>
      row
        .match(/T\d-C\d+/g)
        .filter((id) => !shows(erc, id))
        .map((id) => `${erc} ${id}`),
    );
    assert.deepEqual([rows.length, unshown], [11, []]);
  });

  it("has the doctor fail the standards of an altered check, and doubt another world's evidence (DOC-7)", async () => {
    const evidence = await readGenesis(join(project.root, EVIDENCE));
    const index = evidence.checks.findIndex(({ ercs }) => ercs.join() === "8414");
    const check = evidence.checks[index];
    const unpassed = (changes) => behaviourRows(book, { ...evidence, ...changes }).filter((r) => r.verdict !== "Pass");

    for (const change of [{ pass: false }, { observed: "something else" }]) {
      const [row, ...others] = unpassed({ checks: evidence.checks.with(index, { ...check, ...change }) });
      assert.deepEqual(
        [row.subject, row.verdict, row.detail.split(";")[0], others],
        ["ERC-8414", "Fail", `${check.id} failed`, []],
      );
    }
    assert.match(unpassed({ checks: evidence.checks.toSpliced(index, 1) })[0].detail, /^the evidence was altered/);

    const verdictsOf = (changes) => unpassed(changes).map(({ verdict }) => verdict);
    const allSkipped = {
      checks: evidence.checks.map((each) => ({ ...each, pass: null })),
      standards: evidence.standards.map((each) => ({ ...each, passed: 0, skipped: each.passed })),
    };
    assert.deepEqual(verdictsOf(allSkipped), Array(11).fill("NotTested"));
    for (const other of [{ worldId: "another" }, { chainId: 1 }])
      assert.deepEqual(verdictsOf(other), Array(11).fill("Unknown"));
  });

  it("sends nothing when repeated, tests the end state, and skips what the story has changed (GEN-7, FF-38)", async () => {
    const { summary, checks } = await sendingNothing(() => project.json(GENESIS));
    assert.deepEqual([summary.sent, summary.failed, summary.checks], [0, 0, 166]);
    for (const { id, pass, until, skipped } of checks) {
      assert.deepEqual(
        [pass, skipped],
        until ? [null, `${until} has since changed this state`] : [true, undefined],
        id,
      );
    }
  });

  it("exits 3, and names the check, when the chain no longer agrees with it", async () => {
    const snapshot = await project.rpc("evm_snapshot");
    await project.rpc("evm_increaseTime", 400 * 86_400);
    await project.rpc("evm_mine");
    const { code, stdout } = await project.hardhat(GENESIS);
    await project.rpc("evm_revert", snapshot);

    assert.equal(code, 3);
    assert.match(stdout, /✗ T1-C2 B has standing at level 2 from W\n +saw false, expected true/);
  });

  it("refuses a second store on the same world", async () => {
    const refusal = await sendingNothing(() => project.hardhat([...GENESIS, "--store", "second.sqlite"]));
    assertRefused(refusal, /^The genesis has already run on localhost-31337-/, /--store/);
  });

  it("refuses another world's store, naming both (GEN-10)", async () => {
    writeFileSync(join(project.root, "other.json"), JSON.stringify({ ...book, worldId: "other-world" }));
    const refusal = await sendingNothing(() => project.hardhat([...GENESIS, "--world", "other.json"]));
    assertRefused(
      refusal,
      new RegExp(`made for world ${book.worldId}, but this run has world other-world\\.$`),
      /--store/,
    );
  });

  it("refuses the store after the chain was reset, naming both chains, and deploys nothing (GEN-10)", async () => {
    await node.stop();
    node = await project.startNode();
    const { hash } = await project.rpc("eth_getBlockByNumber", "0x0", false);

    const refusal = await sendingNothing(() => project.hardhat(GENESIS));
    assertRefused(
      refusal,
      new RegExp(`first block ${book.firstBlockHash}, but this run has first block ${hash}\\.$`),
      /was reset/,
    );
  });

  it("deploys a new world for a new store, which the stock command then finds complete (GEN-11)", async () => {
    const { worldId } = await project.json([...GENESIS, "--until", "T0", "--store", "new.sqlite"]);
    assert.notEqual(worldId, book.worldId);

    await sendingNothing(() => project.hardhat(DEPLOY));
    assert.equal(project.read("deployments/localhost.json").worldId, worldId);
  });
});
