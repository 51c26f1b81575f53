/** What a packer fills in when the author says nothing. Other packers must arrive at the same bytes. */
import { quote } from "../formats/quote.ts";
import { type Files, MANIFEST, PackageError, textOf } from "./files.ts";

export const MARKDOWN_PROFILE = "llm-markdown-v1";
export const UNTITLED_SKILL = "Skill package.";

/** JSON text with all that is not ASCII escaped. */
export const asciiOnly = (json: string) =>
  json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** The usual name, else the README, else the only Markdown file at the top level. */
export function choosePrimary(files: Files, usual: string): string {
  if (files.has(usual)) return usual;

  const markdown = [...files.keys()].filter((path) => /^[^/]+\.(md|markdown)$/i.test(path));
  const [only] = markdown;
  if (only !== undefined && markdown.length === 1) return only;

  const miscased = markdown.find((path) => path.toLowerCase() === usual.toLowerCase());
  if (miscased !== undefined) throw misnamed(miscased, usual);
  if (files.has("README.md")) return "README.md";
  throw new PackageError(`The package has no ${usual}, and no other single Markdown file to stand for it.`, {
    next: `Add ${usual}, or name the primary document.`,
  });
}

type Generated = {
  name: string | undefined;
  primaryPath: string;
  /** The members that follow `schemaVersion` and `name`, given the primary document's title. */
  members(title: string): Record<string, string>;
  /** The title is left out when the primary document is confidential. */
  encrypted: readonly string[] | undefined;
};

/** The files with their own manifest, or with a generated one. */
export function withManifest(files: Files, { name, primaryPath, members, encrypted }: Generated): Files {
  if (files.has(MANIFEST)) return files;

  const miscased = [...files.keys()].find((path) => path.toLowerCase() === MANIFEST);
  if (miscased !== undefined) throw misnamed(miscased, MANIFEST);
  if (name === undefined)
    throw new PackageError(`The package has no ${MANIFEST}.`, { next: "Add one, or give a name." });

  const [firstLine = ""] = encrypted?.includes(primaryPath) ? [] : textOf(files, primaryPath).split(/[\r\n]/, 1);
  const manifest = { schemaVersion: "1.0", name, ...members(firstLine.replace(/^[# ]+/, "").trim()) };
  return new Map(files).set(MANIFEST, Buffer.from(asciiOnly(JSON.stringify(manifest, null, 2))));
}

const misnamed = (path: string, wanted: string) =>
  new PackageError(`${quote(path)} is not read as ${wanted}, because paths are case-sensitive.`, {
    next: `Rename it to ${wanted}.`,
  });
