import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEther } from "viem";
import { STEP_GAS } from "../../tasks/genesis/budget.ts";
import { assertRefused } from "../support/project.ts";
import { startSepoliaStandIn } from "./sepolia-stand-in.ts";

const EVIDENCE = ".foga/sepolia/genesis.json";

/** The way of a user from nothing to a verdict on Sepolia. One chain goes through these tests in order. */
export function rehearse({ zk, setUpProofs, ...chain }) {
  let sepolia, W, preflight, evidence;
  const read = (path) => JSON.parse(readFileSync(join(sepolia.foga.cwd, path), "utf8"));

  async function sendingNothing(run) {
    const { sent } = sepolia.state;
    const result = await run();
    assert.equal(sepolia.state.sent, sent);
    return result;
  }

  before(async () => {
    sepolia = await startSepoliaStandIn(chain);
    ({ W } = (await sepolia.json(["keys", "new"])).addresses);
    await sepolia.setBalance(W, parseEther("10"));
  });
  after(() => sepolia.close());

  it("has W deploy what the attached world lacks, once, although the endpoint lags at first (GEN-16, F17)", async () => {
    const deploy = ["world", "deploy", "attach.json"];
    sepolia.state.hasStaleNonces = true;
    assert.match((await sepolia.run(deploy)).stderr, /The next nonce .* should be 1, .* has not caught up/);

    sepolia.state.hasStaleNonces = false;
    const { added } = await sepolia.json(deploy);
    assert.equal(sepolia.state.sent, added.length);
    const { contracts } = read("deployments/sepolia.json");
    assert.deepEqual(
      [added.length, new Set(added.map((id) => contracts[id].deployment.deployer))],
      [chain.lacking.length, new Set([W])],
    );
  });

  it("names `zk setup` before the genesis spends anything (ZK-6)", async () => {
    assertRefused(await sendingNothing(() => sepolia.run(["genesis"])), /^Anyone can forge proofs/, /zk setup/);
    await setUpProofs(sepolia.foga);
  });

  it("says what W must hold and what lies ahead, exits 5 on a problem, and sends nothing (GEN-14, FF-13)", async () => {
    await sepolia.setBalance(W, 1n);
    const poor = await sendingNothing(() =>
      sepolia.run(["genesis", "preflight"], { FOGA_FEE_FLOOR_GWEI: "50", FOGA_ZK_DIR: "absent" }),
    );
    assert.equal(poor.code, 5, poor.stderr);
    for (const line of [
      /^operator\.A +0x\w{40} +0\.000000 +\d\.\d{6}$/m,
      /^Price +50 gwei, set by the floor/m,
      chain.lacking.includes("8471/ADRFServiceEscrow")
        ? /^Escrow's admin +W$/m
        : /^Escrow's admin +0x\w{40}, so W deploys/m,
      /^Backing registry +0x\w{40}$/m,
      /^Waits +46 min in all$/m,
      /^✗ Anyone can forge proofs .* zk setup/m,
      new RegExp(`^✗ W has 0\\.0+1 ETH, and needs .* to ${W}, from a faucet`, "m"),
    ]) {
      assert.match(poor.stdout, line);
    }

    await sepolia.setBalance(W, parseEther("10"));
    preflight = await sendingNothing(() => sepolia.json(["genesis", "preflight"]));
    assert.deepEqual([preflight.problems, preflight.tariff.setBy], [[], "quote"]);
  });

  it("does not begin what W cannot pay for to its end (FF-15)", async () => {
    await sepolia.setBalance(W, BigInt(preflight.treasury.needs) / 2n);
    assertRefused(await sendingNothing(() => sepolia.run(["genesis"])), /^W has .* and needs/, new RegExp(W));
  });

  it("passes the genesis on what the preflight asked for, with W alone funded, and says what it waits for (GEN-13, GEN-15, GEN-16, FF-12)", async () => {
    await sepolia.setBalance(W, preflight.treasury.needs);
    assert.equal((await sepolia.genesis("--zk", zk, "--crash-before", "T1.topUp.1.operator.A")).code, 75);
    const { code, stdout, stderr } = await sepolia.genesis();
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /Waiting (29|30) min, until \d\d:\d\d:\d\d UTC, for the escrow's holding period to run out/);

    evidence = read(EVIDENCE);
    const { checks, passed, operations } = evidence.summary;
    assert.deepEqual([checks, passed, operations.sent, operations.failed], [171, zk === "skip" ? 155 : 171, 0, 0]);
    assert.equal(evidence.facts["T1.topUps"].length, 1);
    assert.deepEqual(
      evidence.journal.filter(({ event }) => event === "clock-moved"),
      [],
    );
  });

  it("has budgeted each role's gas in each step", () => {
    for (const { step, transactions } of evidence.steps) {
      for (const [role, address] of Object.entries(evidence.roles)) {
        const used = transactions
          .filter(({ signer, keys }) => signer === address && !keys[0].includes("cell-code"))
          .reduce((total, { gasUsed }) => total + Number(gasUsed), 0);
        const budget = (STEP_GAS[step][role] ?? 0) * 1000 * preflight.tariff.gasFactor;
        assert.ok(used <= budget * 1.2, `${role} used ${used} of ${budget} in ${step}`);
      }
    }
  });

  it("leaves a world in which the doctor finds no Fail (GEN-16)", async () => {
    const { rows } = await sepolia.json(["doctor", "--genesis", EVIDENCE], { FOGA_CACHE_DIR: sepolia.foga.home });
    assert.deepEqual(
      rows.filter(({ verdict }) => verdict === "Fail"),
      [],
    );
    assert.ok(rows.some(({ layer, verdict }) => layer === 5 && verdict === "Pass"));
  });

  it("skips the probe's two checks once its block's state is gone, and relies on the settlement (GEN-9, FF-8)", async () => {
    sepolia.state.oldestState = BigInt(evidence.facts["T3.block"].number) + 1n;
    const { checks } = await sendingNothing(() => sepolia.json(["genesis", "--until", "T3"]));
    const outcomeOf = (id) => checks.filter((check) => check.id === id).map(({ pass, skipped }) => skipped ?? pass);
    const gone = "the endpoint no longer serves the probed block";
    assert.deepEqual(["T3-C6", "T3-C8", "T3-C9"].flatMap(outcomeOf), [gone, gone, true]);
  });
}
