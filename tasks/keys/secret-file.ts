import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { FogaError } from "../../core/errors.ts";
import { fogaHome } from "../../core/places.ts";

/** Writes a file that only this user can read: never over another, and never where git could pick it up. */
export async function saveSecret(path: string, secret: string): Promise<void> {
  const folder = dirname(resolve(path));
  const repository = folder === fogaHome() ? undefined : repositoryAround(folder);
  if (repository !== undefined) {
    throw new FogaError(`${path} is inside the repository ${repository}, from where a key is easily published.`, {
      next: "Name a file outside it with --out.",
    });
  }

  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(path, `${secret}\n`, { flag: "wx", mode: 0o600, flush: true });
  } catch (error) {
    const why = existsSync(path) ? "exists, and is left as it is" : `cannot be written (${codeOf(error)})`;
    throw new FogaError(`${path} ${why}.`, { next: "Name another file with --out." });
  }
}

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;

function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}
