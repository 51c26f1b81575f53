import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import { wasm } from "circom_tester";
import * as fc from "fast-check";
import { poseidon7 } from "poseidon-lite/poseidon7";
import { poseidon8 } from "poseidon-lite/poseidon8";
import { poseidon9 } from "poseidon-lite/poseidon9";
import { sampleWitnesses } from "../../bench/proof-samples.ts";
import { keccakText } from "../../core/formats/json.ts";
import { CIRCUITS_DIR, FIELD } from "../../core/zk/circuits.ts";
import { credentialSignalsOf, issueCredential } from "../../core/zk/credential.ts";
import { developmentKeys } from "../../core/zk/development-keys.ts";
import { commitmentOf, keySetOf, publicKeyOf } from "../../core/zk/key-set.ts";
import { ACCEPTED, countAccepted, predicateSignalsOf, signBatch } from "../../core/zk/predicate.ts";
import { halvesOf, wordOf } from "../../core/zk/words.ts";

const samples = sampleWitnesses();
const signingKeys = ["first", "second", "third", "fourth", "fifth"].map(keccakText);
const signers = keySetOf(signingKeys.map(publicKeyOf));
const commitment = commitmentOf(samples.credential.secret);

/** The tester reads the compiled circuit that the development keys were made from. */
async function load(circuit) {
  const { PATH } = process.env;
  process.env.PATH = join(import.meta.dirname, "bin") + delimiter + PATH;
  const { folder } = await developmentKeys({ onProgress: console.error });
  return wasm(join(CIRCUITS_DIR, `${circuit}.circom`), { output: folder, recompile: false }).finally(() => {
    process.env.PATH = PATH;
  });
}

/** Asserts that a constraint of this template is the first to fail. */
async function assertUnsatisfied(circuit, signals, template) {
  // The witness calculator keeps its errors from one run to the next, so ours come last.
  const before = circuit.failures ?? "";
  const { message } = await circuit.calculateWitness(signals, true).then(
    () => assert.fail("the witness was accepted"),
    (error) => error,
  );
  circuit.failures = message;
  assert.match(
    message.slice(before.length || "Error: Assert Failed.\n".length),
    new RegExp(`^Error in template ${template}_\\d+`),
  );
}

const BAD_SIGNATURE = "ForceEqualIfEnabled";
const NOT_A_MEMBER = "SignedByMember";
const OUT_OF_RANGE = "Num2Bits";

/** Of Baby Jubjub's base point. */
const SUBGROUP_ORDER = 2736030358979909402780800718157159386076813972158567259200215660948447373041n;

/** The value, or the first of a list of them, plus one. */
const nudged = (value) => (Array.isArray(value) ? value.with(0, value[0] + 1n) : BigInt(value) + 1n);

function describeSharedRules(getCircuit, signals, { root, signed, words, numbers }) {
  for (const name of signed) {
    it(`fails when \`${name}\` is not what was signed (8419-R63, ZK-2)`, () =>
      assertUnsatisfied(getCircuit(), { ...signals, [name]: nudged(signals[name]) }, BAD_SIGNATURE));
  }

  it("fails for a signer outside the set, or on another path (ZK-2)", async () => {
    for (const name of [root, "position", "siblings"]) {
      await assertUnsatisfied(getCircuit(), { ...signals, [name]: nudged(signals[name]) }, NOT_A_MEMBER);
    }
  });

  it("knows a root under one split only (8419-R72)", async () => {
    const [high, low] = signals[root];
    for (const alias of [halvesOf(wordOf((high << 128n) + low + FIELD)), [high - 1n, low + 2n ** 128n]]) {
      await assertUnsatisfied(getCircuit(), { ...signals, [root]: alias }, NOT_A_MEMBER);
    }
  });

  // Without its own range check, each of these would pass, or would fail only at the signature.
  for (const name of ["subjectKey", "schemeId", "admissionDomain", ...words]) {
    it(`fails when either half of \`${name}\` is too large (8419-R72)`, async () => {
      for (const half of [0, 1])
        await assertUnsatisfied(
          getCircuit(),
          { ...signals, [name]: signals[name].with(half, 2n ** 128n) },
          OUT_OF_RANGE,
        );
    });
  }

  for (const [name, bits] of Object.entries({ epoch: 64n, ...numbers })) {
    it(`fails when \`${name}\` does not fit in ${bits} bits (ZK-2)`, () => {
      const tooLarge = Array.isArray(signals[name]) ? signals[name].with(-1, 2n ** bits) : 2n ** bits;
      return assertUnsatisfied(getCircuit(), { ...signals, [name]: tooLarge }, OUT_OF_RANGE);
    });
  }

  it("fails on a position beyond the tree, whose low bits are the signer's (ZK-2)", () =>
    assertUnsatisfied(getCircuit(), { ...signals, position: BigInt(signals.position) + 2n ** 16n }, OUT_OF_RANGE));

  it("knows a signature under one scalar only (ZK-2)", () => {
    const signature = signals.signature.with(2, signals.signature[2] + SUBGROUP_ORDER);
    return assertUnsatisfied(getCircuit(), { ...signals, signature }, "EdDSAPoseidonVerifier");
  });
}

describe("the credential circuit", () => {
  let circuit;
  before(async () => {
    circuit = await load("credential");
  });

  const signalsOf = (verdict = {}, signingKey = signingKeys[2]) => {
    const credential = issueCredential(signingKey, { ...samples.credential.credential, ...verdict }, commitment);
    return credentialSignalsOf({ ...samples.credential, credential, issuers: signers });
  };
  const good = signalsOf();
  const nullifierOf = async (signals) => (await circuit.calculateWitness(signals, true)).slice(1, 3);

  it("meets every constraint on a good witness, with its signals in the published order (8419-R64, 8419-R65)", async () => {
    const witness = await circuit.calculateWitness(good, true);
    await circuit.checkConstraints(witness);

    const { subjectKey, level, claimDigest, expiresAt, issuerSetRoot, schemeId, epoch, admissionDomain, secret } = good;
    const signed = poseidon9([subjectKey, schemeId, level, claimDigest, expiresAt, commitment].flat());
    const nullifier = halvesOf(wordOf(poseidon7([secret, schemeId, admissionDomain, epoch, signed].flat())));
    const layout = [
      nullifier,
      subjectKey,
      level,
      claimDigest,
      expiresAt,
      issuerSetRoot,
      schemeId,
      epoch,
      admissionDomain,
    ];
    assert.deepEqual(witness.slice(1, 16), layout.flat().map(BigInt));
  });

  it("shows the same signals whichever attestor signed (8419-R69, 8419-R71)", async () => {
    const shown = async (key) => (await circuit.calculateWitness(signalsOf({}, key), true)).slice(1, 16);
    assert.deepEqual(await shown(signingKeys[0]), await shown(signingKeys[4]));
  });

  it("gives two credentials of one secret different nullifiers", async () => {
    assert.notDeepEqual(await nullifierOf(signalsOf({ level: 3 })), await nullifierOf(good));
  });

  describeSharedRules(() => circuit, good, {
    root: "issuerSetRoot",
    signed: ["subjectKey", "schemeId", "level", "claimDigest", "expiresAt", "secret"],
    words: ["claimDigest"],
    numbers: { level: 8n, expiresAt: 64n },
  });
});

describe("the predicate circuit", () => {
  let circuit;
  before(async () => {
    circuit = await load("predicate");
  });

  const { question } = samples.predicate;
  const record = (taskRef, changes = {}) => ({ taskRef, status: ACCEPTED, time: 150n, ...changes });
  const signalsOf = (records, k = 1, signingKey = signingKeys[3]) => {
    const batch = signBatch(signingKey, { ...samples.predicate.batch, records }, commitment);
    return predicateSignalsOf({ ...samples.predicate, batch, sources: signers, question: { ...question, k } });
  };
  const good = signalsOf([record(7n)]);
  const resultOf = async (signals) => (await circuit.calculateWitness(signals, true))[3];

  async function assertCount(records, count) {
    const signals = signalsOf(records);
    assert.deepEqual(
      [await resultOf({ ...signals, k: count }), await resultOf({ ...signals, k: count + 1 })],
      [1n, 0n],
    );
  }

  it("meets every constraint on a good witness, with its nullifier and signals as published (ZK-1, ZK-3)", async () => {
    const witness = await circuit.calculateWitness(good, true);
    await circuit.checkConstraints(witness);

    const { subjectKey, challenge, t0, t1, k, sourceSetRoot, schemeId, epoch, admissionDomain, secret } = good;
    const nullifier = halvesOf(wordOf(poseidon8([secret, schemeId, admissionDomain, epoch, challenge].flat())));
    const layout = [nullifier, 1, subjectKey, challenge, t0, t1, k, sourceSetRoot, schemeId, epoch, admissionDomain];
    assert.deepEqual(witness.slice(1, 18), layout.flat().map(BigInt));
  });

  it("shows neither the records, nor their number, nor the source (ZK-1)", async () => {
    const shown = async (signals) => (await circuit.calculateWitness(signals, true)).slice(1, 18);
    assert.deepEqual(
      await shown(signalsOf([record(1n), record(2n), record(3n)], 1, signingKeys[0])),
      await shown(good),
    );
  });

  it("counts accepted records from the window's first second to its last (ZK-1)", async () => {
    const times = [99n, 100n, 200n, 201n].map((time) => record(time, { time }));
    await assertCount([...times, record(1n, { status: 2 })], 2);
    await assertCount(
      [1n, 2n, 3n, 4n, 5n, 6n, 7n, 2n ** 128n - 1n].map((taskRef) => record(taskRef)),
      8,
    );
  });

  it("counts a task once, however often it is recorded (ZK-2)", () =>
    assertCount([record(0n, { status: 2 }), record(0n), record(5n), record(0n, { time: 151n })], 2));

  it("counts as the client says it will (ZK-1, ZK-2)", async () => {
    const any = fc.record({
      taskRef: fc.bigInt(0n, 5n),
      status: fc.constantFrom(0, 1, 1, 2),
      time: fc.bigInt(80n, 220n),
    });
    const property = fc.asyncProperty(fc.array(any, { maxLength: 8 }), (records) =>
      assertCount(records, countAccepted({ records }, question)),
    );
    await fc.assert(property, { seed: 8419, numRuns: 6 });
  });

  it("gives no answer for k = 0 without a source's signature, and no second nullifier for a second secret (ZK-2)", async () => {
    const empty = { ...signalsOf([]), k: 0 };
    assert.equal(await resultOf(empty), 1n);
    await assertUnsatisfied(circuit, { ...empty, subjectKey: nudged(empty.subjectKey) }, BAD_SIGNATURE);
    await assertUnsatisfied(circuit, { ...empty, secret: nudged(empty.secret) }, BAD_SIGNATURE);
  });

  it("does not let one field of a record overflow into the next (ZK-2)", async () => {
    // This packs to the same number as the rejected record that was signed.
    const rejected = signalsOf([record(7n, { status: 2 })]);
    const forged = { statuses: rejected.statuses.with(0, 1n), times: rejected.times.with(0, 150n + 2n ** 64n) };
    await assertUnsatisfied(circuit, { ...rejected, ...forged }, OUT_OF_RANGE);
  });

  describeSharedRules(() => circuit, good, {
    root: "sourceSetRoot",
    signed: ["subjectKey", "schemeId", "secret", "taskRefs", "statuses", "times"],
    words: ["challenge"],
    numbers: { t0: 64n, t1: 64n, k: 16n, taskRefs: 128n, statuses: 8n, times: 64n },
  });
});

describe("signing and proving", () => {
  const { credential, predicate } = samples;

  it("needs only a commitment to sign, and gives back nothing that would let the signer prove (ZK-5)", () => {
    const issued = issueCredential(signingKeys[0], credential.credential, commitment);
    assert.deepEqual(Object.keys(issued).sort(), [
      "claimDigest",
      "expiresAt",
      "level",
      "publicKey",
      "schemeId",
      "signature",
      "subjectKey",
    ]);

    const asSigner = { ...credential, credential: issued, issuers: signers, secret: signingKeys[0] };
    assert.throws(() => credentialSignalsOf(asSigner), /does not cover this content and this holder's secret/);
    assert.throws(() => predicateSignalsOf({ ...predicate, secret: wordOf(commitment) }), /this holder's secret/);
  });

  it("says in words what a circuit would refuse", () => {
    assert.throws(() => credentialSignalsOf({ ...credential, issuers: signers }), /not in the scheme's key set/);
    assert.throws(() => credentialSignalsOf({ ...credential, epoch: -1n }), /The epoch must be from 0 to 2\^64 - 1/);
    assert.throws(() => issueCredential(signingKeys[0], { ...credential.credential, level: 256 }, 1n), /level must be/);
    assert.throws(
      () => signBatch(signingKeys[0], { ...predicate.batch, records: Array(9) }, 1n),
      /8 records at most, not 9/,
    );
    assert.throws(() => commitmentOf("0x1234"), /must be 32 bytes/);
    assert.throws(() => keySetOf([]), /from 1 to 65536 keys, not 0/);
  });
});
