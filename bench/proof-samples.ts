import { keccakText } from "../core/formats/json.ts";
import { filesOf, type ProvingKeys } from "../core/zk/circuits.ts";
import { type CredentialWitness, credentialSignalsOf, issueCredential } from "../core/zk/credential.ts";
import { engine } from "../core/zk/engine.ts";
import { commitmentOf, keySetOf, publicKeyOf } from "../core/zk/key-set.ts";
import { ACCEPTED, type PredicateWitness, predicateSignalsOf, signBatch } from "../core/zk/predicate.ts";

/** A good witness for each circuit, about nobody. */
export function sampleWitnesses(): { credential: CredentialWitness; predicate: PredicateWitness } {
  const [signingKey, secret] = [keccakText("sample signer"), keccakText("sample holder")];
  const [subjectKey, schemeId] = [keccakText("sample subject"), keccakText("sample scheme")];
  const signers = keySetOf([publicKeyOf(signingKey)]);
  const shared = { secret, admissionDomain: keccakText("sample domain"), epoch: 1n };

  const verdict = { subjectKey, schemeId, level: 4, claimDigest: keccakText("sample claim"), expiresAt: 2n ** 32n };
  const records = [{ taskRef: 1n, status: ACCEPTED, time: 150n }];
  return {
    credential: { ...shared, issuers: signers, credential: issueCredential(signingKey, verdict, commitmentOf(secret)) },
    predicate: {
      ...shared,
      sources: signers,
      batch: signBatch(signingKey, { subjectKey, schemeId, records }, commitmentOf(secret)),
      question: { challenge: keccakText("sample challenge"), t0: 100n, t1: 200n, k: 1 },
    },
  };
}

/**
 * The floor of a benchmark: as many proofs of each circuit as the genesis makes, by snarkjs alone. It gives the
 * milliseconds that they took, without loading and signing. Call it twice for a warm figure, then `releaseProver`.
 */
export async function proveSamples(keys: ProvingKeys): Promise<number> {
  const { groth16 } = (await engine()).snarkjs;
  const { credential, predicate } = sampleWitnesses();
  const signals = { credential: credentialSignalsOf(credential), predicate: predicateSignalsOf(predicate) };

  const start = performance.now();
  for (const circuit of ["credential", "credential", "predicate", "predicate", "predicate"] as const) {
    const { witnessProgram, provingKey } = filesOf(keys, circuit);
    await groth16.fullProve(signals[circuit], witnessProgram, provingKey);
  }
  return performance.now() - start;
}
