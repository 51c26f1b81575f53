import { readFileSync } from "node:fs";
import { join } from "node:path";
import { concatHex, type Hex, numberToHex } from "viem";
import { FogaError } from "../errors.ts";
import { CIRCUITS, CIRCUITS_DIR, type Circuit, filesOf, type ProvingKeys } from "./circuits.ts";

type G1 = readonly string[];
type G2 = readonly (readonly string[])[];

/** A verification key as snarkjs writes it. */
type VerificationKeyJson = { vk_alpha_1: G1; vk_beta_2: G2; vk_gamma_2: G2; vk_delta_2: G2; IC: readonly G1[] };

/** The committed half of the development setup: its verification keys, without the proving keys. */
export const COMMITTED_KEYS: ProvingKeys = { folder: join(CIRCUITS_DIR, "development-keys") };

const words = (numbers: readonly string[]) => concatHex(numbers.map((n) => numberToHex(BigInt(n), { size: 32 })));

/** Points as the precompiles read them: without the projective coordinate, and with imaginary parts first. */
export const encodeG1 = (point: G1) => words(point.slice(0, 2));
export const encodeG2 = (point: G2) => words(point.slice(0, 2).flatMap((coordinate) => coordinate.toReversed()));

/** The bytes that `Groth16Verifier` is deployed with. Their keccak is a scheme's `vkHash`. */
export function encodeVerificationKey(key: VerificationKeyJson): Hex {
  return concatHex([
    encodeG2(key.vk_delta_2),
    encodeG1(key.vk_alpha_1),
    encodeG2(key.vk_beta_2),
    ...key.IC.slice(0, 1).map(encodeG1),
    encodeG2(key.vk_gamma_2),
    ...key.IC.slice(1).map(encodeG1),
  ]);
}

export const readVerificationKey = (keys: ProvingKeys, circuit: Circuit): VerificationKeyJson =>
  JSON.parse(readFileSync(filesOf(keys, circuit).verificationKey, "utf8"));

export const verificationKeyOf = (keys: ProvingKeys, circuit: Circuit): Hex =>
  encodeVerificationKey(readVerificationKey(keys, circuit));

/** FORGEABLE: it comes from a public seed, so anyone can make a proof of anything pass it. */
export const developmentVerificationKey = (circuit: Circuit): Hex => verificationKeyOf(COMMITTED_KEYS, circuit);

/** Whether a key shares a secret with the development setup. One is enough to forge, whatever the circuit. */
export function isDevelopmentKey(verificationKey: Hex): boolean {
  return CIRCUITS.map((circuit) => readVerificationKey(COMMITTED_KEYS, circuit))
    .flatMap((key) => [encodeG1(key.vk_alpha_1), encodeG2(key.vk_delta_2)])
    .some((point) => verificationKey.toLowerCase().includes(point.slice(2)));
}

/** Call it before a key is deployed or relied on. */
export function refuseDevelopmentKey(verificationKey: Hex, isDevelopmentChain: boolean): void {
  if (isDevelopmentChain || !isDevelopmentKey(verificationKey)) return;
  throw new FogaError(
    "Anyone can forge proofs under the development verification key, and this is not a development chain.",
    {
      next: "Use a development chain, or keys of your own from `foga zk setup`.",
    },
  );
}
