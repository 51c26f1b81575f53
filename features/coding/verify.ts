import { z } from "zod";
import { write } from "../../node/capability.ts";
import { assignment } from "./terms.ts";

/** Of the largest snapshot in base64, and of the largest patch. */
const [MAX_SNAPSHOT_LENGTH, MAX_PATCH_LENGTH] = [11_184_812, 2 ** 20];

export const verification = z.object({
  verdict: z.enum(["Accepted", "Failed", "Incomplete", "Invalid"]),
  reason: z.string(),
  checks: z.array(
    z.object({ check: z.string(), exitCode: z.int().nullable(), output: z.string(), durationMs: z.number() }),
  ),
});

export const codeVerify = write({
  name: "code_verify",
  title: "Verify a patch",
  description:
    "Runs checks on a snapshot with a patch applied, in the command sandbox, for someone else's coding run. It needs " +
    "a lease that names the program sh. Its verdict completes nothing, and pays nobody.",
  ercs: [],
  visibility: "caller",
  isBeyondRunner: true,
  input: z.strictObject({
    assignment: assignment.describe("The task's goal, checks and protected paths"),
    snapshot: z.string().max(MAX_SNAPSHOT_LENGTH).describe("The base commit's files: foga.code-snapshot/1, in base64"),
    patch: z.string().max(MAX_PATCH_LENGTH).describe("As git diff --binary gives it"),
  }),
  output: verification,

  plan: async ({ assignment, snapshot, patch }) => ({
    terms: { assignment, snapshot, patch },
    effects: { commands: assignment.checks.map((check) => ["sh", "-c", check]), leavesNoTrace: true },
  }),

  async conclude({ assignment, snapshot, patch }) {
    const [{ verifyOn }, { unpackSnapshot }] = await Promise.all([import("./rebuild.ts"), import("./snapshot.ts")]);
    return verifyOn({ assignment, files: unpackSnapshot(Buffer.from(snapshot, "base64")) }, patch);
  },

  preview: () => ({ verdict: "Incomplete" as const, reason: "A simulation runs no check.", checks: [] }),
});
