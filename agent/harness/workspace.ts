import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { copyFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { FogaError } from "../../core/errors.ts";
import { cacheDir } from "../../core/places.ts";
import { openSandbox } from "../../core/sandbox/command.ts";
import { beginCopy, fillCopy, lendDependencies, readableFrom, removeCopy, type Site } from "./copy.ts";
import { type Git, gitIn, lineOf, namesIn } from "./git.ts";
import { opening } from "./opening.ts";
import { protectedPathspecs, type Task } from "./task.ts";
import { type Candidate, hashOfPatch, MAX_PATCH_BYTES } from "./verify.ts";

export type Workspace = Awaited<ReturnType<typeof openWorkspace>>;

/** An index of our own, so that the worker's `git diff` goes on showing its changes. */
const SNAPSHOT = ".git/snapshot";

export const workspaceDir = (runId: string) => join(cacheDir(), "workspaces", runId);

/**
 * The worker's own copy of the base commit. The user's files, the ignored and the uncommitted among them, are not in
 * its reach. Its commands may read its git folder, and only our own may write there.
 */
export async function openWorkspace(dir: string, site: Site, task: Task, { isNew }: { isNew: boolean }) {
  if (isNew) await removeCopy(dir).then(() => beginCopy(dir, site.repository, task.base));
  else if (!existsSync(join(dir, SNAPSHOT))) {
    throw new FogaError(`The run's workspace, ${dir}, is gone.`, { next: "Start a new run." });
  }

  return opening(async (onClose) => {
    const reach = { workspace: dir, toolchain: readableFrom(site) };
    const ours = await openSandbox(reach);
    onClose(ours.close);
    const sandbox = await openSandbox({ ...reach, frozen: [".git"] });
    onClose(sandbox.close);
    const git = gitIn(ours, { GIT_INDEX_FILE: SNAPSHOT });

    await rm(join(dir, `${SNAPSHOT}.lock`), { force: true });
    if (isNew) {
      await fillCopy(git, site.repository, task.base);
      await git(["read-tree", "-u", "--reset", task.base]);
      await copyFile(join(dir, SNAPSHOT), join(dir, ".git/index"));
      await lendDependencies(dir, site.repository);
    }
    return { dir, sandbox, ...snapshotsOf(git, task) };
  });
}

function snapshotsOf(git: Git, task: Task) {
  let tree: string | undefined;

  /** The id of the git tree of all files that are not ignored. `git add` would run git in nested repositories. */
  async function fingerprint(): Promise<string> {
    const status = await git(["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules"]);
    // A name need not be UTF-8, and Latin-1 gives any bytes back as they were.
    const entries = namesIn(status, "latin1").filter((entry) => entry[1] !== " ");
    const { gone = [], present = [] } = Object.groupBy(entries, (entry) => (entry[1] === "D" ? "gone" : "present"));
    const update = (flags: string[], listed: string[]) =>
      git(["update-index", ...flags, "-z", "--stdin"], {
        input: Buffer.from(listed.map((entry) => `${entry.slice(3)}\0`).join(""), "latin1"),
      });

    if (gone.length > 0) await update(["--force-remove"], gone);
    if (present.length > 0) await update(["--add", "--replace"], present);
    if (tree === undefined || entries.length > 0) tree = lineOf(await git(["write-tree"]));
    return tree;
  }

  const changed = async (from: string, to: string, paths: string[] = []) =>
    namesIn(await git(["diff-tree", "-r", "--name-only", "-z", from, to, "--", ...paths]));

  /** The changes since the base, with the protected paths restored. */
  async function candidateOf(to: string): Promise<Candidate> {
    const open = [".", ...protectedPathspecs(task, "exclude")];
    const diff = ["diff-tree", "-p", "--binary", task.base, to, "--", ...open];
    const bytes = await git(diff, { maxOutputBytes: MAX_PATCH_BYTES + 1 });
    const isAsItIs = isUtf8(bytes) || bytes.length > MAX_PATCH_BYTES;
    const patch = isAsItIs ? bytes.toString() : inUtf8(bytes, await git(["-c", "diff.plain.binary=true", ...diff]));
    const files = await changed(task.base, to, open);
    const kept = new Set(files);
    const restored = (await changed(task.base, to)).filter((file) => !kept.has(file));
    return { hash: hashOfPatch(patch), patch, files, restored };
  }

  return { fingerprint, changed, candidateOf };
}

/**
 * A patch travels as UTF-8, so a file in another encoding goes in git's form for binary files. No other does, or one
 * such file would hide every change from the patch's reader.
 */
function inUtf8(asText: Buffer, asBinary: Buffer): string {
  const byFile = (patch: Buffer) =>
    patch
      .toString("latin1")
      .split(/(?<=\n)(?=diff --git )/)
      .map((part) => Buffer.from(part, "latin1"));
  const binary = byFile(asBinary);
  return byFile(asText)
    .map((part, index) => (isUtf8(part) ? part : binary[index]))
    .join("");
}
