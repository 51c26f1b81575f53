import { z } from "zod";
import { taskSchema } from "../../agent/harness/task.ts";
import { sha256Jcs } from "../../core/formats/json.ts";
import type { Cell } from "../../node/cell.ts";
import { hash } from "../../node/fields.ts";
import { fetchContent } from "../content/content.ts";

export const CODE_SKILL = "foga-code";
/** The skill's entry profile, and the tender's way of judging. */
export const CODE_PROFILE = "foga-code-v1";
export const CHECKS_PROFILE = "x-foga-code-checks-v1";

const { goal, checks, checkSeconds, protected: protectedPaths } = taskSchema.shape;

/** A task without its base and its authority: a snapshot gives the first, and a tender is the second. */
export const assignment = z.strictObject({
  goal: goal.describe("What is wanted, in words"),
  checks: checks.describe("Shell lines that must each exit 0, with no network and no installed dependencies"),
  checkSeconds: checkSeconds.describe("The time that each check may take"),
  protected: protectedPaths.describe("Files, folders or globs that a patch may not change, such as the tests"),
});

export type Assignment = z.output<typeof assignment>;

/** The input of the skill, as a tender carries it. */
export const codeInput = z.strictObject({
  assignment,
  snapshot: z.strictObject({ hash, uri: z.string().max(4096) }),
});

export type CodeInput = z.output<typeof codeInput>;

export const codeAnswer = z.strictObject({ patch: z.string() });

/** The same work has the same key, wherever its snapshot is served. */
export const keyOf = ({ assignment, snapshot }: CodeInput) => sha256Jcs([assignment, snapshot.hash]).slice(2, 34);

export const isCodingOpen = ({ config }: Cell) => config.groups.includes("coding");

export async function sourceOf(cell: Cell, { assignment, snapshot: { uri, hash } }: CodeInput) {
  const { MAX_SNAPSHOT_BYTES: maxBytes, unpackSnapshot } = await import("./snapshot.ts");
  return { assignment, files: unpackSnapshot(await fetchContent(cell, uri, hash, { maxBytes })) };
}
