import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { FogaError } from "../errors.ts";
import { isWithin } from "../files.ts";
import { shellWord } from "../formats/command-line.ts";
import { fogaHome } from "../places.ts";
import { confine, lendable } from "./confinement.ts";
import { type ProcessLimits, type ProcessResult, runBounded } from "./process.ts";
import { type Allowance, usageMeter } from "./usage.ts";

type SandboxOptions = {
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

export type CommandOptions = Partial<ProcessLimits> &
  Allowance & {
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

/** What git runs or obeys the next time that someone uses it outside the sandbox. */
const GIT_CONTROLS = [".git/hooks", ".git/config"];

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
  const workspace = await lendable(options.workspace);
  const write = options.isReadOnly ? [] : [workspace];
  const sandbox = await confine({
    toolchain: (options.toolchain ?? []).map((path) => resolve(path)),
    read: [workspace],
    write,
    hidden: [fogaHome(), ...(options.hidden ?? [])].map((path) => resolve(path)),
    frozen: [...GIT_CONTROLS, ...(options.frozen ?? [])].map((path) => resolve(workspace, path)),
    hasNetwork: false,
  });

  async function run(
    argv: readonly string[],
    { cwd = ".", env, ...limits }: CommandOptions = {},
  ): Promise<ProcessResult> {
    const folder = resolve(workspace, cwd);
    if (!isWithin(workspace, folder)) throw new FogaError(`${cwd} is outside the workspace.`);
    const COMMAND = commandLine(argv, folder, { ...sandbox.env, ...env });
    const isOverdrawn = await usageMeter([sandbox.env.HOME, ...write], limits);
    return runBounded(sandbox.line, {
      ...DEFAULT_LIMITS,
      ...limits,
      isOverdrawn,
      env: { PATH: process.env.PATH, COMMAND },
    });
  }

  return { workspace, run, close: sandbox.close };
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

/** Every word is quoted, so the shell that starts the command reads nothing into it. */
function commandLine(argv: readonly string[], folder: string, env: Record<string, string>): string {
  // `env` would take such a word for a variable.
  if (!argv[0] || argv[0].includes("=")) throw new FogaError("A command begins with the name of a program.");
  const words = [...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...argv];
  const line = `cd ${shellWord(folder)} && exec ${LIMITED}/usr/bin/env -i ${words.map(shellWord).join(" ")}`;
  if (line.includes("\0")) throw new FogaError("A command cannot hold a NUL character.");
  if (Buffer.byteLength(line) > MAX_COMMAND_BYTES) {
    throw new FogaError(`The command is longer than ${MAX_COMMAND_BYTES} bytes.`, {
      next: "Pass long text in a file.",
    });
  }
  return line;
}
