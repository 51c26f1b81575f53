import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { allArtifacts, artifactText, readArtifactsFrom } from "../core/world/bundle.ts";

/**
 * Tests deploy from the committed bundle, in which `--coverage` would see nothing. This builds the contracts with
 * Hardhat's probes and has the test process deploy those instead. Processes that the tests start keep the bundle.
 *
 * @param testFiles If there are any, only the folders of contracts/ that are named like theirs are built and measured.
 */
export async function instrumentBundle(hre: HardhatRuntimeEnvironment, testFiles: string[]): Promise<void> {
  const { root, artifacts, cache } = hre.config.paths;
  const folders = testFiles.map((file) => `${sep}${basename(dirname(file))}${sep}`);
  const sources = (await hre.solidity.getRootFilePaths()).filter(
    (path) => folders.length === 0 || folders.some((folder) => path.slice(root.length).includes(folder)),
  );
  if (sources.length > 0) await hre.tasks.getTask("build").run({ files: sources });

  const instrumented = join(cache, "instrumented");
  await mkdir(instrumented, { recursive: true });
  for (const artifact of allArtifacts()) {
    const file = `${artifact.contractName}.json`;
    if (sources.includes(join(root, artifact.sourceName))) {
      Object.assign(artifact, JSON.parse(await readFile(join(artifacts, artifact.sourceName, file), "utf8")));
    }
    await writeFile(join(instrumented, file), artifactText(artifact));
  }
  readArtifactsFrom(instrumented);
}
