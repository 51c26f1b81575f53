import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

/** At any depth, since a library keeps the licence of code that it took from another beside that code. */
const NOTICES = "**/{LICENSE,LICENCE,License,license,NOTICE}{,-*,.md,.txt}";

const PREFACE = `These libraries are linked into this folder's code. Where one is under Apache-2.0, or lets us choose that,
and does not give the text, it is that of the file LICENSE at the root of this package.`;

/** The licence of each library that one of these files belongs to. */
export function licencesOf(files: string[]): string {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const licences = [...new Set([...folders].map(licenceIn))].sort();
  return [PREFACE, ...licences].join(`\n\n${"-".repeat(80)}\n\n`);
}

function licenceIn(folder: string): string {
  const read = (file: string) => readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  if (/GPL/.test(license)) throw new Error(`${name} is under ${license}, so it must not be linked into the package.`);

  const texts = globSync(NOTICES, { cwd: folder, exclude: ["**/node_modules"] }).sort();
  if (texts.length === 0 && !/^Apache-2\.0( OR |$)/.test(license)) {
    throw new Error(`${name} has no text of its licence, ${license}, which must go with any copy of it.`);
  }
  return [`${name} ${version} (${license})`, ...texts.map((file) => `${file}:\n\n${read(file)}`)].join("\n\n");
}
