import { constants, lstat, readFile } from "node:fs/promises";
import { join, relative, resolve, sep } from "node:path";
import * as z from "zod";
import { FogaError } from "../../../core/errors.ts";
import { isWithin } from "../../../core/files.ts";
import { defineTool, MAX_OUTPUT_BYTES } from "./tool.ts";

const MAX_FILE_BYTES = 8 * 2 ** 20;

export const pathField = z.string().min(1).max(1000);

/** A path that exists in the workspace. It is walked a name at a time, so that no link is ever followed. */
export async function confined(root: string, path: string): Promise<string> {
  if (!isWithin(root, resolve(root, path))) throw new FogaError(`${path} is outside the workspace.`);
  let reached = root;
  for (const name of relative(root, resolve(root, path)).split(sep)) {
    reached = join(reached, name);
    const entry = await lstat(reached).catch(() => undefined);
    if (!entry) throw new FogaError(`There is no ${path}.`);
    if (entry.isSymbolicLink()) throw new FogaError(`${relative(root, reached)} is a link, which is not followed.`);
  }
  return reached;
}

export const readFileTool = (root: string) =>
  defineTool({
    name: "read_file",
    description: "Reads a text file. If the answer has nextLine, there is more: ask again from that line.",
    input: z.strictObject({
      path: pathField,
      line: z.int().min(1).default(1).describe("The first line to read"),
      lines: z.int().min(1).default(400).describe("The most lines to read"),
    }),
    async run({ path, line, lines }) {
      const all = (await textOf(await confined(root, path), path)).split(/(?<=\n)/);
      let [text, next] = ["", line];
      for (const each of all.slice(line - 1, line - 1 + lines)) {
        if (text && text.length + each.length > MAX_OUTPUT_BYTES) break;
        text += each.slice(0, MAX_OUTPUT_BYTES);
        next++;
      }
      return { output: { text, nextLine: next <= all.length ? next : undefined }, isError: false };
    },
  });

async function textOf(file: string, path: string): Promise<string> {
  const entry = await lstat(file);
  if (!entry.isFile()) throw new FogaError(`${path} is not a file. To list files, use git ls-files.`);
  if (entry.size > MAX_FILE_BYTES) throw new FogaError(`${path} is over ${MAX_FILE_BYTES} bytes. Use search.`);
  const bytes = await readFile(file, { flag: constants.O_RDONLY | constants.O_NOFOLLOW }).catch(({ code }) => {
    throw new FogaError(`${path} cannot be read (${code}).`);
  });
  if (bytes.includes(0)) throw new FogaError(`${path} is not text.`);
  return bytes.toString();
}
