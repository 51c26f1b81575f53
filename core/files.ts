import { randomUUID } from "node:crypto";
import { access, chmod, constants, mkdir, realpath, rename, stat, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { FogaError } from "./errors.ts";
import { stringify } from "./formats/json.ts";

/** Whether a path is a folder or lies in it, going by the names alone. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Makes a file's folder, and finds out now rather than after long work that the file cannot be written. */
export async function assertWritable(path: string): Promise<void> {
  const refuse = (why?: string) =>
    new FogaError(`${path} cannot be written (${why}).`, { next: "Name a file in a folder that you can write to." });

  await mkdir(dirname(path), { recursive: true })
    .then(() => access(dirname(path), constants.W_OK))
    .catch((error: NodeJS.ErrnoException) => Promise.reject(refuse(error.code)));
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw refuse("it is not an ordinary file");
}

/** Finds out whether a folder can be written to, or made, and changes nothing. */
export async function assertWritableFolder(dir: string): Promise<void> {
  await access(dir, constants.W_OK).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === "ENOENT" && dirname(dir) !== dir) return assertWritableFolder(dirname(dir));
    throw new FogaError(`${dir} cannot be written to (${cause.code}).`, { next: "Make that folder writable.", cause });
  });
}

/** Writes a file whole or not at all. */
export async function saveText(path: string, text: string): Promise<void> {
  await assertWritable(path);
  const draft = `${path}.${randomUUID()}.tmp`;
  await writeFile(draft, text);
  await rename(draft, path);
}

export const saveJson = (path: string, value: unknown) => saveText(path, `${stringify(value, 2)}\n`);

/** Gives an existing file new content, whole or not at all. Its mode stays, and so does a link that leads to it. */
export async function replaceFile(link: string, text: string): Promise<void> {
  const path = await realpath(link);
  const draft = `${path}.${process.pid}.tmp`;
  await writeFile(draft, text, { mode: 0o600, flush: true });
  await chmod(draft, (await stat(path)).mode);
  await rename(draft, path);
}
