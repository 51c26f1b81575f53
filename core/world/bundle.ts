import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Abi, Hex } from "viem";

export type CodeRanges = { start: number; length: number }[];
type LinkReferences = Record<string, Record<string, CodeRanges>>;

/** The compiler's output for one contract, library or interface. */
export type Artifact = {
  contractName: string;
  sourceName: string;
  inputSourceName: string;
  abi: Abi;
  bytecode: Hex;
  deployedBytecode: Hex;
  linkReferences: LinkReferences;
  deployedLinkReferences: LinkReferences;
  immutableReferences: Record<string, CodeRanges>;
  /** SHA-256 of the source file. */
  sourceHash: Hex;
  /** SHA-256 of the compiler's version and its whole input: the file, its imports and the settings. */
  inputHash: Hex;
};

/** How every artifact was made. The settings are solc's, with the remappings of a file that imports nothing. */
export type Build = { version: string; longVersion: string; settings: Record<string, unknown> };

export const BUNDLE_DIR = fileURLToPath(new URL("../generated", import.meta.url));

export const BUILD_PATH = join(BUNDLE_DIR, "compiler.json");

let artifactsDir = join(BUNDLE_DIR, "artifacts");

/** Has this process use another build of the same sources, such as one that is instrumented for coverage. */
export function readArtifactsFrom(folder: string): void {
  artifactsDir = folder;
}

export const buildOfBundle = (): Build => JSON.parse(readFileSync(BUILD_PATH, "utf8"));

export const isBundled = (contractName: string) => existsSync(join(artifactsDir, `${contractName}.json`));

export function artifactOf(contractName: string): Artifact {
  return JSON.parse(readFileSync(join(artifactsDir, `${contractName}.json`), "utf8"));
}

export function allArtifacts(): Artifact[] {
  return readdirSync(artifactsDir)
    .sort()
    .map((file) => artifactOf(basename(file, ".json")));
}

export const artifactText = (artifact: Artifact) => `${JSON.stringify(artifact)}\n`;

/** One hash over the whole build: the SHA-256 of the artifacts' files, in the order of their names. */
export function bundleHash(artifacts = allArtifacts()): Hex {
  const hash = createHash("sha256");
  for (const artifact of artifacts) hash.update(artifactText(artifact));
  return `0x${hash.digest("hex")}`;
}
