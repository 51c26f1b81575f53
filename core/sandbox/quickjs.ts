import type { Hex } from "viem";
import type { Json } from "../formats/json.ts";
import { quote } from "../formats/quote.ts";
import { type Files, textOf } from "../packages/files.ts";
import { answerOf, outOfTime, pastLimit } from "./answer.ts";
import { type RunnableSkill, type SkillAnswer, SkillError, type SkillJob, TIMEOUT_MS } from "./executor.ts";
import type { Launch } from "./guest.ts";
import { createHost, type Reach } from "./host.ts";
import { requireGranted } from "./http.ts";
import { inMiB, RUN_LIMITS } from "./limits.ts";
import { declarationOf, type JsonSchema, QUICKJS_PROFILE } from "./manifest.ts";
import { createPool } from "./pool.ts";

/** Any files with a module among them, such as a task's checker. By default it can only compute. */
type Program = Reach & { name: string; packageHash: Hex; files: Files; entrypoint: string };

const MODULE_PATH = /\.m?[jt]s$/;

const MISFIT_LENGTH = 500;

/**
 * Runs JavaScript and TypeScript in QuickJS, compiled to WebAssembly, on worker threads that are killed at a limit.
 *
 * @example
 * const { answer } = await sandbox.run(probe, { input: { subject, block }, grants: { chain: world } });
 */
export function createQuickJsExecutor(options: { maxWorkers?: number } = {}) {
  const pool = createPool(options.maxWorkers);

  async function runProgram(program: Program, job: SkillJob): Promise<SkillAnswer> {
    const { name, packageHash, files, entrypoint } = program;
    const { input, timeoutMs = TIMEOUT_MS.local } = job;
    const paths = [entrypoint, ...files.keys().filter((path) => MODULE_PATH.test(path))];
    const modules = new Map(paths.map((path) => [path, textOf(files, path)]));

    const { kind, text } = await pool.lend(
      { timeoutMs, late: () => outOfTime(name, timeoutMs) },
      async (ask, signal) => {
        const host = createHost({ ...program, ...job, signal });
        const launch: Launch = { input, skill: { name, packageHash }, functions: host.functions };
        const launchJson = JSON.stringify(launch);
        if (Buffer.byteLength(launchJson) > RUN_LIMITS.inputBytes) {
          throw new SkillError("limit", `A skill's input may be ${inMiB(RUN_LIMITS.inputBytes)} at most.`);
        }

        let step = await ask({ launchJson, entrypoint, modules });
        while (step.kind === "calls") step = await ask(await host.answer(step.text));
        if (step.kind === "answer") await host.finish();
        return step;
      },
    );

    if (kind === "answer") return answerOf(name, text);
    if (kind === "memory") throw pastLimit(name, `${inMiB(RUN_LIMITS.memoryBytes)} of memory`);
    if (kind === "size") throw pastLimit(name, `${inMiB(RUN_LIMITS.messageBytes)} for one message`);
    throw new SkillError("failed", `The skill ${quote(name)} failed: ${quote(text)}.`);
  }

  return {
    runProgram,

    run: async (skill: RunnableSkill, job: SkillJob) => runProgram(programOf(skill), job),

    async check(skill: RunnableSkill, grants: SkillJob["grants"]): Promise<void> {
      for (const host of programOf(skill).hosts) requireGranted(host, grants?.http);
    },

    /** Why a value does not fit a JSON Schema, if it does not. One pattern can take for ever, so a worker finds out. */
    async misfit(schema: JsonSchema, value: Json): Promise<string | undefined> {
      const timeoutMs = RUN_LIMITS.schemaMs;
      const late = () => new SkillError("limit", `The check against a schema was stopped after ${timeoutMs / 1000} s.`);
      const { kind, text } = await pool.lend({ timeoutMs, late }, (ask) =>
        ask({ schema, json: JSON.stringify(value) }),
      );
      if (kind === "answer") return text.slice(0, MISFIT_LENGTH) || undefined;
      throw new SkillError("unsupported", `The skill's schema cannot be applied: ${quote(text)}.`);
    },

    /** Gets ready for a run, in the background. */
    warm: pool.warm,
  };
}

/** One for the process, so that its workers stay warm and its limit on runs at once covers every cell. */
export const sandbox = createQuickJsExecutor();

function programOf({ packageHash, files }: RunnableSkill) {
  const declaration = declarationOf(files);
  if (declaration.profile === QUICKJS_PROFILE && MODULE_PATH.test(declaration.entrypoint)) {
    return { ...declaration, packageHash, files };
  }
  throw new SkillError("unsupported", `The skill ${quote(declaration.name)} has no code for this sandbox.`, {
    next: `Its manifest needs "x-entry-profile": "${QUICKJS_PROFILE}", and a .js or .ts module as "entrypoint".`,
  });
}
