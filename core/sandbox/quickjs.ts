import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { jcs } from "../formats/json.ts";
import { quote } from "../packages/files.ts";
import { modulePath } from "../places.ts";
import {
  type RunnableSkill,
  type SkillAnswer,
  SkillError,
  type SkillExecutor,
  type SkillJob,
  TIMEOUT_MS,
} from "./executor.ts";
import type { Launch } from "./guest.ts";
import { createHost, type Host } from "./host.ts";
import { inMiB, RUN_LIMITS } from "./limits.ts";
import { programOf } from "./manifest.ts";
import { takingTurns } from "./turns.ts";
import type { FromWorker, Start, ToWorker } from "./worker.ts";

/**
 * Runs JavaScript skills in QuickJS, compiled to WebAssembly, on worker threads that are killed at a limit.
 * Idle workers are kept for the next run, but do not keep the process alive.
 *
 * @example
 * const executor = createQuickJsExecutor();
 * const { answer } = await executor.run(probe, { input: { subject, block }, grants: { chain: world } });
 */
export function createQuickJsExecutor({ maxWorkers = Math.max(4, availableParallelism()) } = {}): SkillExecutor {
  const idle = new Set<Worker>();
  const inTurn = takingTurns(maxWorkers);

  function spawn(): Worker {
    const worker = new Worker(modulePath("core/sandbox/worker"), {
      env: {},
      // The parent's flags could bring in its module hooks, which are slow to start.
      execArgv: [],
      // A small heap is collected often, so spent engines do not pile up.
      resourceLimits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 512 },
    });
    worker.on("error", () => idle.delete(worker)).unref();
    return worker;
  }

  async function run(skill: RunnableSkill, job: SkillJob): Promise<SkillAnswer> {
    const { name, permissions, ...code } = programOf(skill.files);
    const { input, timeoutMs = TIMEOUT_MS.local } = job;
    const stop = new AbortController();
    const host = createHost({ ...job, files: skill.files, permissions, signal: stop.signal });

    const launch: Launch = { input, skill: { name, packageHash: skill.packageHash }, functions: host.functions };
    const launchJson = JSON.stringify(launch);
    if (Buffer.byteLength(launchJson) > RUN_LIMITS.inputBytes) {
      throw new SkillError("limit", `A skill's input may be ${inMiB(RUN_LIMITS.inputBytes)} at most.`);
    }

    const [worker = spawn()] = idle;
    idle.delete(worker);
    const timeout = Promise.withResolvers<never>();
    const timer = setTimeout(
      () =>
        timeout.reject(new SkillError("limit", `The skill ${quote(name)} was stopped after ${timeoutMs / 1000} s.`)),
      timeoutMs,
    );

    // A worker is kept if it is at rest and holds little memory, however the run ends.
    let reusable = false;
    async function ask(message: ToWorker): Promise<FromWorker> {
      stop.signal.throwIfAborted();
      reusable = false;
      worker.postMessage(message);
      const [step] = (await once(worker, "message")) as [FromWorker];
      reusable = !step.grown;
      return step;
    }

    try {
      return answerOf(name, await Promise.race([converse(ask, { ...code, launchJson }, host), timeout.promise]));
    } finally {
      clearTimeout(timer);
      stop.abort();
      if (reusable) idle.add(worker);
      else await worker.terminate();
    }
  }

  return {
    run: (skill, job) => inTurn(() => run(skill, job)),
    warm() {
      if (idle.size === 0) idle.add(spawn());
    },
  };
}

/** Answers the skill's calls until it ends. */
async function converse(ask: (message: ToWorker) => Promise<FromWorker>, start: Start, host: Host) {
  let step = await ask(start);
  while (step.kind === "calls") step = await ask(await host.answer(step.text));
  if (step.kind === "answer") await host.finish();
  return step;
}

function answerOf(name: string, { kind, text }: FromWorker): SkillAnswer {
  const skill = `The skill ${quote(name)}`;
  const past = (limit: string) => new SkillError("limit", `${skill} was stopped at its limit of ${limit}.`);

  if (kind === "memory") throw past(`${inMiB(RUN_LIMITS.memoryBytes)} of memory`);
  if (kind === "size") throw past(`${inMiB(RUN_LIMITS.messageBytes)} for one message`);
  if (kind !== "answer") throw new SkillError("failed", `${skill} failed: ${quote(text)}.`);
  if (Buffer.byteLength(text) > RUN_LIMITS.answerBytes) throw past(`${inMiB(RUN_LIMITS.answerBytes)} for an answer`);

  try {
    const report = JSON.parse(text);
    return { answer: jcs(report), report };
  } catch (cause) {
    throw new SkillError("failed", `${skill} gave an answer that has no canonical JSON form.`, { cause });
  }
}
