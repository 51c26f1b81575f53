import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Abi, Hex } from "viem";

type CodeRanges = { start: number; length: number }[];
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

export const BUNDLE_DIR = fileURLToPath(new URL("../generated", import.meta.url));

const ARTIFACTS_DIR = join(BUNDLE_DIR, "artifacts");

export function artifactOf(contractName: string): Artifact {
  return JSON.parse(readFileSync(join(ARTIFACTS_DIR, `${contractName}.json`), "utf8"));
}

export function allArtifacts(): Artifact[] {
  return readdirSync(ARTIFACTS_DIR)
    .sort()
    .map((file) => artifactOf(basename(file, ".json")));
}

/** One hash over the whole build. */
export function bundleHash(): Hex {
  const hash = createHash("sha256");
  for (const file of readdirSync(ARTIFACTS_DIR).sort()) hash.update(readFileSync(join(ARTIFACTS_DIR, file)));
  return `0x${hash.digest("hex")}`;
}
