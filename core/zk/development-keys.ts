import { hash } from "node:crypto";
import { existsSync, globSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FogaError } from "../errors.ts";
import { cacheDir } from "../places.ts";
import { areBuilt, buildKeys, type OnProgress } from "./build-keys.ts";
import { CIRCUITS, CIRCUITS_DIR, type ProvingKeys } from "./circuits.ts";
import { developmentVerificationKey, verificationKeyOf } from "./verification-key.ts";

/** Public on purpose, so that every checkout makes the same keys. It also lets anyone forge proofs under them. */
export const DEVELOPMENT_SEED = "FOGA development setup: public, forgeable, for local chains only";

const TOOLS = ["circom2", "circomlib", "snarkjs"];

/** The FORGEABLE development keys, built on first use and then shared by every checkout of these circuits. */
export async function developmentKeys({ onProgress }: { onProgress?: OnProgress } = {}): Promise<ProvingKeys> {
  const keys = { folder: join(cacheDir(), "zk", fingerprint()) };
  // Keys arrive whole, so a folder that lacks some has been thinned by a cleaner of caches.
  if (existsSync(keys.folder) && !areBuilt(keys)) rmSync(keys.folder, { recursive: true, force: true });
  if (!areBuilt(keys)) {
    onProgress?.(`Building the development proving keys, once, in ${keys.folder}. They are forgeable: local use only.`);
    await buildKeys({ ...keys, entropy: DEVELOPMENT_SEED, onProgress });
  }

  for (const circuit of CIRCUITS) {
    if (verificationKeyOf(keys, circuit) === developmentVerificationKey(circuit)) continue;
    throw new FogaError(`The ${circuit} circuit no longer gives the verification key that is committed for it.`, {
      next: "If you changed the circuit, run `node scripts/commit-development-keys.ts` and deploy a new world.",
    });
  }
  return keys;
}

/** Covers the circuits, the code and the tools that build them, and the verification keys that they should give. */
function fingerprint(): string {
  const textsIn = (cwd: string, pattern: string) =>
    globSync(pattern, { cwd })
      .sort()
      .map((file) => readFileSync(join(cwd, file), "utf8"));
  const { dependencies } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  const inputs = [
    textsIn(CIRCUITS_DIR, "**/*.circom"),
    textsIn(fileURLToPath(new URL(".", import.meta.url)), "setup/*"),
    TOOLS.map((tool) => dependencies[tool]),
    CIRCUITS.map(developmentVerificationKey),
  ];
  return hash("sha256", JSON.stringify(inputs)).slice(0, 16);
}
