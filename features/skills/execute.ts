import type { Hex } from "viem";
import type { Json } from "../../core/formats/json.ts";
import { quote } from "../../core/formats/quote.ts";
import type { SkillPackage } from "../../core/packages/skill.ts";
import { type Grants, SkillError, type SkillExecutor, TIMEOUT_MS } from "../../core/sandbox/executor.ts";
import { declarationOf } from "../../core/sandbox/manifest.ts";
import { runSkill } from "../../core/sandbox/run.ts";
import type { Cell } from "../../node/cell.ts";
import { committedPackage } from "./packages.ts";

const MAX_HTTP_BYTES = 8 * 2 ** 20;

function executorOf(cell: Cell, { entry, manifest, files }: SkillPackage): SkillExecutor {
  // Else a stranger's package could pass for sandboxed code by its manifest, and reach the model by its root.
  if (entry.profile !== declarationOf(files).profile) {
    throw new SkillError(
      "unsupported",
      `The root and the manifest of ${quote(manifest.name)} name different profiles.`,
    );
  }
  const executor = cell.executors.get(entry.profile);
  if (executor !== undefined) return executor(cell);
  throw new SkillError("unsupported", `The skill ${quote(manifest.name)} has the profile ${quote(entry.profile)}.`, {
    next: `This cell runs only ${[...cell.executors.keys()].join(", ")}.`,
  });
}

/** What the operator lets the cell's own skills reach. */
const grantsOf = ({ config: { skills }, world, fetcher }: Cell): Grants => ({
  chain: world,
  inputDir: skills.inputDir,
  http: { hosts: skills.hosts, fetch: fetcher.within({ maxBytes: MAX_HTTP_BYTES }) },
});

/** Refuses a skill that this cell could not run, and says what it lacks. */
export async function requireRunnable(cell: Cell, skill: SkillPackage): Promise<void> {
  await executorOf(cell, skill).check(skill, grantsOf(cell));
}

/** Runs a package that the operator chose. */
export async function execute(cell: Cell, skill: SkillPackage, input: Json, grants = grantsOf(cell)) {
  const executor = executorOf(cell, skill);
  const usual = executor.timeoutMs ?? (cell.chain.isDevelopment ? TIMEOUT_MS.local : TIMEOUT_MS.public);
  const timeoutMs = cell.config.skills.timeoutMs ?? usual;

  const started = performance.now();
  const { answer, report } = await runSkill(executor, skill, { input, grants, timeoutMs });
  const elapsedMs = Math.round(performance.now() - started);
  return { packageHash: skill.packageHash, worker: skill.entry.profile, answer, report, elapsedMs };
}

/**
 * Runs a held skill. The bytes that run are the very ones just compared with its token. Where it stands in for another
 * package, it is told that one's hash.
 */
export async function executeHeld(cell: Cell, name: string, input: Json, standsFor?: Hex) {
  const skill = await committedPackage(cell, name);
  const ran = await execute(cell, { ...skill, packageHash: standsFor ?? skill.packageHash }, input);
  return { ...ran, packageHash: skill.packageHash };
}

/** Runs a stranger's skill, to learn the answer that its worker must have got. It may read the chain, and no more. */
export async function rerun(cell: Cell, skill: SkillPackage, input: Json) {
  if (declarationOf(skill.files).isDeterministic) return execute(cell, skill, input, { chain: cell.world });
  throw new SkillError("unsupported", `The skill ${quote(skill.manifest.name)} does not say that it is deterministic.`);
}
