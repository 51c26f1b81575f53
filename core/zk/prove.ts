import type { CircuitSignals } from "snarkjs";
import { concatHex, type Hex } from "viem";
import { FogaError } from "../errors.ts";
import { type Circuit, filesOf, type ProvingKeys } from "./circuits.ts";
import { engine } from "./engine.ts";
import { encodeG1, encodeG2, readVerificationKey } from "./verification-key.ts";
import { fitting, halvesOf, wordOf } from "./words.ts";

/** Where and when a proof is to count. */
export type Occasion = { admissionDomain: Hex; epoch: bigint };

export const occasionSignalsOf = ({ admissionDomain, epoch }: Occasion) => ({
  admissionDomain: halvesOf(admissionDomain),
  epoch: fitting(64, "The epoch", epoch),
});

/** Makes a Groth16 proof and verifies it. Both circuits' first two outputs are a nullifier; `rest` are the other public signals. */
export async function prove(keys: ProvingKeys, circuit: Circuit, signals: CircuitSignals) {
  const { groth16 } = (await engine()).snarkjs;
  const { witnessProgram, provingKey } = filesOf(keys, circuit);
  const { proof, publicSignals } = await groth16.fullProve(signals, witnessProgram, provingKey);

  if (!(await groth16.verify(readVerificationKey(keys, circuit), publicSignals, proof))) {
    throw new FogaError(`The ${circuit} circuit's proving key does not match its verification key.`, {
      next: `Restore ${keys.folder}. If it holds development keys, delete it and they are built again.`,
    });
  }
  const [high, low, ...rest] = publicSignals.map(BigInt) as [bigint, bigint, ...bigint[]];
  return {
    proof: concatHex([encodeG1(proof.pi_a), encodeG2(proof.pi_b), encodeG1(proof.pi_c)]),
    nullifier: wordOf((high << 128n) | low),
    rest,
  };
}
