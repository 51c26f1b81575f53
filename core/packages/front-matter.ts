import { parseDocument } from "yaml";
import * as z from "zod";
import { quote } from "../formats/quote.ts";
import { conform, type Files, PackageError, textOf } from "./files.ts";

const MAX_LENGTH = 65_536;

/** A block that was pasted from a YAML file may bring its own marker along. */
const OPENING = /^\s*-{3}[ \t]*\n(-{3}[ \t]*\n(?=[\w-]+:))?/;
const CLOSING = /^(-{3}|\.{3})[ \t]*$/m;

/** A plain value with a colon or a hash in it. YAML refuses the one and cuts at the other, yet people mean the text. */
const UNQUOTED = /^(description[ \t]*:[ \t]+)([^\s"'|>].*(?:\n\s*[ \t]\S.*)*)/im;

const words = z.string().transform((text) => text.replace(/\s+/g, " ").trim() || undefined);

const FrontMatter = z.object({
  name: words.optional(),
  description: words.optional(),
  "allowed-tools": z.unknown().optional(),
});

/** The head of an Agent Skills document, or undefined if it has none. It describes a skill, and grants nothing. */
export function frontMatterOf(files: Files, path: string): z.infer<typeof FrontMatter> | undefined {
  const text = textOf(files, path).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  const [opening] = OPENING.exec(text) ?? [];
  if (opening === undefined) return undefined;

  const refusal = (why: string, next: string) =>
    new PackageError(`The front matter of ${quote(path)} ${why}.`, { next });
  const rest = text.slice(opening.length, MAX_LENGTH);
  const end = rest.search(CLOSING);
  if (end < 0) throw refusal("does not end", `Close it with a line of ---, within ${MAX_LENGTH} characters.`);

  const yaml = rest.slice(0, end).replace(UNQUOTED, (_, key, value) => `${key}'${value.replaceAll("'", "''")}'`);
  // Under this schema every value is text, so that `name: 007` stays as it is.
  const document = parseDocument(yaml, { schema: "failsafe", logLevel: "silent" });
  const [error] = document.errors;
  if (error) {
    const line = (error.linePos?.[0].line ?? 1) + opening.split("\n").length - 1;
    const fault = error.message.replace(/ at line .*/s, "");
    throw refusal(`is not YAML at line ${line}: ${quote(fault)}`, "Correct it. A value with a colon needs quotes.");
  }

  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch {
    throw refusal("has an alias that cannot be resolved", "Put a value that begins with * in quotes.");
  }
  if (value?.constructor !== Object) throw refusal("is not a list of fields", "Write each as `name: value`.");
  const fields = Object.entries(value).map(([key, field]) => [key.toLowerCase(), field]);
  return conform(Object.fromEntries(fields), FrontMatter, `The front matter of ${quote(path)}`);
}
