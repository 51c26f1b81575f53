import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify, stripVTControlCharacters } from "node:util";
import { FogaError } from "../errors.ts";
import { modulePath } from "../places.ts";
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
  /** Where the circuits' sources are, if they are not the shipped ones. */
  circuitsDir?: string;
  onProgress?: OnProgress;
};

const DRAFT = ".draft-";

const pathOf = (specifier: string) => fileURLToPath(import.meta.resolve(specifier));

/**
 * Compiles both circuits and makes their keys, each in its own process.
 *
 * The work is done in a draft beside `folder` and then renamed, so a killed build leaves nothing that looks finished
 * and no lock to break. When builds race, the first to finish stands and every caller gets its keys.
 */
export async function buildKeys({ folder, ...setup }: BuildKeysOptions): Promise<ProvingKeys> {
  const keys = { folder: resolve(folder) };
  const draft = await startDraft(keys);
  try {
    const builds = CIRCUITS.map((circuit) => buildCircuit(draft, circuit, setup));
    await Promise.allSettled(builds);
    await Promise.all(builds);
    await rename(draft.folder, keys.folder);
  } catch (error) {
    await rm(draft.folder, { recursive: true, force: true });
    if (!areBuilt(keys)) throw error;
  }
  await removeDrafts(keys);
  return keys;
}

export const areBuilt = (keys: ProvingKeys) =>
  CIRCUITS.flatMap((circuit) => Object.values(filesOf(keys, circuit))).every(existsSync);

async function buildCircuit(keys: ProvingKeys, circuit: Circuit, options: Omit<BuildKeysOptions, "folder">) {
  const { entropy, ptau, circuitsDir = CIRCUITS_DIR, onProgress } = options;

  onProgress?.(`Compiling the ${circuit} circuit`);
  const source = resolve(circuitsDir, `${circuit}.circom`);
  const libraries = dirname(dirname(pathOf("circomlib/package.json")));
  const flags = ["--O2", "--r1cs", "--wasm", "--sym", "-l", libraries, "-o", keys.folder];
  await runNode(`The ${circuit} circuit does not compile`, [pathOf("circom2/cli.js"), source, ...flags]);

  onProgress?.(`Making the ${circuit} circuit's proving key`);
  const request: SetupRequest = { files: filesOf(keys, circuit), entropy, ptau: ptau && resolve(ptau) };
  await runNode(`The ${circuit} circuit's setup failed`, [modulePath("core/zk/setup/main")], JSON.stringify(request));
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

async function startDraft({ folder }: ProvingKeys): Promise<ProvingKeys> {
  try {
    await mkdir(dirname(folder), { recursive: true });
    return { folder: await mkdtemp(folder + DRAFT) };
  } catch (cause) {
    throw new FogaError(`Proving keys cannot be written in ${dirname(folder)}.`, {
      next: "Choose a folder that you can write to. For the development keys, set FOGA_CACHE_DIR.",
      cause,
    });
  }
}

/** Once the keys exist, any other draft is a killed build's or a loser's. A loser that is still writing clears its own. */
async function removeDrafts({ folder }: ProvingKeys) {
  const parent = dirname(folder);
  const drafts = (await readdir(parent)).filter((name) => name.startsWith(basename(folder) + DRAFT));
  await Promise.allSettled(drafts.map((name) => rm(join(parent, name), { recursive: true })));
}
