import { FogaError } from "../../core/errors.ts";
import type { CommandOptions, CommandSandbox } from "../../core/sandbox/command.ts";

/** A git command of the coding harness failed. */
export class GitFailure extends FogaError {}

export type Git = (args: readonly string[], options?: CommandOptions) => Promise<Buffer>;

/** The PATH is the system's alone, so that no repository supplies a git of its own. */
export const GIT_ENV = {
  PATH: "/usr/local/bin:/usr/bin:/bin",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
};

const LIMITS = { timeoutMs: 600_000, maxOutputBytes: 2 ** 30 };
const MAX_REASON_LENGTH = 1000;

/** Git inside a sandbox, which is the only place where it runs. It gives what was printed, or throws `GitFailure`. */
export const gitIn =
  (sandbox: CommandSandbox, env: Record<string, string> = {}): Git =>
  async (args, options) => {
    const argv = ["git", "-c", "core.fsmonitor=false", ...args];
    const result = await sandbox.run(argv, { ...LIMITS, ...options, env: { ...GIT_ENV, ...env, ...options?.env } });
    if (result.stdout.length === LIMITS.maxOutputBytes) {
      throw new FogaError(`git ${args[0]} gave over 1 GiB.`, { next: "Work in a repository with smaller files." });
    }
    if (result.exitCode === 0) return result.stdout;
    const reason = result.stderr.toString().trim().slice(0, MAX_REASON_LENGTH) || result.ending;
    throw new GitFailure(`git ${args[0]} failed: ${reason}`);
  };

export const lineOf = (output: Buffer) => output.toString().trim();

/** What git prints with `-z`. */
export const namesIn = (output: Buffer, encoding: BufferEncoding = "utf8") =>
  output.toString(encoding).split("\0").slice(0, -1);
