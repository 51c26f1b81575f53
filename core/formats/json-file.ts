import { readFile } from "node:fs/promises";
import type { z } from "zod";
import { FogaError } from "../errors.ts";

/** A kind of file that people write or edit. */
export type FileKind<Schema extends z.ZodType> = { noun: string; schema: Schema; next: string };

/** The content of a JSON file, or undefined if there is no such file. */
export async function readJsonFile<Schema extends z.ZodType>(
  path: string,
  { noun, schema, next }: FileKind<Schema>,
): Promise<z.output<Schema> | undefined> {
  const bytes = await readFile(path).catch((error) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));
  if (bytes === undefined) return undefined;
  const refuse = (why: string) => new FogaError(`${path} is not ${noun}: ${why}.`, { next });

  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw refuse("it is not JSON in UTF-8");
  }
  const { data, error } = schema.safeParse(json);
  if (error) throw refuse(error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; "));
  return data;
}
