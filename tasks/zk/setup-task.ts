import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { keccak256 } from "viem";
import { FogaError } from "../../core/errors.ts";
import { areBuilt, buildKeys } from "../../core/zk/build-keys.ts";
import { CIRCUITS, type ProvingKeys } from "../../core/zk/circuits.ts";
import { ownKeysPlace, verificationKeyFor } from "../../node/keys/proving.ts";
import { command, shown } from "../terminal.ts";

export default function setupTask({ ptau, json }: { ptau?: string; json: boolean }) {
  return command(json, async (terminal) => {
    const keys = ownKeysPlace();
    const isNew = !areBuilt(keys);
    if (isNew || ptau !== undefined) refuseUnfit(keys, ptau);

    if (isNew) {
      terminal.line("This keeps the machine busy for a minute or more, and a local chain on it may answer late.");
      await buildKeys({ ...keys, ptau, entropy: randomBytes(32).toString("hex"), onProgress: terminal.line });
    }

    const vkHashes = CIRCUITS.map((circuit) => [circuit, keccak256(verificationKeyFor(circuit, false))] as const);
    terminal.line(`Your proving keys are ${isNew ? "now" : "already"} in ${shown(keys.folder)}.`);
    for (const [circuit, hash] of vkHashes) terminal.line(`  ${circuit.padEnd(10)}  ${hash}`);
    terminal.line(
      "Back that folder up. It holds no secret, but no other keys can prove to the verifiers made from it.",
    );
    terminal.document({ folder: keys.folder, isNew, vkHashes: Object.fromEntries(vkHashes) });
  });
}

/** Says now what the build would only find at its end. */
function refuseUnfit({ folder }: ProvingKeys, ptau?: string): void {
  if (ptau !== undefined && !statSync(ptau, { throwIfNoEntry: false })?.isFile()) {
    throw new FogaError(`There is no file ${ptau}.`, { next: "Give --ptau a ceremony's .ptau file, or leave it out." });
  }
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0)) {
    throw new FogaError(
      `${shown(folder)} is in use, and a setup replaces nothing: deployed verifiers may rest on it.`,
      {
        next: "Name a new folder in FOGA_ZK_DIR.",
      },
    );
  }
}
