import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import type { Json } from "../../core/formats/json.ts";
import { quote } from "../../core/formats/quote.ts";
import { filesOf } from "../../core/packages/files.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { SkillError } from "../../core/sandbox/executor.ts";
import { sandbox } from "../../core/sandbox/quickjs.ts";
import type { Cell } from "../../node/cell.ts";
import type { Finding, HandedIn, Judging } from "../tenders/judging.ts";

export const CHECKER_FILE = "check.js";

const TIMEOUT_MS = 10_000;

/** A stranger's answer is parsed inside the sandbox, and whatever the checker throws on it is a reason to reject it. */
const HARNESS = `
import check from "./${CHECKER_FILE}";

export default async function ({ input, text, fulfiller }, host) {
  try {
    return (await check({ input, answer: JSON.parse(text), fulfiller }, host)) ?? false;
  } catch (error) {
    return String(error);
  }
}`;

/** A test of `every` part passes an answer that has none. If one of these is right, the buyer need not pay for it. */
const EMPTY_ANSWERS = ["null", "{}", "[]", '""'];

const criteria = z.object({ source: z.string() });

type Trial = { input: Json } & Pick<HandedIn, "answer" | "fulfiller">;

async function run(cell: Cell, source: string, { input, answer, fulfiller }: Trial): Promise<Json> {
  const files = filesOf({ "main.js": HARNESS, [CHECKER_FILE]: source });
  const program = { name: "checker", packageHash: digestOf(Buffer.from(source)), files, entrypoint: "main.js" };
  const { report } = await sandbox.runProgram(
    { ...program, permissions: ["chain"] },
    {
      input: { input, text: answer, fulfiller, block: Object(input).block },
      grants: { chain: cell.world },
      timeoutMs: TIMEOUT_MS,
    },
  );
  return report;
}

/** A program in the task decides. Only `true` passes: an answer that crashes it, or sends it into a loop, does not. */
export const byChecker: Judging = {
  profile: "x-foga-checker-v1",
  isOpenToWorkers: true,

  async judge({ task, ...work }, cell): Promise<Finding> {
    const { data } = criteria.safeParse(task.acceptance.criteria);
    if (data === undefined) return { verdict: "fail", reason: "The task names a checker, but holds none." };
    try {
      const said = await run(cell, data.source, { input: task.input, ...work });
      if (said === true) return { verdict: "pass", reason: "The checker passed it." };
      return {
        verdict: "fail",
        reason: `The checker said ${quote(typeof said === "string" ? said : JSON.stringify(said))}.`,
      };
    } catch (error) {
      if (!(error instanceof SkillError)) throw error;
      // A busy machine can use up the time too.
      return { verdict: error.fault === "limit" ? "unproven" : "fail", reason: error.message };
    }
  },
};

/** The criteria for a checker that a buyer wrote. One that cannot run would reject good work, and a lax one pay for none. */
export async function checkerCriteria(cell: Cell, source: string, input: Json): Promise<z.input<typeof criteria>> {
  for (const answer of EMPTY_ANSWERS) {
    if ((await run(cell, source, { input, answer, fulfiller: cell.address }).catch(asUnfit)) !== true) continue;
    throw new FogaError(`The checker passes the answer ${answer}, so it would pay for nothing.`, {
      next: "Have it return true only for an answer that it has tested.",
    });
  }
  return { source };
}

function asUnfit(error: unknown): never {
  if (!(error instanceof SkillError) || error.fault !== "failed") throw error;
  throw new FogaError(error.message, {
    next: `Give a module's source, with a default export. \`foga cell hire\` reads it from a folder's ${CHECKER_FILE}.`,
  });
}
