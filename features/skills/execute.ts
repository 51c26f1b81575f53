import type { Json } from "../../core/formats/json.ts";
import type { SkillPackage } from "../../core/packages/skill.ts";
import { TIMEOUT_MS } from "../../core/sandbox/executor.ts";
import { createQuickJsExecutor } from "../../core/sandbox/quickjs.ts";
import type { Cell } from "../../node/cell.ts";
import { committedPackage } from "./packages.ts";

/** One for the process, so that its workers stay warm and its limit on runs at once covers every cell. */
const executor = createQuickJsExecutor();

/** Runs a held skill in the sandbox. The bytes that run are the very ones just compared with its token. */
export async function executeHeld(cell: Cell, name: string, input: Json) {
  return execute(cell, await committedPackage(cell, name), input, cell.config.skills.inputDir);
}

export async function execute({ config, chain, world }: Cell, skill: SkillPackage, input: Json, inputDir: string) {
  const timeoutMs = config.skills.timeoutMs ?? (chain.isDevelopment ? TIMEOUT_MS.local : TIMEOUT_MS.public);
  const grants = { chain: world, inputDir };

  const started = performance.now();
  const { answer, report } = await executor.run(skill, { input, grants, timeoutMs });
  const elapsedMs = Math.round(performance.now() - started);
  return { packageHash: skill.packageHash, worker: skill.entry.profile, answer, report, elapsedMs };
}
