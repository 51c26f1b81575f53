import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { numberToHex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { BACKING_REGISTRY } from "../../core/standards/liveness/registries.ts";
import { readAttachment } from "../../core/world/attachment.ts";
import { connectWorld } from "../../core/world/world.ts";
import foga from "../../tasks/plugin.ts";
import { missingFrom, WORLD_IDS } from "../../tasks/world/missing.ts";
import { ADDED_ON_SEPOLIA, SEPOLIA, startSepoliaShaped } from "../support/attached.ts";
import { serveProvider } from "../support/cell.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { scratchDir } from "../support/files.ts";

describe("the shipped books", () => {
  it("give Sepolia a whole world, with the official Identity Registry (WLD-6, WLD-7)", async () => {
    const { contracts, chainId } = await readAttachment("sepolia");
    assert.deepEqual(
      [chainId, contracts.identity8004.address, missingFrom(contracts), ADDED_ON_SEPOLIA.length],
      [11155111, "0x8004A818BFB912233c491871b3d84c89A494BD9e", [], 15],
    );
  });

  it("leave all but ERC-8004's two registries to a deployment on each rollup", async () => {
    for (const name of ["base-sepolia", "optimism-sepolia", "arbitrum-sepolia"]) {
      const { contracts } = await readAttachment(name);
      assert.deepEqual(missingFrom(contracts), WORLD_IDS.slice(2), name);
    }
  });
});

describe("world attach and world deploy", () => {
  const deployerKey = generatePrivateKey();
  const deployer = privateKeyToAddress(deployerKey);
  let chain, laid, server, root, intercept, sent;

  before(async () => {
    const started = await startSepoliaShaped({ lacking: ADDED_ON_SEPOLIA });
    chain = started.chain;
    laid = Object.fromEntries(Object.entries(started.book.contracts).map(([id, { address }]) => [id, address]));
    await chain.rpc("hardhat_setBalance", deployer, numberToHex(parseEther("10")));
    server = await serveProvider({
      async request(request) {
        await intercept(request);
        const result = await chain.provider.request(request);
        if (request.method === "eth_sendRawTransaction") sent.push(result);
        return result;
      },
    });
  });
  beforeEach(() => {
    [root, intercept, sent] = [scratchDir(), () => {}, []];
    writeFileSync(join(root, "package.json"), '{ "name": "scratch", "version": "0.0.0", "type": "module" }');
  });
  rewindAfterEach(() => chain);
  after(() => server.close());

  const bookPath = () => join(root, "deployments/testnet.json");
  const bookNow = () => JSON.parse(readFileSync(bookPath(), "utf8"));
  const without = (pattern) => Object.fromEntries(Object.entries(laid).filter(([id]) => !pattern.test(id)));
  const asRealChain = ({ method }) => assert.notEqual(method, "hardhat_metadata");

  function listing(contracts = laid, rest = {}) {
    const file = join(root, "known.json");
    writeFileSync(file, JSON.stringify({ schema: "foga.attach/1", chainId: 31337, contracts, ...rest }));
    return file;
  }

  /** Runs a task with --json, and gives its document and what it said to people. */
  async function world(name, args = {}) {
    const networks = { testnet: { type: "http", url: server.url, accounts: [deployerKey] } };
    const hre = await createHardhatRuntimeEnvironment({ plugins: [foga], networks }, { network: "testnet" }, root);
    const [out, err] = [process.stdout, process.stderr].map((stream) => mock.method(stream, "write", () => true));
    try {
      await hre.tasks.getTask(["world", name]).run({ ...args, json: true });
    } finally {
      mock.restoreAll();
      process.exitCode = undefined;
    }
    const textOf = ({ mock }) => mock.calls.map((call) => call.arguments[0]).join("");
    return { ...JSON.parse(textOf(out)), said: textOf(err) };
  }

  async function assertRefused(name, args, message, next) {
    const failure = await world(name, args);
    assert.match(failure.reason, message);
    assert.match(failure.next, next);
    assert.deepEqual(sent, []);
  }

  it("attach sends nothing and names what is missing, and deploy adds just that to the same world (WLD-5, WLD-7, FF-25)", async () => {
    const attached = await world("attach", { file: listing() });
    assert.deepEqual([attached.missing.toSorted(), sent], [ADDED_ON_SEPOLIA.toSorted(), []]);
    assert.match(attached.said, /It is incomplete, and lacks 8447\/ERC8004Eligibility, .*\nNext: .* world deploy/);
    assert.match(attached.worldId, /^testnet-31337-\d{8}T\d{6}Z$/);
    assert.equal(bookNow().bundleHash, undefined);

    const forecast = await world("deploy", { dryRun: true });
    const { worldId, added, missing, said } = await world("deploy");
    assert.deepEqual([worldId, added, missing, sent.length], [attached.worldId, attached.missing, [], 15]);
    assert.match(said, /15\/15 \w+ 0x/);

    const receipts = await Promise.all(sent.map((hash) => chain.reader.receipt(hash)));
    const margin = Number(forecast.gas) / receipts.reduce((sum, { gasUsed }) => sum + Number(gasUsed), 0);
    assert.ok(margin > 1 && margin < 1.3, `the forecast is ${margin} times the gas used`);

    const book = bookNow();
    assert.deepEqual(Object.keys(book.contracts).sort(), Object.keys(SEPOLIA.contracts).sort());
    assert.deepEqual(book.contracts["8414/TaskToken"].attached, {});
    assert.equal(book.contracts["8471/ADRFServiceEscrow"].deployment.deployer, deployer);
    assert.equal(book.contracts["8471/ADRFACDFBridge"].deployment.args[1], laid["8436/ACDFRegistry"]);
    assert.equal(await connectWorld(book, chain.reader).disputes.escrow.read("admin"), deployer);

    const addressIn = (name) => JSON.parse(readFileSync(join(root, `deployments/testnet/${name}.json`))).address;
    assert.deepEqual(
      [addressIn("AIDRegistry"), addressIn("AIDRegistry(ard-fixture)")],
      [laid["8434/AIDRegistry"], laid[BACKING_REGISTRY]],
    );

    assert.deepEqual([(await world("deploy", { file: listing() })).added, sent.length, bookNow()], [[], 15, book]);
  });

  it("deploy resumes, with its gas multiplied, and sets up a new discovery registry under the file's parameters (WLD-4)", async () => {
    const file = listing(without(/^8444\//), { parameters: { Discovery: { skillKindUri: "ipfs://skill" } } });
    intercept = ({ method }) => assert.ok(method !== "eth_estimateGas" || sent.length < 3);
    await world("deploy", { file }).catch(() => {});
    assert.deepEqual([sent.length, existsSync(bookPath())], [3, false]);

    intercept = () => {};
    await world("deploy", { file, gasMultiplier: 2 });
    assert.equal(sent.length, 15 + 5 + 5);
    const [{ gas }, { gasUsed }] = await Promise.all([
      chain.rpc("eth_getTransactionByHash", sent[4]),
      chain.reader.receipt(sent[4]),
    ]);
    assert.ok(BigInt(gas) >= 2n * gasUsed);

    const book = bookNow();
    const kinds = await connectWorld(book, chain.reader).discovery.registry.scan("KindRegistered");
    assert.deepEqual([kinds.length, Object.values(kinds[0].args).at(-1)], [4, "ipfs://skill"]);
    assert.equal(book.parameters.Discovery.skillKindUri, "ipfs://skill");
  });

  it("deploy names the shortfall before it sends anything (WLD-4)", async () => {
    await chain.rpc("hardhat_setBalance", deployer, "0x1");
    const needs = /^The deployer has 0\.0+1 ETH and needs up to 0\.\d+ ETH, for about [\d,]+ gas\. Nothing was sent\.$/;
    await assertRefused("deploy", { file: listing() }, needs, new RegExp(`^Send 0\\.\\d+ ETH or more to ${deployer}`));
  });

  it("deploy names zk setup on a real chain, if it has a verifier to deploy", async () => {
    intercept = asRealChain;
    process.env.FOGA_ZK_DIR = root;
    const refusal = assertRefused("deploy", { file: listing(without(/Groth16/)) }, /^Anyone can forge/, /zk setup/);
    await refusal.finally(() => delete process.env.FOGA_ZK_DIR);
  });

  it("refuse another chain's addresses unless told otherwise (WLD-4)", async () => {
    const file = listing(laid, { chainId: 5, worldId: "goerli-5" });
    await assertRefused("attach", { file }, /is for chain 5, and this is chain 31337\.$/, /--any-chain/);
    assert.match((await world("attach", { file, anyChain: true })).worldId, /^testnet-31337-/);
  });

  it("refuse an address without code, and an id that no world has", async () => {
    const empty = listing({ identity8004: deployer });
    await assertRefused("attach", { file: empty }, /has identity8004 at 0x\w+, where there is no contract/, /Correct/);
    const mistyped = listing({ "8414/tasktoken": deployer });
    await assertRefused("attach", { file: mistyped }, /not a contract of a world/, /^Write it as 8414\/TaskToken\.$/);
    await assertRefused("attach", {}, /^No contracts are known on chain 31337\.$/, /world deploy/);
  });

  it("never move a contract of an existing book", async () => {
    await world("attach", { file: listing() });
    const book = bookNow();
    const file = listing({ "8434/AIDRegistry": laid[BACKING_REGISTRY] });
    await assertRefused("deploy", { file }, /has its 8434\/AIDRegistry at 0x\w+, not at 0x/, /--world/);
    assert.deepEqual((await world("attach", { file, world: join(root, "second.json") })).attached, [
      "8434/AIDRegistry",
    ]);
    assert.deepEqual(bookNow(), book);
  });

  it("deploy builds neither on an older build nor on a registry whose extension it needs (FF-25)", async () => {
    const older = { ...laid, "8471/ADRFDisputeRegistry": { address: laid.identity8004, isOlderBuild: true } };
    const withOlder = /does not work with an older build of 8471\/ADRFDisputeRegistry/;
    await assertRefused("deploy", { file: listing(older) }, withOlder, /a matching one/);
    const withAnothers = /^FOGA's 8419\/KYARegistry does not work with another's 8419\/KYASchemeRegistry\./;
    await assertRefused("deploy", { file: listing(without(/KYARegistry/)) }, withAnothers, /a matching one/);
  });
});
