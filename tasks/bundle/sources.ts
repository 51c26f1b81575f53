import { hash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, posix, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { type Artifact, buildOfBundle } from "../../core/world/bundle.ts";

/** solc's standard JSON input. */
export type SolcInput = {
  language: "Solidity";
  settings: Record<string, unknown>;
  sources: Record<string, { content: string }>;
};

/** The folder that holds contracts/, in a checkout and in the installed package alike. */
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const LIBRARY = "@openzeppelin/contracts";
const IMPORT = /^import\s[^"']*["']([^"']+)["']/gm;

export const hashOfText = (text: string): Hex => `0x${hash("sha256", text)}`;

/** Covers the file, all that it imports, the settings and the compiler. */
export const hashOfInput = (version: string, input: object) => hashOfText(JSON.stringify([version, input]));

/** Files of structs, errors and internal libraries have no ABI or code of their own. */
export const hasOutput = (source: string) =>
  /^(contract|interface) /m.test(source) || /^library .*\bfunction [^;{]*\b(external|public)\b[^;{]*\{/ms.test(source);

/** The files that the bundle must have artifacts of. */
export const bundledSources = (root = ROOT): string[] =>
  globSync("contracts/**/*.sol", { cwd: root, exclude: ["contracts/mocks", "**/*.t.sol"] })
    .map((path) => path.replaceAll(sep, "/"))
    .filter((path) => hasOutput(readFileSync(join(root, path), "utf8")));

/**
 * The very input that an artifact was compiled from, put together without a compiler or a build. Files are named as
 * Hardhat names them, and the artifact's input hash shows that nothing differs.
 */
export function inputOf({ sourceName, inputSourceName, inputHash }: Artifact, root = ROOT): SolcInput {
  const require = createRequire(import.meta.url);
  const manifest = require.resolve(`${LIBRARY}/package.json`);
  const library = `npm/${LIBRARY}@${require(manifest).version}`;
  const refuse = (why: string) =>
    new FogaError(`The bundle was not made from ${sourceName} as it is now: ${why}.`, {
      next: "In a checkout, run `npm run bundle`. Otherwise install the package again.",
    });

  function read(name: string): string {
    const isOurs = name.startsWith("project/");
    const path = isOurs
      ? join(root, name.slice("project".length))
      : join(dirname(manifest), name.slice(library.length));
    try {
      return readFileSync(path, "utf8");
    } catch {
      throw refuse(`${path} cannot be read`);
    }
  }

  // A map's loop also visits what is added to it on the way.
  const files = new Map([[inputSourceName, read(inputSourceName)]]);
  for (const [name, content] of files) {
    for (const [, path = ""] of content.matchAll(IMPORT)) {
      const imported = path.startsWith(".") ? posix.join(posix.dirname(name), path) : path.replace(LIBRARY, library);
      if (!files.has(imported)) files.set(imported, read(imported));
    }
  }

  const { version, settings } = buildOfBundle();
  const sorted = [...files].sort(([a], [b]) => a.localeCompare(b, "en"));
  const usesLibrary = sorted.some(([name]) => name.startsWith(library));
  const input: SolcInput = {
    language: "Solidity",
    settings: { ...settings, remappings: usesLibrary ? [`project/:${LIBRARY}/=${library}/`] : [] },
    sources: Object.fromEntries(sorted.map(([name, content]) => [name, { content }])),
  };
  if (hashOfInput(version, input) !== inputHash) throw refuse("it, a file that it imports or a setting has changed");
  return input;
}
