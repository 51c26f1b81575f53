/** Makes one circuit's keys, in a process of its own. The request comes on stdin, where no other user can read it. */
import { rm, writeFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import type { filesOf } from "../circuits.ts";
import { engine } from "../engine.ts";
import { provingKeyFrom } from "./trapdoor.ts";

export type SetupRequest = { files: ReturnType<typeof filesOf>; entropy: string; ptau?: string };

const { files, entropy, ptau } = (await json(process.stdin)) as SetupRequest;

/** The second phase on top of a ceremony's first. snarkjs mixes the system's randomness into the entropy. */
async function contributeTo(powersOfTau: string) {
  const { zKey } = (await engine()).snarkjs;
  const unfinished = `${files.provingKey}.unfinished`;
  // snarkjs reports an unfit file only to its logger.
  const ignore = () => {};
  await zKey.newZKey(files.constraints, powersOfTau, unfinished, { debug: ignore, info: ignore, error: fail });
  await zKey.contribute(unfinished, files.provingKey, "foga", entropy);
  await rm(unfinished);
}

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

try {
  if (ptau === undefined) await writeFile(files.provingKey, await provingKeyFrom(files.constraints, entropy));
  else await contributeTo(ptau);

  const { vk_alphabeta_12: _derived, ...key } = await (await engine()).snarkjs.zKey.exportVerificationKey(
    files.provingKey,
  );
  await writeFile(files.verificationKey, `${JSON.stringify(key, null, 2)}\n`);
} catch (error) {
  fail((error as Error).message);
}
// The reader of constraint files starts threads that it gives no way to end.
process.exit(0);
