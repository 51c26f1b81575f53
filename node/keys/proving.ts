import { join, resolve } from "node:path";
import type { Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { fogaHome } from "../../core/places.ts";
import { areBuilt, type OnProgress } from "../../core/zk/build-keys.ts";
import { CIRCUITS, type Circuit, type ProvingKeys } from "../../core/zk/circuits.ts";
import { developmentKeys } from "../../core/zk/development-keys.ts";
import { developmentVerificationKey, refuseDevelopmentKey, verificationKeyOf } from "../../core/zk/verification-key.ts";

/** Where `zk setup` keeps the user's keys. They cannot be made again, so this is no cache. */
export const ownKeysPlace = (): ProvingKeys => ({ folder: resolve(process.env.FOGA_ZK_DIR || join(fogaHome(), "zk")) });

/** The keys of the user's own setup, which every chain but a development one needs. */
export function ownKeys(): ProvingKeys {
  const keys = ownKeysPlace();
  if (!areBuilt(keys)) {
    throw new FogaError(
      `Anyone can forge proofs under the development keys, and ${keys.folder} has none of your own.`,
      {
        next: "Run `foga zk setup` once, or name the folder of an earlier setup in FOGA_ZK_DIR.",
      },
    );
  }
  for (const circuit of CIRCUITS) refuseDevelopmentKey(verificationKeyOf(keys, circuit), false);
  return keys;
}

/** The key that a verifier is deployed with on this kind of chain. */
export const verificationKeyFor = (circuit: Circuit, isDevelopment: boolean): Hex =>
  isDevelopment ? developmentVerificationKey(circuit) : verificationKeyOf(ownKeys(), circuit);

/** The keys that prove to that verifier. */
export const provingKeysFor = async (isDevelopment: boolean, onProgress?: OnProgress): Promise<ProvingKeys> =>
  isDevelopment ? developmentKeys({ onProgress }) : ownKeys();
