import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { FogaError } from "../../core/errors.ts";
import { modulePath } from "../../core/places.ts";
import { type Artifact, allArtifacts, artifactText, bundleHash } from "../../core/world/bundle.ts";
import { only } from "./only.ts";
import { type Compile, compile as solc } from "./solc.ts";
import { bundledSources, hashOfText, inputOf, type SolcInput } from "./sources.ts";

type Choice = { only?: string; sample?: number };

type Options = Choice & {
  artifacts?: Artifact[];
  /** The folder that holds contracts/. */
  root?: string;
  compile?: Compile;
  onCompiled?(sourceName: string, done: number, total: number): void;
};

/** Checks every source against the bundle by its hash, then compiles the chosen ones again: all, unless told. */
export async function reproduceBundle({ artifacts = allArtifacts(), root, compile = solc, ...options }: Options = {}) {
  const hash = bundleHash(artifacts);
  const chosen = chooseSources(artifacts, hash, options);
  const { inputs, faults } = await checkSources(artifacts, root);

  const recompiled: string[] = [];
  const rebuilt = new Map<string, Artifact>();
  async function recompile(sourceName: string, input: SolcInput) {
    const bundled = artifacts.filter((artifact) => artifact.sourceName === sourceName);
    for (const compiled of await compile(input, `project/${sourceName}`)) {
      const artifact = bundled.find(({ contractName }) => contractName === compiled.contractName);
      if (artifact) rebuilt.set(artifact.contractName, { ...artifact, ...compiled });
      else faults.push(`${sourceName} defines ${compiled.contractName}, which the bundle lacks.`);
    }
    for (const artifact of bundled) {
      const again = rebuilt.get(artifact.contractName);
      if (again && artifactText(again) === artifactText(artifact)) continue;
      faults.push(`The bundle's ${artifact.contractName} is not what ${sourceName} compiles to.`);
    }
    recompiled.push(sourceName);
    options.onCompiled?.(sourceName, recompiled.length, chosen.size);
  }
  // Compiling takes minutes, and could only repeat a fault that is known already.
  const work = faults.length > 0 ? [] : [...inputs].filter(([sourceName]) => chosen.has(sourceName));
  await Promise.all(work.map(([sourceName, input]) => recompile(sourceName, input)));

  const again = artifacts.flatMap(({ contractName }) => rebuilt.get(contractName) ?? []);
  return {
    schema: "foga.bundle-check/1",
    ok: faults.length === 0,
    bundleHash: hash,
    /** Only a whole compile has a hash of its own. */
    rebuiltHash: again.length === artifacts.length ? bundleHash(again) : null,
    sources: new Set(artifacts.map(sourceOf)).size,
    recompiled: recompiled.sort(),
    faults: faults.sort(),
  };
}

const sourceOf = ({ sourceName }: Artifact) => sourceName;

/** A sample is seeded by the bundle's hash: the same for everyone, and another after any change. */
function chooseSources(artifacts: Artifact[], hash: string, choice: Choice): Set<string> {
  const { only: list, sample } = choice;
  if (list === undefined && sample === undefined) return new Set(artifacts.map(sourceOf));

  const namesOf = ({ contractName, sourceName }: Artifact) => [contractName, sourceName, ...sourceName.split("/")];
  const next = "Name contracts, their files, or folders of contracts/. `bundle info --json` lists them.";
  const named = list === undefined ? [] : only(artifacts, list, namesOf, next);

  const withCode = new Set(artifacts.filter(({ bytecode }) => bytecode !== "0x").map(sourceOf));
  const shuffled = [...withCode].sort((a, b) => (hashOfText(hash + a) < hashOfText(hash + b) ? -1 : 1));
  return new Set([...named.map(sourceOf), ...shuffled.slice(0, sample ?? 0)]);
}

async function checkSources(artifacts: Artifact[], root?: string) {
  const inputs = new Map<string, SolcInput>();
  const faults = new Set<string>();

  for (const artifact of artifacts) {
    const { contractName, sourceName, inputSourceName, sourceHash, abi } = artifact;
    const typed = await import(pathToFileURL(modulePath(`core/generated/abis/${contractName}`)).href).catch(() => ({}));
    if (!isDeepStrictEqual(typed[`${contractName}Abi`], abi)) {
      faults.add(`The typed ABI of ${contractName} is not its artifact's.`);
    }
    try {
      const input = inputOf(artifact, root);
      inputs.set(sourceName, input);
      const content = input.sources[inputSourceName]?.content ?? "";
      if (hashOfText(content) !== sourceHash) faults.add(`${contractName} records another hash of ${sourceName}.`);
    } catch (error) {
      if (!(error instanceof FogaError)) throw error;
      faults.add(error.message);
    }
  }

  for (const path of bundledSources(root)) {
    if (!artifacts.some(({ sourceName }) => sourceName === path)) faults.add(`${path} is not in the bundle.`);
  }
  return { inputs, faults: [...faults] };
}
