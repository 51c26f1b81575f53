import { hash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, open, readdir, readFile, realpath, rename, rm, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { FogaError } from "../../../core/errors.ts";
import { assertWritableFolder, saveText } from "../../../core/files.ts";
import { createFetcher } from "../../../core/net/fetcher.ts";
import { stampOf } from "../../../core/packages/folder.ts";
import { cacheDir } from "../../../core/places.ts";
import { DAY_MS } from "../../../core/time.ts";
import { chunksOf, isUrl, type Measure, measure, nameOf, type Progress, type Wanted, WrongDigest } from "./artifact.ts";

export type CacheOptions = { cacheDir?: string; onProgress?: Progress };

/** A file on this machine whose bytes have been compared with their pin. */
export type Verified = Measure & { path: string };

const DOWNLOAD_LIMITS = { timeoutMs: DAY_MS, maxBytes: 2 ** 40 };

export const cacheRoot = (options: CacheOptions) => resolve(options.cacheDir ?? cacheDir(), "models");

/**
 * The wanted file, verified. One from a URL is fetched once, and kept under its digest. One on this machine stays
 * where it is. Any number of processes may ask at once: nothing has its final name before it is whole and right.
 */
export async function obtain(wanted: Wanted, options: CacheOptions): Promise<Verified> {
  await assertWritableFolder(cacheRoot(options));
  if (!isUrl(wanted.source)) return verify(wanted.source, wanted, options);
  if (wanted.sha256 === undefined) throw new FogaError(`${nameOf(wanted)} cannot be fetched without its SHA-256.`);

  const path = join(cacheRoot(options), wanted.sha256);
  if (existsSync(path)) {
    try {
      return await verify(path, wanted, options);
    } catch (error) {
      // The copy has gone bad, and the download replaces it.
      if (!(error instanceof WrongDigest)) throw error;
    }
  }
  return download(path, wanted, options);
}

/** Weights take minutes to hash, so a file is read again only when the disk says that it has been touched. */
async function verify(link: string, wanted: Wanted, options: CacheOptions): Promise<Verified> {
  const path = await realpath(link).catch(() => link);
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile()) throw new FogaError(`${link} is not a file.`, { next: "Put it there, or pin another." });

  const { size } = file;
  const { sha256 } = wanted;
  const stamp = await stampOf(path);
  const noted = await readFile(notePath(path, options), "utf8").catch(() => undefined);
  if (sha256 && noted === `${sha256} ${stamp}` && size === (wanted.size ?? size)) return { path, size, sha256 };

  const tell = (_: unknown, done: number) =>
    options.onProgress?.({ doing: "Checking", name: nameOf(wanted), done, total: size });
  const found = await measure(wanted, chunksOf(path), tell).catch(explain(`${link} cannot be read`));
  await saveText(notePath(path, options), `${found.sha256} ${stamp}`);
  return { path, ...found };
}

const notePath = (path: string, options: CacheOptions) => join(cacheRoot(options), "verified", hash("sha256", path));

async function download(path: string, wanted: Wanted, options: CacheOptions): Promise<Verified> {
  const name = nameOf(wanted);
  // The user chose this host, so it may be a private one. Where it redirects to may not.
  const host = URL.parse(wanted.source)?.hostname.replace(/^\[|\]$/g, "") ?? "";
  const response = await createFetcher({ allow: [host] }).within(DOWNLOAD_LIMITS)(wanted.source);
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    throw new FogaError(`${host} answered ${response.status} for ${name}.`, { next: "Check the URL." });
  }

  const total = wanted.size ?? (Number(response.headers.get("content-length")) || undefined);
  const { body } = response;
  const found = await withDraft(options, async (draft) => {
    const file = await open(draft, "wx", 0o555);
    const measured = await measure(wanted, body, (chunk, done) => {
      options.onProgress?.({ doing: "Fetching", name, done, total });
      return file.appendFile(chunk);
    }).finally(() => file.sync().finally(() => file.close()));
    await rename(draft, path);
    return measured;
  }).catch(explain(`${name} cannot be saved in ${cacheRoot(options)}`));

  const kept = await realpath(path);
  await saveText(notePath(kept, options), `${found.sha256} ${await stampOf(kept)}`);
  return { path: kept, ...found };
}

/** Lends a name in the cache that is this process's alone. What a killed process left a day ago is cleared away. */
export async function withDraft<T>(options: CacheOptions, use: (path: string) => Promise<T>): Promise<T> {
  const drafts = join(cacheRoot(options), "drafts");
  const remove = (name: string) => rm(join(drafts, name), { recursive: true, force: true });
  await mkdir(drafts, { recursive: true });
  for (const name of await readdir(drafts)) {
    const left = await stat(join(drafts, name)).catch(() => undefined);
    if (left && left.mtimeMs < Date.now() - DAY_MS) await remove(name);
  }
  const name = randomUUID();
  return use(join(drafts, name)).finally(() => remove(name));
}

const explain = (what: string) => (cause: NodeJS.ErrnoException) =>
  Promise.reject(cause.syscall ? new FogaError(`${what} (${cause.code}).`, { cause }) : cause);
