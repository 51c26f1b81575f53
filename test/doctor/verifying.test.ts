import assert from "node:assert/strict";
import { appendFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildModule } from "@nomicfoundation/ignition-core";
import { concat, pad } from "viem";
import { allArtifacts, bundleHash } from "../../core/world/bundle.ts";
import { librariesIn } from "../../core/world/code.ts";
import { contract } from "../../ignition/modules/bundled.ts";
import Safety from "../../ignition/modules/Safety.ts";
import { reproduceBundle } from "../../tasks/bundle/reproduce.ts";
import { runVerification } from "../../tasks/verify/run.ts";
import { openSourcify } from "../../tasks/verify/sourcify.ts";
import { targetsOf, verifyContracts } from "../../tasks/verify/verify.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";
import { freePort, scratchProject } from "../support/project.ts";
import { startSourcify } from "./sourcify.ts";
import { serveWorld, withByteChanged } from "./support.ts";

// Compiling is slow, so these take the smallest contracts. test/long/sourcify.long.ts takes them all.
const ALLOWLIST = "8447/AllowlistEligibility";
const ADAPTER = "8444/RegistryAdapter";

const Small = buildModule("Small", (m) => ({
  [ALLOWLIST]: contract(m, "AllowlistEligibility", [m.getAccount(1)]),
  [ADAPTER]: contract(m, "RegistryAdapter"),
  ...m.useModule(Safety),
}));

describe("verifying on Sourcify", () => {
  let served, sourcify;
  before(async () => (served = await serveWorld(Small)));
  after(() => served.stop());
  beforeEach(async () => (sourcify = await startSourcify(served.rpc)));
  afterEach(() => sourcify.stop());
  rewindAfterEach(() => served);

  const addressOf = (id) => served.book.contracts[id].address;
  const codeOf = (id) => served.rpc("eth_getCode", addressOf(id), "latest");
  const setCode = (id, code) => served.rpc("hardhat_setCode", addressOf(id), code);

  async function statusesOf(ids, server) {
    const { reader, id } = await served.open();
    const targets = targetsOf(served.book).filter((target) => ids.includes(target.id));
    const verified = await verifyContracts(targets, { reader, sourcify: server && (await openSourcify(id, server)) });
    return verified.map(({ status }) => status);
  }

  it("takes plain `hardhat verify ADDRESS` in a project that has compiled nothing, and finds the arguments", async () => {
    const project = await scratchProject();
    writeFileSync(
      join(project.root, "hardhat.config.ts"),
      `import foga from "${new URL("../../tasks/plugin.ts", import.meta.url)}";
       export default {
         plugins: [foga],
         networks: { test: { type: "http", url: "${served.url}" } },
         verify: { sourcify: { apiUrl: "${sourcify.url}" }, etherscan: { enabled: false }, blockscout: { enabled: false } },
       };`,
    );
    cpSync(served.bookPath, join(project.root, "deployments/test.json"));

    const { code, stdout, stderr } = await project.hardhat(["verify", "--network", "test", addressOf(ALLOWLIST)]);
    assert.equal(code, 0, stderr);
    assert.match(stdout, /^exact_match +8447\/AllowlistEligibility /m);
    const [, owner] = await served.rpc("eth_accounts");
    assert.deepEqual(sourcify.verified.get(addressOf(ALLOWLIST)), {
      name: "AllowlistEligibility",
      constructorArguments: pad(owner),
    });
  });

  it("takes a clone for its implementation", async () => {
    const clone = `0x${"c".repeat(40)}`;
    const code = concat(["0x363d3d373d3d3d363d73", addressOf(ADAPTER), "0x5af43d82803e903d91602b57fd5bf3"]);
    await served.rpc("hardhat_setCode", clone, code);
    const args = ["verify", clone, "--network", "rpc", "--dry-run", "--json"];
    const { contracts } = JSON.parse((await scratchFoga().run(args, { FOGA_RPC_URL: served.url })).stdout);
    assert.deepEqual(
      contracts.map(({ address, contract, status }) => [address, contract, status]),
      [[addressOf(ADAPTER), "RegistryAdapter", "exact_match"]],
    );
  });

  it("reads a contract's libraries from its code", async () => {
    const artifact = allArtifacts().find(({ contractName }) => contractName === "ASFBindingRegistry");
    assert.deepEqual(librariesIn(artifact, await codeOf("8468/ASFBindingRegistry")), {
      ASFEvaluation: addressOf("8468/ASFEvaluation"),
      ASFLifecycle: addressOf("8468/ASFLifecycle"),
    });
  });

  it("reports a world's contracts as matched, already there, missing or failed, and exits 3 (WLD-8)", async () => {
    assert.deepEqual(await statusesOf([ALLOWLIST], sourcify.url), ["exact_match"]);
    await setCode("8468/ASFEvaluation", "0x");
    await setCode("8468/ASFLifecycle", withByteChanged(await codeOf("8468/ASFLifecycle"), 100));

    const { code, stdout } = await scratchFoga().run(
      [
        ...["world", "verify", "--sourcify", "--network", "rpc", "--world", served.bookPath, "--json"],
        ...["--server", `${sourcify.url}/`, "--only", "8447, registryadapter,8468/ASFEvaluation,ASFLifecycle"],
      ],
      { FOGA_RPC_URL: served.url },
    );
    const { schema, dryRun, contracts } = JSON.parse(stdout);
    assert.deepEqual([code, schema, dryRun, sourcify.jobs.size], [3, "foga.sourcify/1", false, 2]);
    assert.deepEqual(Object.fromEntries(contracts.map(({ contract, status }) => [contract, status])), {
      AllowlistEligibility: "already",
      RegistryAdapter: "exact_match",
      ASFEvaluation: "missing",
      ASFLifecycle: "failed",
    });
  });

  it("compiles and compares in a dry run, and tells a server's refusal from its absence (WLD-8)", async () => {
    assert.deepEqual(await statusesOf([ADAPTER]), ["exact_match"]);

    const code = await codeOf(ADAPTER);
    await setCode(ADAPTER, withByteChanged(code, code.length / 2 - 20));
    assert.deepEqual(await statusesOf([ADAPTER]), ["match"]);
    assert.deepEqual(await statusesOf([ADAPTER], sourcify.url), ["failed"]);
    assert.deepEqual(await statusesOf([ADAPTER], `http://127.0.0.1:${await freePort()}`), ["error"]);
  });

  it("gives up on a job that the server never finishes", async () => {
    const stuck = await startSourcify(served.rpc, () => new Promise(() => {}), 0);
    const { reader, id } = await served.open();
    const targets = targetsOf(served.book).filter((target) => target.id === ADAPTER);
    const client = await openSourcify(id, stuck.url, 1000);
    const [{ status, detail }] = await verifyContracts(targets, { reader, sourcify: client }).finally(stuck.stop);
    assert.deepEqual([status, detail], ["error", "Sourcify has not finished after 1 s. Run this again later."]);
  });

  it("makes a dry run of a local chain, unless the command or the config names a server", async () => {
    // With no contracts, no server is asked, whichever is chosen.
    async function choiceFor(server, apiUrl) {
      let report;
      const terminal = { line() {}, document: (written) => (report = written) };
      const hre = { config: { verify: { sourcify: { apiUrl } } } };
      await runVerification({ server, dryRun: false }, { hre, terminal, chain: served.chain, targets: [] });
      return [report.dryRun, report.server];
    }
    const submitted = [false, new URL(sourcify.url).host];
    assert.deepEqual(
      [await choiceFor(), await choiceFor(sourcify.url), await choiceFor(undefined, sourcify.url)],
      [[true, null], submitted, submitted],
    );
  });
});

describe("bundle verify", () => {
  const SOURCE = "contracts/discovery/RegistryAdapter.sol";
  const only = "RegistryAdapter";

  function copyOfSources() {
    const root = scratchDir();
    cpSync(new URL("../../contracts", import.meta.url), join(root, "contracts"), { recursive: true });
    return root;
  }

  it("finds every source's hash and the same code from a copy in another folder (WLD-2, FF-26)", async () => {
    const report = await reproduceBundle({ root: copyOfSources(), only });
    assert.deepEqual(
      [report.faults, report.recompiled, report.bundleHash, report.rebuiltHash],
      [[], [SOURCE], bundleHash(), null],
    );
  });

  it("names a changed source and a new one, also outside what it compiles (WLD-2)", async () => {
    const root = copyOfSources();
    appendFileSync(join(root, "contracts/tenders/HashlockVerifier.sol"), "\n");
    writeFileSync(join(root, "contracts/New.sol"), "contract New {}\n");
    const { ok, faults } = await reproduceBundle({ root, only });
    assert.deepEqual([ok, faults.length, faults[1]], [false, 2, "contracts/New.sol is not in the bundle."]);
    assert.match(faults[0], /^The bundle was not made from contracts\/tenders\/HashlockVerifier.sol as it is now/);
  });

  it("finds code that its source does not compile to (WLD-2)", async () => {
    const artifacts = allArtifacts().map((artifact) =>
      artifact.contractName === only ? { ...artifact, bytecode: withByteChanged(artifact.bytecode, 9) } : artifact,
    );
    assert.deepEqual((await reproduceBundle({ artifacts, only })).faults, [
      `The bundle's RegistryAdapter is not what ${SOURCE} compiles to.`,
    ]);
  });

  it("draws the same sample of one bundle, and another of the next", async () => {
    const sampleOf = async (artifacts) =>
      (await reproduceBundle({ artifacts, sample: 5, compile: async () => [] })).recompiled;
    const sample = await sampleOf(allArtifacts());
    assert.deepEqual([sample.length, await sampleOf(allArtifacts())], [5, sample]);
    assert.notDeepEqual(await sampleOf(allArtifacts().reverse()), sample);
    await assert.rejects(reproduceBundle({ only: "Nothing" }), /--only names "Nothing", and there is no such contract/);
  });
});
