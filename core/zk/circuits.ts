import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CIRCUITS = ["credential", "predicate"] as const;
export type Circuit = (typeof CIRCUITS)[number];

export const CIRCUITS_DIR = fileURLToPath(new URL("../../circuits", import.meta.url));

/** The order of BN254's scalar field, in which both circuits compute. */
export const FIELD = 21888242871839275222246405745257275088548364400416034343698204186575808495617n;

/** One setup of both circuits: a folder that `buildKeys` has filled. */
export type ProvingKeys = { folder: string };

export const filesOf = ({ folder }: ProvingKeys, circuit: Circuit) => ({
  constraints: join(folder, `${circuit}.r1cs`),
  witnessProgram: join(folder, `${circuit}_js`, `${circuit}.wasm`),
  provingKey: join(folder, `${circuit}.zkey`),
  verificationKey: join(folder, `${circuit}.vk.json`),
});
