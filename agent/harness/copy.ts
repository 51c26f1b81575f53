import { execFile } from "node:child_process";
import { mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Git } from "./git.ts";
import type { Repository } from "./repository.ts";

/** What a copy is made from, and what its commands may read beside it. */
export type Site = { repository: Repository; toolchain?: readonly string[] };

/** It outranks every `.gitattributes`, so files keep their bytes. The driver `plain` has no program. */
const ATTRIBUTES = "* -text -ident !eol !filter diff=plain !merge !working-tree-encoding\n";
const SHA256_DIGITS = 64;

export const readableFrom = ({ repository, toolchain = [] }: Site) => [...toolchain, ...repository.dependencies];

/** Begins a copy: a git folder at `base`, with none of the repository's hooks or settings. `fillCopy` comes next. */
export async function beginCopy(dir: string, { dependencies }: Repository, base: string): Promise<void> {
  const format = base.length === SHA256_DIGITS ? "sha256" : "sha1";
  const files = {
    HEAD: `${base}\n`,
    config: `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${format}\n[checkout]\nworkers = 0\n`,
    "info/attributes": ATTRIBUTES,
    "info/exclude": dependencies.map((path) => `/${basename(path)}\n`).join(""),
    shallow: `${base}\n`,
    "objects/.keep": "",
    "refs/.keep": "",
    "hooks/.keep": "",
  };
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, ".git", name);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, content);
  }
}

/** Gives a copy's git the one commit. Earlier commits, other branches, stashes and staged files may all hold secrets. */
export async function fillCopy(git: Git, repository: Repository, base: string): Promise<void> {
  const wanted = { input: `--shallow ${base}\n${base}\n` };
  const pack = await repository.git(["pack-objects", "--revs", "--stdout", "--window=0", "--quiet"], wanted);
  await git(["index-pack", "--stdin"], { input: pack });
}

/** Links the installed dependencies into a copy, unless its commit has its own. */
export async function lendDependencies(dir: string, { dependencies }: Repository): Promise<void> {
  for (const path of dependencies) {
    await symlink(path, join(dir, basename(path))).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
    });
  }
}

/** Removes a copy, also where a command left folders that cannot be entered. Neither step follows a link in it. */
export async function removeCopy(dir: string): Promise<void> {
  const remove = () => rm(dir, { recursive: true, force: true });
  await remove().catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", dir]).then(remove, remove));
}
