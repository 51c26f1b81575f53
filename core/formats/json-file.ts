import { readFile, stat } from "node:fs/promises";
import { applyEdits, modify, parse, printParseErrorCode, visit } from "jsonc-parser";
import type { z } from "zod";
import { FogaError } from "../errors.ts";
import { explainIssues } from "./schema-issues.ts";

/** A kind of file that people write or edit: what to call it, what it must hold, and what to do if it does not. */
type FileKind<Schema extends z.ZodType> = { noun: string; schema: Schema; next: string };

type Refuse = (why: string) => never;

const MAX_BYTES = 4 * 2 ** 20;
const MAX_DEPTH = 64;

/** People leave comments and trailing commas, and neither makes a file ambiguous. */
const LENIENT = { allowTrailingComma: true };

/** The content of a JSON file, or undefined if there is no such file. No message quotes a value, which may be secret. */
export async function readJsonFile<Schema extends z.ZodType>(
  path: string,
  { noun, schema, next }: FileKind<Schema>,
): Promise<z.output<Schema> | undefined> {
  function refuse(why: string): never {
    throw new FogaError(`${path} is not ${noun}: ${why}.`, { next });
  }

  const text = await readText(path, refuse);
  if (text === undefined) return undefined;
  assertUnambiguous(text, refuse);

  const json: unknown = parse(text, [], LENIENT);
  const { data, error } = schema.safeParse(json, { reportInput: true });
  return error ? refuse(explainIssues(schema, error)) : data;
}

async function readText(path: string, refuse: Refuse): Promise<string | undefined> {
  const unreadable = ({ code }: NodeJS.ErrnoException) =>
    code === "ENOENT" ? undefined : refuse(`it cannot be read (${code})`);
  const file = await stat(path).catch(unreadable);
  if (file === undefined) return undefined;
  if (!file.isFile()) refuse("it is not an ordinary file");
  if (file.size > MAX_BYTES) refuse(`it is larger than ${MAX_BYTES / 2 ** 20} MB`);

  const bytes = await readFile(path).catch(unreadable);
  try {
    return bytes && new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return refuse("it is not saved as UTF-8");
  }
}

/** `JSON.parse` would quote the text around an error, and let the later of two equal names win in silence. */
export function assertUnambiguous(text: string, refuse: Refuse): void {
  const open: Set<string>[] = [];
  const begin = () => {
    if (open.push(new Set()) > MAX_DEPTH) refuse(`it is nested more than ${MAX_DEPTH} deep`);
  };
  const end = () => void open.pop();

  visit(
    text,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(name, _offset, _length, line) {
        if (name === "__proto__") refuse(`line ${line + 1} has a field named ${name}`);
        if (open.at(-1)?.has(name)) refuse(`line ${line + 1} gives "${name}" a second time`);
        open.at(-1)?.add(name);
      },
      onError(code, _offset, _length, line, column) {
        const words = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        refuse(`it is not JSON at line ${line + 1}, column ${column + 1} (${words.toLowerCase()})`);
      },
    },
    LENIENT,
  );
}

/** A JSON text with these values set, each named by a path with dots. The rest keeps its layout and its comments. */
export function withValues(text: string, values: Record<string, string | string[] | boolean>): string {
  // A byte order mark counts as a space here, and would be an error to the parser.
  const start = text.length - text.trimStart().length;
  const [, indent = "  "] = /\n([ \t]+)"/.exec(text) ?? [];
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };

  let json = text.slice(start);
  for (const [path, value] of Object.entries(values)) {
    json = applyEdits(json, modify(json, path.split("."), value, { formattingOptions }));
  }
  return text.slice(0, start) + json;
}
