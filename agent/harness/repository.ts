import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { lstat, readFile, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { FogaError } from "../../core/errors.ts";
import { openSandbox } from "../../core/sandbox/command.ts";
import { GitFailure, gitIn, lineOf, namesIn } from "./git.ts";
import { DEPENDENCY_FOLDERS } from "./task.ts";

export type Repository = Awaited<ReturnType<typeof openRepository>>;

/** What a repository is like at one moment: its commit, and a hash of that with its uncommitted changes. */
type SourceState = { head: string; uncommitted: string[]; fingerprint: string };

/** The top of the repository that holds a folder. */
export async function repositoryRoot(from: string): Promise<string> {
  for (let dir = await realpath(from); ; dir = dirname(dir)) {
    if (existsSync(join(dir, ".git"))) return dir;
    if (dir !== dirname(dir)) continue;
    throw new FogaError(`${from} is not in a git repository.`, { next: "Run `git init` and commit, or go to one." });
  }
}

/** The repository that work starts from. It is only ever read, and git reads it in a sandbox. */
export async function openRepository(from: string) {
  const root = await repositoryRoot(from);
  const { gitDir, commonDir } = await gitFoldersOf(root);
  const sandbox = await openSandbox({ workspace: root, isReadOnly: true, toolchain: [commonDir, gitDir] });
  const git = gitIn(sandbox, { GIT_DIR: gitDir, GIT_WORK_TREE: root, GIT_OPTIONAL_LOCKS: "0" });

  async function commitOf(revision: string): Promise<string> {
    const args = ["rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`];
    return git(args).then(lineOf, (cause) => {
      if (!(cause instanceof GitFailure) || !/single revision/.test(cause.message)) throw cause;
      throw new FogaError(`${root} has no commit ${revision}.`, {
        next: "Work starts from a commit. Make or fetch it.",
      });
    });
  }

  async function state(): Promise<SourceState> {
    const head = await commitOf("HEAD");
    const status = await git(["status", "--porcelain", "-z", "-uno", "--no-renames", "--ignore-submodules"]);
    const uncommitted = namesIn(status).map((entry) => entry.slice(3));
    const hash = createHash("sha256").update(head);
    if (uncommitted.length > 0)
      hash.update(await git(["diff-index", "-p", "--full-index", "--ignore-submodules", head]));
    return { head, uncommitted, fingerprint: hash.digest("hex") };
  }

  const dependencies = [];
  for (const name of DEPENDENCY_FOLDERS) if (await isFolder(join(root, name))) dependencies.push(join(root, name));

  return { root, dependencies, git, commitOf, state, close: sandbox.close };
}

/** A link is no folder: a commit can hold one that leads anywhere. */
const isFolder = async (path: string) => (await lstat(path).catch(() => undefined))?.isDirectory() === true;

/** In a linked worktree or a submodule, `.git` is a file that says where git's folder is. */
async function gitFoldersOf(root: string) {
  const named = async (file: string) =>
    (await lstat(file).catch(() => undefined))?.isFile()
      ? resolve(dirname(file), (await readFile(file, "utf8")).replace(/^gitdir:/, "").trim())
      : undefined;
  const gitDir = (await named(join(root, ".git"))) ?? join(root, ".git");
  const commonDir = (await named(join(gitDir, "commondir"))) ?? gitDir;

  const folders = await Promise.all([gitDir, commonDir, join(commonDir, "objects")].map(isFolder));
  if (folders.every(Boolean) && existsSync(join(gitDir, "HEAD"))) return { gitDir, commonDir };
  throw new FogaError(`${join(root, ".git")} does not lead to a git folder.`, { next: "Work in a fresh clone." });
}

/** Puts a patch into the working tree, whole or not at all. It leaves alone any file with uncommitted changes. */
export async function applyToRepository(repository: Repository, { patch, files }: { patch: string; files: string[] }) {
  const { uncommitted } = await repository.state();
  const clashes = files.filter((file) => uncommitted.includes(file));
  if (clashes.length > 0) {
    throw new FogaError(`There are uncommitted changes in ${clashes.join(", ")}, so nothing was applied.`, {
      next: "Commit or stash them first.",
    });
  }
  const sandbox = await openSandbox({ workspace: repository.root, frozen: [".git"] });
  // Without a git folder, none of the repository's settings is obeyed.
  await gitIn(sandbox, { GIT_DIR: "/dev/null" })(["apply", "--whitespace=nowarn"], { input: patch }).finally(
    sandbox.close,
  );
}
