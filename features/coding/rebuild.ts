import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeCopy } from "../../agent/harness/copy.ts";
import { gitIn } from "../../agent/harness/git.ts";
import { openRepository, type Repository } from "../../agent/harness/repository.ts";
import { freezeTask, type Task } from "../../agent/harness/task.ts";
import { localVerifier, type Verification } from "../../agent/harness/verify.ts";
import { openSandbox } from "../../core/sandbox/command.ts";
import { takingTurns } from "../../core/turns.ts";
import type { SourceFile } from "./snapshot.ts";
import type { Assignment } from "./terms.ts";

type Rebuilt = { repository: Repository; task: Task };

const BRANCH = "main";
const inTurn = takingTurns(2);

/** One commit with no date or author of its own, so that everyone gets the same id from the same files. */
function importOf(files: readonly SourceFile[]): Buffer {
  const head = `commit refs/heads/${BRANCH}\ncommitter FOGA <> 0 +0000\ndata 4\nBase\n`;
  const entries = files.flatMap(({ path, isExecutable, bytes }) => [
    Buffer.from(`M ${isExecutable ? 755 : 644} inline "${path.replaceAll('"', '\\"')}"\ndata ${bytes.length}\n`),
    bytes,
  ]);
  return Buffer.concat([Buffer.from(head), ...entries]);
}

/** Lends a repository made of a stranger's files. Git writes them inside the sandbox, and this process never does. */
export async function withRebuilt<T>(
  { assignment, files, dir = join(tmpdir(), `foga-rebuilt-${randomUUID()}`) }: RebuildParameters,
  use: (rebuilt: Rebuilt) => Promise<T>,
): Promise<T> {
  await removeCopy(dir);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  let repository: Repository | undefined;
  try {
    await commitIn(dir, files);
    repository = await openRepository(dir);
    const task = freezeTask({ ...assignment, base: await repository.commitOf("HEAD"), authority: "tender" });
    return await use({ repository, task });
  } finally {
    await repository?.close();
    await removeCopy(dir);
  }
}

export type RebuildParameters = { assignment: Assignment; files: readonly SourceFile[]; dir?: string };

async function commitIn(dir: string, files: readonly SourceFile[]): Promise<void> {
  const sandbox = await openSandbox({ workspace: dir });
  const git = gitIn(sandbox);
  try {
    await git(["init", "--template=", "--object-format=sha1", `--initial-branch=${BRANCH}`]);
    await git(["fast-import", "--quiet"], { input: importOf(files) });
    await git(["read-tree", "-u", "--reset", "HEAD"]);
  } finally {
    await sandbox.close();
  }
}

/** For running checks on these files. Two run at once, and the others wait. */
export const checkOn = <T>(source: RebuildParameters, check: (rebuilt: Rebuilt) => Promise<T>) =>
  inTurn(() => withRebuilt(source, check));

/** What the checks say of a patch on these files. */
export const verifyOn = (source: RebuildParameters, patch: string): Promise<Verification> =>
  checkOn(source, ({ repository, task }) => localVerifier({ repository }).verify(task, patch));
