import { namesIn } from "../../agent/harness/git.ts";
import type { Repository } from "../../agent/harness/repository.ts";
import { FogaError } from "../../core/errors.ts";
import { quote } from "../../core/formats/quote.ts";
import { LIMITS } from "../../core/packages/files.ts";
import { isSecretName } from "../../core/packages/folder.ts";
import { MAX_UNPACKED_BYTES, type SourceFile, tooLarge } from "./snapshot.ts";

/** Files and folders, from the repository's top. `.` is all of it. */
type Choice = { publish: readonly string[]; exclude: readonly string[] };

type Entry = { mode: string; id: string; size: number; path: string };

const MODES = { plain: "100644", executable: "100755" };
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----\r?\n/;

const unfit = (path: string, why: string) =>
  new FogaError(`${quote(path)} ${why}, so nothing was published.`, { next: "Leave it out with exclude." });

/** The chosen files as a commit has them. Nothing is read from the working tree, or from any other commit. */
export async function filesToPublish({ git }: Repository, commit: string, choice: Choice): Promise<SourceFile[]> {
  const all = namesIn(await git(["ls-tree", "-r", "-z", "--long", "--full-tree", commit])).map(entryOf);
  const excluded = named(all, choice.exclude);
  const chosen = [...named(all, choice.publish)].filter((entry) => !excluded.has(entry));
  if (chosen.length === 0) throw new FogaError("Every file to publish is also excluded.");

  for (const { path, mode } of chosen) {
    if (mode !== MODES.plain && mode !== MODES.executable) throw unfit(path, "is a link or a submodule");
    if (path.split("/").some(isSecretName)) {
      throw unfit(path, "is named like a file of secrets");
    }
  }
  const bytesInAll = chosen.reduce((total, { size }) => total + size, 0);
  if (chosen.length > LIMITS.files || bytesInAll > MAX_UNPACKED_BYTES) throw tooLarge();

  // Each blob comes as a line with its id, then its bytes and a newline.
  const blobs = await git(["cat-file", "--batch=%(objectname)"], { input: chosen.map(({ id }) => `${id}\n`).join("") });
  let at = 0;
  const files = chosen.map(({ mode, id, size, path }) => {
    const start = at + id.length + 1;
    if (blobs.toString("latin1", at, start) !== `${id}\n`) throw unfit(path, "is missing from this clone");
    at = start + size + 1;
    const bytes = blobs.subarray(start, start + size);
    if (PRIVATE_KEY.test(bytes.toString("latin1"))) throw unfit(path, "holds a private key");
    return { path, isExecutable: mode === MODES.executable, bytes };
  });
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function entryOf(line: string): Entry {
  const tab = line.indexOf("\t");
  const [mode = "", , id = "", size] = line.slice(0, tab).split(/ +/);
  return { mode, id, size: Number(size), path: line.slice(tab + 1) };
}

/** A name that matches nothing is a slip, and among the excluded it would publish what was to be kept back. */
function named(all: readonly Entry[], names: readonly string[]): Set<Entry> {
  const entries = names.flatMap((typed) => {
    const name = typed.replace(/^(\.\/)+|(?<!\/)\/+$/g, "") || ".";
    const found = all.filter(({ path }) => name === "." || path === name || path.startsWith(`${name}/`));
    if (found.length > 0) return found;
    throw new FogaError(`The commit has no file or folder ${quote(typed)}.`, {
      next: "Name it from the repository's top, without wildcards. Only what is committed can be published.",
    });
  });
  return new Set(entries);
}
