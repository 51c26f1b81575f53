import { getAddress, type Hex, isAddress } from "viem";
import * as z from "zod";
import { FogaError } from "../../core/errors.ts";
import { sha256Jcs } from "../../core/formats/json.ts";
import { explainIssues } from "../../core/formats/schema-issues.ts";
import { settingsOf } from "./runners.ts";

/** Installed dependencies. A copy of the repository may read them, and a candidate may never supply its own. */
export const DEPENDENCY_FOLDERS = ["node_modules", ".venv"];

const text = (max: number) => z.string().trim().min(1).max(max);

const person = text(42)
  .refine(isAddress, "must be an address")
  .transform((address) => getAddress(address));

/** A folder, a file or a glob, from the repository's top. A slip here would protect nothing, so it is tidied. */
const pattern = text(500)
  .transform((path) => path.replaceAll("\\", "/").replace(/^(\.?\/)+|(?<!\/)\/+$/g, ""))
  .refine((path) => !path.split("/").some((part) => /^\.{0,2}$/.test(part)), "must be a path inside the repository");

export const taskSchema = z.strictObject({
  schema: z.literal("foga.code-task/1"),
  goal: text(20_000),
  base: text(64)
    .toLowerCase()
    .regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/, "must be a whole commit id"),
  /** Shell lines. Each must exit 0. */
  checks: z.array(text(4000)).min(1).max(20),
  checkSeconds: z.int().min(1).max(3600).default(600),
  protected: z.array(pattern).max(200).default([]),
  /** The person whose signature completes the task, or the acceptance of the tender that carries it. */
  authority: z.union([z.literal("tender"), person], { error: 'must be an address, or "tender"' }),
});

/** All that decides whether work is done. Nothing in it changes once a run begins. */
export type Task = z.output<typeof taskSchema>;

export const hashOfTask = (task: Task): Hex => sha256Jcs(task);

/**
 * Whatever else is protected, the settings of the checks' runners are.
 *
 * @example
 * const task = freezeTask({ goal: "Fix add", base, checks: ["npm test"], authority: "tender" });
 */
export function freezeTask(draft: Omit<z.input<typeof taskSchema>, "schema">): Task {
  const paths = new Set([...(draft.protected ?? []), ...settingsOf(draft.checks)]);
  const whole = { schema: "foga.code-task/1", ...draft, protected: [...paths] };
  const { data, error } = taskSchema.safeParse(whole, { reportInput: true });
  if (data) return data;
  throw new FogaError(`That is not a task: ${explainIssues(taskSchema, error)}.`);
}

/** The protected paths as git takes them. Letter case is ignored, as some file systems ignore it. */
export const protectedPathspecs = (task: Task, ...magic: string[]) =>
  [...task.protected, ...DEPENDENCY_FOLDERS.map((name) => `**/${name}`)]
    .flatMap((path) => [path, `${path}/**`])
    .map((path) => `:(${["glob", "icase", ...magic]})${path}`);
