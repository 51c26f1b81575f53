/** Writes circuits/development-keys/ afresh. Run it after changing a circuit, and commit the result. */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildKeys } from "../core/zk/build-keys.ts";
import { CIRCUITS, filesOf } from "../core/zk/circuits.ts";
import { DEVELOPMENT_SEED } from "../core/zk/development-keys.ts";
import { COMMITTED_KEYS, readVerificationKey } from "../core/zk/verification-key.ts";

const warning = "FORGEABLE. This key comes from a public seed, so anyone can prove anything to it. Local chains only.";

const scratch = await mkdtemp(join(tmpdir(), "foga-keys-"));
const keys = await buildKeys({ folder: join(scratch, "keys"), entropy: DEVELOPMENT_SEED, onProgress: console.error });
for (const circuit of CIRCUITS) {
  const labelled = { warning, ...readVerificationKey(keys, circuit) };
  await writeFile(filesOf(COMMITTED_KEYS, circuit).verificationKey, `${JSON.stringify(labelled, null, 2)}\n`);
}
await rm(scratch, { recursive: true });
