import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { FogaError } from "../errors.ts";
import { isWithin } from "../files.ts";
import { shellWord } from "../formats/command-line.ts";
import { modulePath } from "../places.ts";
import type { Confinement } from "./command-wrapper.ts";
import { runBounded } from "./process.ts";

/** This machine cannot confine a program, so none is run. */
export class NoSandbox extends FogaError {}

const NODE_PREFIX = dirname(dirname(process.execPath));
const PROGRAM_FOLDERS = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include"];
const SYSTEM = [
  ...["/", "/usr", "/usr/local", NODE_PREFIX].flatMap((prefix) => PROGRAM_FOLDERS.map((name) => join(prefix, name))),
  ...["/usr/share", "/usr/local/share", "/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl/openssl.cnf"],
  ...(process.platform === "darwin" ? ["/System", "/Library/Developer", "/private/var/select", "/dev"] : []),
];
/** What it takes to look up a host and to check its certificate. */
const NETWORKING = ["resolv.conf", "hosts", "nsswitch.conf", "ssl/certs", "ssl/cert.pem", "pki/tls/certs"].map((name) =>
  join("/etc", name),
);

const INSTALL =
  "Programs run only in a sandbox. On Linux, install bubblewrap 0.7 or later (`apt-get install bubblewrap`) " +
  "and allow unprivileged user namespaces. On Windows, use WSL 2.";

const CANARY_LIMITS = { timeoutMs: 60_000, maxOutputBytes: 4096 };

/**
 * Gives `line`, a shell line that runs `$COMMAND` with nothing to see but these paths and the system's programs, and
 * `env`: a PATH with the `bin` of each of `toolchain`, and a HOME and TMPDIR that begin empty.
 */
export async function confine({ toolchain, ...paths }: Omit<Confinement, "command"> & { toolchain: string[] }) {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "foga-sandbox-")));
  const home = join(scratch, "home");
  const close = () => rm(scratch, { recursive: true, force: true });
  const programs = [...toolchain, NODE_PREFIX, "/usr/local", "/usr", "/"].map((prefix) => join(prefix, "bin"));
  const lent = [...(paths.hasNetwork ? NETWORKING : []), ...paths.read].filter(existsSync);

  try {
    await mkdir(home);
    const line = await wrapperFor(scratch, {
      command: [...lent.flatMap(relinking), 'eval "$COMMAND"'].join("; "),
      hasNetwork: paths.hasNetwork,
      read: [...SYSTEM, ...toolchain, ...lent.map((path) => realpathSync(path))].filter(existsSync),
      write: [home, ...paths.write],
      hidden: paths.hidden.filter(existsSync),
      frozen: paths.frozen.filter(existsSync),
    });
    await requireHiding(line, join(scratch, "canary"));
    return { line, env: { PATH: programs.join(":"), HOME: home, TMPDIR: home }, close };
  } catch (cause) {
    await close();
    const why = cause instanceof Error ? cause.message : cause;
    throw new NoSandbox(`There is no command sandbox on this machine (${why}).`, { next: INSTALL, cause });
  }
}

/** Only real paths can be lent. A link to one, as `/etc/resolv.conf` and `node_modules` often are, is made again inside. */
function relinking(path: string): string[] {
  const [link, real] = [shellWord(path), shellWord(realpathSync(path))];
  return link === real ? [] : [`test -e ${link} || { mkdir -p ${shellWord(dirname(path))} && ln -s ${real} ${link}; }`];
}

/** A sandbox is trusted only once it has been seen to start, and to hide a file. */
async function requireHiding(line: string, canary: string): Promise<void> {
  await writeFile(canary, "");
  const env = { PATH: process.env.PATH, COMMAND: `test ! -r ${shellWord(canary)}` };
  const { exitCode, stderr } = await runBounded(line, { ...CANARY_LIMITS, env });
  if (exitCode !== 0) throw new Error(stderr.toString().trim() || "it does not hide files");
}

async function wrapperFor(cwd: string, confinement: Confinement): Promise<string> {
  if (process.platform === "win32") throw new Error("Windows has none");
  const args = [modulePath("core/sandbox/command-wrapper"), JSON.stringify(confinement)];
  return `exec ${(await promisify(execFile)(process.execPath, args, { cwd, env: { PATH: "/usr/bin:/bin" } })).stdout}`;
}

/** The real path of a folder that a confined program may be given. */
export async function lendable(path: string): Promise<string> {
  const next = "Name the project's own folder.";
  const folder = await realpath(`${path}/`).catch((cause) => {
    throw new FogaError(`${path} is not a folder.`, { next, cause });
  });
  if (isWithin(folder, await realpath(homedir()).catch(homedir))) {
    throw new FogaError(`${path} holds the whole home folder, which no command may read.`, { next });
  }
  return folder;
}
