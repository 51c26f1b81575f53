/**
 * Brings core/generated/ up to date with contracts/, compiling only the files whose input changed.
 *
 *   npm run bundle                  every stale file
 *   npm run bundle -- tenders cell  only these folders
 *   npm run bundle -- --mocks       also the test counterparts in contracts/mocks/, which stay out of the bundle
 *   npm run bundle -- --force       every file, stale or not
 *   npm run bundle -- --jobs 1      this many compilers at once, instead of one a core
 */
import { glob, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join, relative, sep } from "node:path";
import { parseArgs } from "node:util";
import hre from "hardhat";
import type { CompilationJob } from "hardhat/types/solidity";
import { saveJson } from "../core/files.ts";
import { type Artifact, allArtifacts, artifactText, BUILD_PATH, BUNDLE_DIR, type Build } from "../core/world/bundle.ts";
import { hashOfInput, hashOfText, hasOutput } from "../tasks/bundle/sources.ts";
import { digestSources, SOURCES_DIGEST } from "../tasks/world/fresh-bundle.ts";

const MAX_CODE_BYTES = 24_576;

const { values: flags, positionals: folders } = parseArgs({
  options: { mocks: { type: "boolean" }, force: { type: "boolean" }, jobs: { type: "string" } },
  allowPositionals: true,
});

const sourceNameOf = (path: string) => relative(hre.config.paths.root, path).replaceAll(sep, "/");
const artifactsOf = (path: string) => join(hre.config.paths.artifacts, sourceNameOf(path));
const isMock = (sourceName: string) => sourceName.startsWith("contracts/mocks/");
const isChosen = (sourceName: string) =>
  folders.length === 0 || folders.some((name) => sourceName.includes(`/${name}/`));
const filesOf = (name: string) => ({
  artifact: join(BUNDLE_DIR, "artifacts", `${name}.json`),
  abi: join(BUNDLE_DIR, "abis", `${name}.ts`),
});

async function saveBuild(job: CompilationJob) {
  const settings = { ...(await job.getSolcInput()).settings, remappings: [] };
  const build: Build = { version: job.solcConfig.version, longVersion: job.solcLongVersion, settings };
  await saveJson(BUILD_PATH, build);
}

async function staleSources(paths: string[], bundled: Artifact[]) {
  const jobs = await hre.solidity.getCompilationJobs(paths, { force: true, quiet: true });
  if (!jobs.success) throw new Error(`${sourceNameOf(jobs.rootFilePath)}: ${jobs.formattedReason}`);

  const [anyJob] = jobs.compilationJobsPerFile.values();
  if (anyJob) await saveBuild(anyJob);

  const current = new Set(flags.force ? [] : bundled.map((artifact) => artifact.inputHash));
  const stale = new Map<string, Artifact["inputHash"]>();
  for (const [path, job] of jobs.compilationJobsPerFile) {
    const inputHash = hashOfInput(job.solcConfig.version, await job.getSolcInput());
    if (!current.has(inputHash)) stale.set(path, inputHash);
  }
  return stale;
}

/** A few files at a time, so that progress shows and their results are kept even if a later file fails. */
async function compile(paths: string[], onBuilt?: (path: string) => Promise<void>) {
  const concurrency = Number(flags.jobs ?? availableParallelism());
  const width = concurrency === 1 ? 1 : concurrency * 4;
  for (let done = 0; done < paths.length; done += width) {
    const results = await hre.solidity.build(paths.slice(done, done + width), { quiet: true, concurrency });
    if (!hre.solidity.isSuccessfulBuildResult(results)) throw new Error(results.formattedReason);

    const failed = [...results].find(([, result]) => "errors" in result);
    if (failed) throw new Error(`${sourceNameOf(failed[0])} does not compile.`);
    for (const path of results.keys()) await onBuilt?.(path);
  }
}

async function emit(path: string, artifactPath: string, inputHash: Artifact["inputHash"]) {
  const { _format, buildInfoId, ...built } = JSON.parse(await readFile(artifactPath, "utf8"));
  const artifact: Artifact = { ...built, sourceHash: hashOfText(await readFile(path, "utf8")), inputHash };
  const { contractName: name, abi, deployedBytecode } = artifact;

  const size = deployedBytecode.length / 2 - 1;
  if (size > MAX_CODE_BYTES) throw new Error(`${name} is ${size} bytes; a contract may have ${MAX_CODE_BYTES}.`);

  const entries = abi.map((entry) => `  ${JSON.stringify(entry)},\n`).join("");
  await writeFile(filesOf(name).artifact, artifactText(artifact));
  await writeFile(filesOf(name).abi, `export const ${name}Abi = [\n${entries}] as const;\n`);
  console.error(`  bundled ${name}${size > 0 ? ` (${size} bytes)` : ""}`);
}

async function remove(artifacts: Artifact[]) {
  for (const { contractName } of artifacts) {
    for (const file of Object.values(filesOf(contractName))) await rm(file, { force: true });
  }
}

async function main() {
  for (const folder of ["artifacts", "abis"]) await mkdir(join(BUNDLE_DIR, folder), { recursive: true });

  const chosen = (await hre.solidity.getRootFilePaths()).filter((path) => isChosen(sourceNameOf(path)));
  const sources: string[] = [];
  for (const path of chosen) {
    if (!isMock(sourceNameOf(path)) && hasOutput(await readFile(path, "utf8"))) sources.push(path);
  }

  const bundled = allArtifacts().filter(({ sourceName }) => isChosen(sourceName));
  await remove(bundled.filter(({ sourceName }) => !sources.some((path) => sourceNameOf(path) === sourceName)));

  const stale = await staleSources(sources, bundled);
  for (const path of stale.keys()) await rm(artifactsOf(path), { recursive: true, force: true });
  if (stale.size > 0) console.error(`Compiling ${stale.size} changed Solidity files...`);
  await compile([...stale.keys()], async (path) => {
    await remove(bundled.filter(({ sourceName }) => sourceName === sourceNameOf(path)));
    const folder = artifactsOf(path);
    for await (const file of glob("*.json", { cwd: folder }))
      await emit(path, join(folder, file), stale.get(path) ?? "0x");
  });

  if (folders.length === 0) await writeFile(SOURCES_DIGEST, digestSources());

  if (flags.mocks) {
    console.error("Building the test counterparts...");
    await compile(chosen.filter((path) => isMock(sourceNameOf(path))));
  }
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
