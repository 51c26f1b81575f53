import { lstat, mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { quote } from "../formats/quote.ts";
import { takingTurns } from "../turns.ts";
import { checkPaths, checkSize, type Files, PackageError } from "./files.ts";

const FILES_AT_ONCE = 32;

const PRIVATE = /^(\.git|\.env(\.(?!example$|sample$|template$).*)?)$/i;

const KEYS =
  /^(\.(npmrc|netrc|pypirc|envrc|git-credentials|ssh|aws)|id_(rsa|ecdsa|ed25519)|.*\.(key|p12|pfx|phrase))$/i;

/** Nothing of this name is published. */
export const isSecretName = (name: string) => PRIVATE.test(name) || KEYS.test(name);

/**
 * Every file under a folder, hidden ones too. A package is meant to be published, so whatever could carry a secret
 * into it unnoticed is refused: a link, a repository, an environment file or a key file.
 */
export async function readFolder(folder: string): Promise<Files> {
  const paths: string[] = [];

  async function walk(prefix: string) {
    for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (isSecretName(entry.name)) throw unfit(path, "is private, and would be published with the package");

      if (entry.isDirectory()) await walk(`${path}/`);
      else if (entry.isFile()) checkSize(paths.push(path), 0);
      else throw unfit(path, "is a link or a special file");
    }
  }

  try {
    await walk("");
    const entries = await Promise.all(paths.map((path) => stat(join(folder, path))));
    checkSize(
      paths.length,
      entries.reduce((total, { size }) => total + size, 0),
    );

    const inTurn = takingTurns(FILES_AT_ONCE);
    const read = async (path: string) => [path, await readFile(join(folder, path))] as const;
    return new Map(await Promise.all(paths.map((path) => inTurn(() => read(path)))));
  } catch (cause) {
    if (cause instanceof PackageError) throw cause;
    throw new PackageError(`Cannot read the package: ${(cause as Error).message}.`, {
      next: "Name its folder.",
      cause,
    });
  }
}

/** Saves files in a folder that is new or empty. They may be a stranger's, whose `.git` could make git run anything. */
export async function writeFolder(folder: string, files: Files): Promise<void> {
  const paths = [...files.keys()];
  checkPaths(paths);
  const hidden = paths.find((path) => path.split("/").some((name) => PRIVATE.test(name)));
  if (hidden !== undefined) throw new PackageError(`The package holds ${quote(hidden)}, which is not safe to save.`);

  const refusal = (why: string) => new PackageError(`${folder} ${why}.`, { next: "Name a new folder." });
  const unwritable = ({ code }: NodeJS.ErrnoException) => Promise.reject(refusal(`cannot be written (${code})`));
  await mkdir(folder, { recursive: true }).catch(unwritable);
  if ((await readdir(folder)).length > 0) throw refusal("is not empty, and nothing is overwritten");

  for (const [path, bytes] of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true }).catch(unwritable);
    await writeFile(join(folder, path), bytes, { flag: "wx" }).catch(unwritable);
  }
}

/** A text that changes whenever anything at or under a path does. It reads no file and follows no link. */
export async function stampOf(path: string): Promise<string> {
  const entry = await lstat(path).catch(() => undefined);
  const names = entry?.isDirectory() ? await readdir(path).catch(() => []) : [];
  const below = await Promise.all(names.map((name) => stampOf(join(path, name))));
  return `${entry?.ino}/${entry?.size}/${entry?.ctimeMs}(${below})`;
}

const unfit = (path: string, why: string) =>
  new PackageError(`${quote(path)} ${why}.`, { next: "Pack a folder that holds only the package's own files." });
