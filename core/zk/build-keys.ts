import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify, stripVTControlCharacters } from "node:util";
import { FogaError } from "../errors.ts";
import { CIRCUITS, CIRCUITS_DIR, type Circuit, filesOf, type ProvingKeys } from "./circuits.ts";
import type { SetupRequest } from "./setup/main.ts";

export type OnProgress = (message: string) => void;

export type BuildKeysOptions = {
  /** Where the keys go. It appears whole or not at all, and keys that are already there are never replaced. */
  folder: string;
  /** The setup's secret. Whoever learns it can forge proofs, so for real use draw it fresh and keep no copy. */
  entropy: string;
  /** A ceremony's prepared powers of tau, 2^14 or more. Without them, `entropy` alone decides the keys. */
  ptau?: string;
  onProgress?: OnProgress;
};

const UNFINISHED = ".unfinished-";
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

const pathOf = (specifier: string) => fileURLToPath(import.meta.resolve(specifier));

/**
 * Compiles both circuits and makes their keys, each in its own process.
 *
 * The work is done beside `folder` and then renamed, so a killed build leaves nothing that looks finished. When two
 * builds race, the first to finish stands and both callers get its keys.
 */
export async function buildKeys({ folder, ...setup }: BuildKeysOptions): Promise<ProvingKeys> {
  const keys = { folder: resolve(folder) };
  await mkdir(dirname(keys.folder), { recursive: true });
  await removeAbandoned(keys.folder);

  const draft = { folder: await mkdtemp(keys.folder + UNFINISHED) };
  try {
    const builds = CIRCUITS.map((circuit) => buildCircuit(draft, circuit, setup));
    await Promise.allSettled(builds);
    await Promise.all(builds);
    await rename(draft.folder, keys.folder).catch((error) => {
      if (!areBuilt(keys)) throw error;
    });
    return keys;
  } finally {
    await rm(draft.folder, { recursive: true, force: true });
  }
}

export const areBuilt = (keys: ProvingKeys) =>
  CIRCUITS.flatMap((circuit) => Object.values(filesOf(keys, circuit))).every(existsSync);

async function buildCircuit(keys: ProvingKeys, circuit: Circuit, options: Omit<BuildKeysOptions, "folder">) {
  const { entropy, ptau, onProgress } = options;

  onProgress?.(`Compiling the ${circuit} circuit`);
  const source = join(CIRCUITS_DIR, `${circuit}.circom`);
  const libraries = dirname(dirname(pathOf("circomlib/package.json")));
  const flags = ["--O2", "--r1cs", "--wasm", "--sym", "-l", libraries, "-o", keys.folder];
  await runNode(`The ${circuit} circuit does not compile`, [pathOf("circom2/cli.js"), source, ...flags]);

  onProgress?.(`Making the ${circuit} circuit's proving key`);
  const request: SetupRequest = { files: filesOf(keys, circuit), entropy, ptau: ptau && resolve(ptau) };
  await runNode(`The ${circuit} circuit's setup failed`, [pathOf("./setup/main.ts")], JSON.stringify(request));
}

async function runNode(failure: string, args: string[], input = "") {
  // circom runs in WebAssembly and sees files through its working folder, so that is the root.
  const running = promisify(execFile)(process.execPath, args, { cwd: parse(CIRCUITS_DIR).root });
  running.child.stdin?.end(input);
  await running.catch((cause: { stderr: string; signal: string | null }) => {
    const reason = stripVTControlCharacters(cause.stderr).trim() || `it was stopped by ${cause.signal}`;
    throw new FogaError(`${failure}: ${reason}`, { cause });
  });
}

/** Clears what killed builds left behind. A young draft may belong to a build that is still running. */
async function removeAbandoned(folder: string) {
  const parent = dirname(folder);
  for (const name of await readdir(parent)) {
    if (!name.startsWith(basename(folder) + UNFINISHED)) continue;
    const draft = await stat(join(parent, name), { throwIfNoEntry: false });
    if (draft && Date.now() - draft.mtimeMs > ABANDONED_AFTER_MS) {
      await rm(join(parent, name), { recursive: true, force: true });
    }
  }
}
