import { mkdir, readdir, readFile, realpath, rename, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { FogaError } from "../../../core/errors.ts";
import { isWithin } from "../../../core/files.ts";
import { quote } from "../../../core/formats/quote.ts";
import { stampOf } from "../../../core/packages/folder.ts";
import { openSandbox } from "../../../core/sandbox/command.ts";
import { type CacheOptions, cacheRoot, type Verified, withDraft } from "./cache.ts";

const PROGRAM = "llama-server";
const TIMEOUT_MS = 600_000;

export const isArchive = (name: string) => /\.(tar(\.(gz|bz2|xz|zst))?|tgz)$/i.test(name);

/** The server program in a verified archive, which is unpacked once, and again if anything in its folder changes. */
export async function serverIn(archive: Verified, options: CacheOptions): Promise<string> {
  const folder = join(cacheRoot(options), `${archive.sha256}.unpacked`);
  if (!(await isIntact(folder))) {
    await withDraft(options, async (draft) => {
      await unpack(archive.path, draft);
      await place(draft, folder, options);
    });
  }
  return programIn(join(folder, "files"));
}

async function isIntact(folder: string): Promise<boolean> {
  const noted = await readFile(join(folder, "stamp"), "utf8").catch(() => undefined);
  return noted === (await stampOf(join(folder, "files")));
}

async function unpack(archive: string, folder: string): Promise<void> {
  const files = join(folder, "files");
  await mkdir(files, { recursive: true });

  // Whatever names and links the archive holds, the sandbox lets tar write in this one folder.
  const sandbox = await openSandbox({ workspace: files, toolchain: [archive] });
  const argv = ["tar", "--no-same-owner", "--no-same-permissions", "-xf", archive];
  const { exitCode, stderr } = await sandbox.run(argv, { timeoutMs: TIMEOUT_MS }).finally(sandbox.close);
  if (exitCode !== 0) throw unfit(`cannot be unpacked: ${quote(stderr.toString().trim())}`);
  await programIn(files);
  await writeFile(join(folder, "stamp"), await stampOf(files));
}

/** Another process may finish first at any point, and its copy is as good as this one. */
async function place(draft: string, folder: string, options: CacheOptions): Promise<void> {
  const isPlaced = () =>
    rename(draft, folder).then(
      () => true,
      () => isIntact(folder),
    );
  if (await isPlaced()) return;
  await withDraft(options, (spoiled) => rename(folder, spoiled).catch(() => {}));
  if (!(await isPlaced())) throw new FogaError(`${folder} cannot be replaced.`, { next: "Remove it." });
}

/** A link that leads out would have the server load what no digest covers. */
async function programIn(folder: string): Promise<string> {
  const root = await realpath(folder);
  const programs: string[] = [];
  for (const entry of await readdir(root, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isSymbolicLink() && !isWithin(root, await realpath(path).catch(() => "/"))) {
      throw unfit(`has a link that leads out of it, ${quote(basename(path))}`);
    }
    if (entry.isFile() && entry.name === PROGRAM) programs.push(path);
  }
  const [program] = programs;
  if (program && programs.length === 1) return program;
  throw unfit(`holds ${programs.length} files named ${PROGRAM}, where one is needed`);
}

const unfit = (why: string) =>
  new FogaError(`The server's archive ${why}.`, { next: "Pin a release of llama.cpp for this machine." });
