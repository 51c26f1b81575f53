import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { FogaError } from "../errors.ts";
import { isWithin } from "../files.ts";
import { fogaHome, modulePath } from "../places.ts";
import type { Confinement } from "./command-wrapper.ts";
import { type ProcessLimits, type ProcessResult, runBounded } from "./process.ts";

/** This machine cannot confine a command, so none is run. */
export class NoSandbox extends FogaError {}

export type SandboxOptions = {
  /** The one folder that commands may change. */
  workspace: string;
  isReadOnly?: boolean;
  /** More that may be read, beside the system's programs and Node. The `bin` of each is put on the PATH. */
  toolchain?: readonly string[];
  /** Paths in the workspace that may be read but not changed. Git's hooks and settings always are. */
  frozen?: readonly string[];
  /** Paths that stay unreadable even inside the workspace or the toolchain. FOGA's home always does. */
  hidden?: readonly string[];
};

export type CommandOptions = Partial<ProcessLimits> & {
  /** Relative to the workspace. */
  cwd?: string;
  /** Nothing is inherited: a command sees these, a PATH, and an empty HOME and TMPDIR of the sandbox's own. */
  env?: Record<string, string>;
  input?: string | Uint8Array;
};

export type CommandSandbox = Awaited<ReturnType<typeof openSandbox>>;

const DEFAULT_LIMITS = { timeoutMs: 60_000, maxOutputBytes: 1024 * 1024 };
/** Linux takes 128 KiB in one variable. */
const MAX_COMMAND_BYTES = 120_000;

const GIB = 2 ** 30;
/** Memory that is used is limited, and not address space, of which V8 reserves far more. macOS has no prlimit. */
const LIMITED =
  process.platform === "linux" ? `/usr/bin/prlimit --data=${4 * GIB} --fsize=${2 * GIB} --nproc=1024 --core=0 ` : "";

const NODE_PREFIX = dirname(dirname(process.execPath));
const PROGRAM_FOLDERS = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include"];
const SYSTEM = [
  ...["/", "/usr", "/usr/local", NODE_PREFIX].flatMap((prefix) => PROGRAM_FOLDERS.map((name) => join(prefix, name))),
  ...["/usr/share", "/usr/local/share", "/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl/openssl.cnf"],
  ...(process.platform === "darwin" ? ["/System", "/Library/Developer", "/private/var/select", "/dev"] : []),
];
/** What git runs or obeys the next time that someone uses it outside the sandbox. */
const GIT_CONTROLS = [".git/hooks", ".git/config"];

const INSTALL =
  "Commands run only in a sandbox. On Linux, install bubblewrap 0.7 or later (`apt-get install bubblewrap`) " +
  "and allow unprivileged user namespaces. On Windows, use WSL 2.";

/**
 * A place to run commands that nobody vouches for: no network, no inherited environment, and nothing to read but
 * the workspace and the toolchain. Opening is the slow part, so keep it for many commands. They may run at once.
 *
 * @example
 * const sandbox = await openSandbox({ workspace: "app" });
 * const { exitCode, stdout } = await sandbox.run(["git", "status", "--short"], { timeoutMs: 5_000 });
 * await sandbox.close();
 */
export async function openSandbox(options: SandboxOptions) {
  const workspace = await workspaceAt(options.workspace);
  const toolchain = (options.toolchain ?? []).map((path) => resolve(path));
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "foga-sandbox-")));
  const home = join(scratch, "home");
  const close = () => rm(scratch, { recursive: true, force: true });
  const programs = [...toolchain, NODE_PREFIX, "/usr/local", "/usr", "/"].map((prefix) => join(prefix, "bin"));
  const ownEnv = { PATH: programs.join(":"), HOME: home, TMPDIR: home };
  let wrapper: string;

  async function run(
    argv: readonly string[],
    { cwd = ".", env, ...rest }: CommandOptions = {},
  ): Promise<ProcessResult> {
    const folder = resolve(workspace, cwd);
    if (!isWithin(workspace, folder)) throw new FogaError(`${cwd} is outside the workspace.`);
    const COMMAND = commandLine(argv, folder, { ...ownEnv, ...env });
    return runBounded(`exec ${wrapper}`, { ...DEFAULT_LIMITS, ...rest, env: { PATH: process.env.PATH, COMMAND } });
  }

  try {
    await mkdir(home);
    wrapper = await wrapperFor(scratch, {
      command: 'eval "$COMMAND"',
      read: [...SYSTEM, ...toolchain, workspace].filter(existsSync),
      write: options.isReadOnly ? [home] : [home, workspace],
      hidden: [fogaHome(), ...(options.hidden ?? [])].map((path) => resolve(path)).filter(existsSync),
      frozen: [...GIT_CONTROLS, ...(options.frozen ?? [])].map((path) => resolve(workspace, path)).filter(existsSync),
    });
    // A sandbox is trusted only once it has been seen to start, and to hide a file.
    const canary = join(scratch, "canary");
    await writeFile(canary, "");
    const { exitCode, stderr } = await run(["test", "!", "-r", canary]);
    if (exitCode !== 0) throw new Error(stderr.toString().trim() || "it does not hide files");
  } catch (cause) {
    await close();
    const why = cause instanceof Error ? cause.message : cause;
    throw new NoSandbox(`There is no command sandbox on this machine (${why}).`, { next: INSTALL, cause });
  }
  return { workspace, run, close };
}

let isProven = false;

/** Throws `NoSandbox` on a machine that has none. Once one has been seen to work, it costs nothing. */
export async function requireSandbox(): Promise<void> {
  if (isProven) return;
  const workspace = await mkdtemp(join(tmpdir(), "foga-probe-"));
  const sandbox = await openSandbox({ workspace }).finally(() => rm(workspace, { recursive: true }));
  await sandbox.close();
  isProven = true;
}

async function workspaceAt(path: string): Promise<string> {
  const next = "Name the project's own folder.";
  const workspace = await realpath(`${path}/`).catch((cause) => {
    throw new FogaError(`${path} is not a folder.`, { next, cause });
  });
  if (isWithin(workspace, await realpath(homedir()).catch(homedir))) {
    throw new FogaError(`${path} holds the whole home folder, which no command may read.`, { next });
  }
  return workspace;
}

async function wrapperFor(cwd: string, confinement: Confinement): Promise<string> {
  if (process.platform === "win32") throw new Error("Windows has none");
  const args = [modulePath("core/sandbox/command-wrapper"), JSON.stringify(confinement)];
  return (await promisify(execFile)(process.execPath, args, { cwd, env: { PATH: "/usr/bin:/bin" } })).stdout;
}

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Every word is quoted, so the shell that starts the command reads nothing into it. */
function commandLine(argv: readonly string[], folder: string, env: Record<string, string>): string {
  // `env` would take such a word for a variable.
  if (!argv[0] || argv[0].includes("=")) throw new FogaError("A command begins with the name of a program.");
  const words = [...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...argv];
  const line = `cd ${quoted(folder)} && exec ${LIMITED}/usr/bin/env -i ${words.map(quoted).join(" ")}`;
  if (line.includes("\0")) throw new FogaError("A command cannot hold a NUL character.");
  if (Buffer.byteLength(line) > MAX_COMMAND_BYTES) {
    throw new FogaError(`The command is longer than ${MAX_COMMAND_BYTES} bytes.`, {
      next: "Pass long text in a file.",
    });
  }
  return line;
}
