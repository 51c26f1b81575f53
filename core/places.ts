import { homedir } from "node:os";
import { extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * The path of one of our modules, for a worker or a child process. The package mirrors the repository, so any other
 * file is found by a plain relative URL. Only a module's extension differs.
 *
 * @example
 * new Worker(modulePath("core/sandbox/worker"));
 */
export const modulePath = (name: string) =>
  fileURLToPath(new URL(`../${name}${extname(import.meta.url)}`, import.meta.url));

/** The folder of the user's wallets and cells. */
export const fogaHome = () => resolve(process.env.FOGA_HOME || join(homedir(), ".foga"));

/** For what can be made again. */
export function cacheDir(): string {
  const { FOGA_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return FOGA_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "foga");
}
