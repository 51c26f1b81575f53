import { relative } from "node:path";
import * as z from "zod";
import { FogaError } from "../../../core/errors.ts";
import type { CommandOptions } from "../../../core/sandbox/command.ts";
import { GIT_ENV } from "../git.ts";
import type { Workspace } from "../workspace.ts";
import { confined, pathField, readFileTool } from "./files.ts";
import { defineTool, MAX_OUTPUT_BYTES, type Outcome, type WorkerTool } from "./tool.ts";

const READING = ["status", "diff", "log", "show", "ls-files"] as const;
const words = z.array(z.string().max(100_000)).max(200);

/** The five tools of every worker. All but `read_file` are commands in the sandbox. */
export function builtInTools({ dir, sandbox }: Workspace): WorkerTool[] {
  async function command(argv: string[], options: CommandOptions, goodCodes = [0]): Promise<Outcome> {
    const { ending, exitCode, stdout, stderr, isTruncated } = await sandbox.run(argv, {
      maxOutputBytes: MAX_OUTPUT_BYTES,
      ...options,
    });
    const output = {
      ...(ending === "exited" ? { exitCode } : { ending }),
      stdout: stdout.toString(),
      stderr: stderr.toString(),
      ...(isTruncated && { note: "The middle of the output is left out." }),
    };
    return { output, isError: exitCode === null || !goodCodes.includes(exitCode) };
  }
  const git = (args: string[], options: CommandOptions, goodCodes?: number[]) =>
    command(["git", ...args], { ...options, env: GIT_ENV }, goodCodes);
  const inside = async (path: string) => relative(dir, await confined(dir, path)) || ".";

  return [
    readFileTool(dir),

    defineTool({
      name: "search",
      description: "Finds the lines that match an extended regular expression. Exit code 1 means that none does.",
      input: z.strictObject({ pattern: z.string().min(1).max(1000), path: pathField.default(".") }),
      async run({ pattern, path }, signal) {
        const args = ["--literal-pathspecs", "grep", "-nIE", "--untracked", "-e", pattern, "--", await inside(path)];
        return git(args, { signal }, [0, 1]);
      },
    }),

    defineTool({
      name: "apply_patch",
      description:
        "Changes, makes or deletes files by a unified diff, whole or not at all. Begin each file with " +
        "`--- a/PATH` and `+++ b/PATH` (/dev/null for none), and give each hunk a few unchanged lines around it.",
      input: z.strictObject({ patch: z.string().min(1).max(1_000_000) }),
      mayWrite: true,
      async run({ patch }, signal) {
        const options = { input: patch.endsWith("\n") ? patch : `${patch}\n`, signal };
        const apply = (...flags: string[]) => git(["apply", "--whitespace=nowarn", ...flags], options);
        // Models miscount a hunk's lines, and git drops in silence what lies past too low a count. So git counts,
        // unless it cannot tell where one file ends.
        const recounted = await apply("--recount");
        return recounted.isError && patch.split(/^\+\+\+ /m).length > 2 ? apply() : recounted;
      },
    }),

    defineTool({
      name: "shell",
      description: 'Runs a program with no network. No shell reads the words: for pipes, give ["sh", "-c", LINE].',
      input: z.strictObject({
        argv: words.min(1),
        cwd: pathField.default("."),
        timeoutSeconds: z.int().min(1).max(600).default(120),
      }),
      mayWrite: true,
      run: async ({ argv, cwd, timeoutSeconds }, signal) =>
        command(argv, { cwd: await inside(cwd), timeoutMs: timeoutSeconds * 1000, env: { CI: "true" }, signal }),
    }),

    defineTool({
      name: "git",
      description: "Reads the repository's files and your changes. There is one commit. It changes nothing.",
      input: z.strictObject({ command: z.enum(READING), args: words.default([]) }),
      async run({ command: name, args }, signal) {
        if (args.some((arg) => arg.startsWith("--out"))) throw new FogaError("git may not write a file.");
        return git([name, ...args], { signal });
      },
    }),
  ];
}
