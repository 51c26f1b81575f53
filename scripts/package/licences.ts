import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

/** The licence of each library that one of these files belongs to. */
export function licencesOf(files: string[]): string {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  return [...new Set([...folders].map(licenceIn))].sort().join(`\n\n${"-".repeat(80)}\n\n`);
}

function licenceIn(folder: string): string {
  const read = (file: string) => readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  if (/GPL/.test(license)) throw new Error(`${name} is under ${license}, so it must not be linked into the package.`);
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}
