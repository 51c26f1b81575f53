import { readFile, stat } from "node:fs/promises";
import type { z } from "zod";
import { FogaError } from "../errors.ts";
import { explainIssues } from "./schema-issues.ts";

/** A kind of file that people write or edit: what to call it, what it must hold, and what to do if it does not. */
export type FileKind<Schema extends z.ZodType> = { noun: string; schema: Schema; next: string };

const MAX_BYTES = 4 * 2 ** 20;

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

  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    refuse("it is not JSON");
  }
  const { data, error } = schema.safeParse(json, { reportInput: true });
  return error ? refuse(explainIssues(schema, error)) : data;
}

async function readText(path: string, refuse: (why: string) => never): Promise<string | undefined> {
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

/** A JSON text with these values set, each named by a path with dots. */
export function withValues(text: string, values: Record<string, string>): string {
  const json = JSON.parse(text.trim());
  for (const [path, value] of Object.entries(values)) {
    const names = path.split(".");
    let block = json;
    for (const name of names.slice(0, -1)) block = block[name] ??= {};
    block[names.at(-1) ?? ""] = value;
  }
  return `${JSON.stringify(json, null, 2)}\n`;
}
