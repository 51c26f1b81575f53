import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { concat, slice } from "viem";
import { buildKeys } from "../../core/zk/build-keys.ts";
import { CIRCUITS, filesOf } from "../../core/zk/circuits.ts";
import { DEVELOPMENT_SEED, developmentKeys } from "../../core/zk/development-keys.ts";
import { engine, releaseProver } from "../../core/zk/engine.ts";
import { prove } from "../../core/zk/prove.ts";
import { provingKeyFrom } from "../../core/zk/setup/trapdoor.ts";
import {
  COMMITTED_KEYS,
  developmentVerificationKey,
  encodeVerificationKey,
  isDevelopmentKey,
  readVerificationKey,
  refuseDevelopmentKey,
  verificationKeyOf,
} from "../../core/zk/verification-key.ts";

const circuitsDir = join(import.meta.dirname, "tiny");

describe("the development keys", () => {
  it("are made from the public seed, and give the committed verification keys (ZK-6)", async () => {
    // The cache is named by all that the build reads, so after any change this is a build from nothing.
    const keys = await developmentKeys({ onProgress: console.error });
    for (const circuit of CIRCUITS) assert.equal(verificationKeyOf(keys, circuit), developmentVerificationKey(circuit));
  });

  it("are built once (ZK-7)", async () => {
    assert.deepEqual(await developmentKeys({ onProgress: assert.fail }), await developmentKeys());
  });

  it("are labelled as forgeable, and refused off development chains (ZK-6)", () => {
    for (const circuit of CIRCUITS) {
      assert.match(readVerificationKey(COMMITTED_KEYS, circuit).warning, /^FORGEABLE/);
      refuseDevelopmentKey(developmentVerificationKey(circuit), true);
      assert.throws(
        () => refuseDevelopmentKey(developmentVerificationKey(circuit).toUpperCase(), false),
        /Anyone can forge proofs/,
      );
    }
  });
});

describe("building keys, for two tiny circuits", () => {
  let parent;
  before(() => {
    parent = mkdtempSync(join(tmpdir(), "foga keys "));
  });
  after(async () => {
    await releaseProver();
    rmSync(parent, { recursive: true });
  });

  const build = (name, options) => buildKeys({ folder: join(parent, name), circuitsDir, entropy: name, ...options });
  const entriesOf = (name) => readdirSync(parent).filter((entry) => entry.startsWith(name));
  const proveProduct = (keys) => prove(keys, "credential", { factors: [3n, 5n] });

  let raced;
  it("gives two builds that race the same working keys, with progress, and leaves one folder (ZK-7)", async () => {
    const progress = [];
    const both = await Promise.all([build("raced", { onProgress: (line) => progress.push(line) }), build("raced")]);
    [raced] = both;

    assert.deepEqual([both[1], entriesOf("raced")], [raced, ["raced"]]);
    assert.equal(BigInt((await proveProduct(raced)).nullifier), (15n << 128n) + 9n);
    assert.deepEqual(
      progress.sort(),
      CIRCUITS.flatMap((name) => [`Compiling the ${name} circuit`, `Making the ${name} circuit's proving key`]).sort(),
    );
  });

  it("makes the same key from the same entropy, and tells a development key of any circuit from others (ZK-6)", async () => {
    const { zKey } = (await engine()).snarkjs;
    const keyFrom = async (entropy) =>
      encodeVerificationKey(
        await zKey.exportVerificationKey(await provingKeyFrom(filesOf(raced, "credential").constraints, entropy)),
      );
    const [own, seeded] = [verificationKeyOf(raced, "credential"), await keyFrom(DEVELOPMENT_SEED)];
    assert.equal(await keyFrom("raced"), own);

    const withNewDelta = concat([slice(own, 0, 128), slice(seeded, 128)]);
    assert.deepEqual([own, seeded, withNewDelta].map(isDevelopmentKey), [false, true, true]);
    refuseDevelopmentKey(own, false);
  });

  it("leaves nothing that looks finished when it is killed, and the next build clears the remains (ZK-7)", async () => {
    const options = JSON.stringify({ folder: join(parent, "killed"), circuitsDir, entropy: "killed" });
    const script = `const { buildKeys } = await import("${import.meta.resolve("../../core/zk/build-keys.ts")}");
      await buildKeys({ ...${options}, onProgress: (line) => line.startsWith("Making") && process.kill(-process.pid, "SIGKILL") });`;
    const [, signal] = await once(
      spawn(process.execPath, ["--input-type=module", "-e", script], { detached: true }),
      "close",
    );
    assert.equal(signal, "SIGKILL");
    assert.match(entriesOf("killed").join(), /^killed\.draft-\w+$/);

    await proveProduct(await build("killed"));
    assert.deepEqual(entriesOf("killed"), ["killed"]);
  });

  it("builds on a ceremony's powers of tau, with keys that snarkjs can trace to them", async () => {
    const { snarkjs, curve } = await engine();
    const [fresh, contributed, ptau] = ["0", "1", "2"].map((name) => join(parent, `${name}.ptau`));
    await snarkjs.powersOfTau.newAccumulator(curve, 3, fresh);
    await snarkjs.powersOfTau.contribute(fresh, contributed, "test", "some entropy");
    await snarkjs.powersOfTau.preparePhase2(contributed, ptau);

    const keys = await build("ceremony", { ptau });
    const { constraints, provingKey, verificationKey } = filesOf(keys, "credential");
    await proveProduct(keys);
    assert.equal(
      await snarkjs.zKey.verifyFromR1cs(...[constraints, ptau, provingKey].map((file) => readFileSync(file))),
      true,
    );

    copyFileSync(filesOf(raced, "credential").verificationKey, verificationKey);
    await assert.rejects(proveProduct(keys), /proving key does not match its verification key/);
    await assert.rejects(build("unprepared", { ptau: contributed }), /setup failed: Powers of tau is not prepared/);
    assert.deepEqual(entriesOf("unprepared"), []);
  });

  it("says so when the folder cannot be written", async () => {
    writeFileSync(join(parent, "a file"), "");
    await assert.rejects(build("a file/keys"), /Proving keys cannot be written in .*a file/);
  });

  it("names the circuit that does not compile", async () => {
    for (const circuit of CIRCUITS) writeFileSync(join(parent, `${circuit}.circom`), "template");
    await assert.rejects(build("broken", { circuitsDir: parent }), /The credential circuit does not compile: .*error/s);
  });
});
