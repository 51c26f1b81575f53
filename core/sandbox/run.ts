import type { Json } from "../formats/json.ts";
import { quote } from "../formats/quote.ts";
import { type RunnableSkill, type SkillAnswer, SkillError, type SkillExecutor, type SkillJob } from "./executor.ts";
import { declarationOf } from "./manifest.ts";
import { sandbox } from "./quickjs.ts";

/** Refuses an input that the skill's manifest rules out. */
export async function checkInput({ files }: RunnableSkill, input: Json): Promise<void> {
  const { name, inputSchema } = declarationOf(files);
  const misfit = inputSchema && (await sandbox.misfit(inputSchema, input));
  if (misfit) throw new SkillError("unsupported", `The input does not fit the schema of ${quote(name)}: ${misfit}`);
}

/**
 * Runs a skill on any executor, and holds its input and its answer to the schemas that it declares.
 *
 * @example
 * const { answer } = await runSkill(sandbox, packSkill(await readFolder("word-count")), { input: { text } });
 */
export async function runSkill(executor: SkillExecutor, skill: RunnableSkill, job: SkillJob): Promise<SkillAnswer> {
  const { name, outputSchema } = declarationOf(skill.files);
  await checkInput(skill, job.input);
  const answer = await executor.run(skill, job);

  const misfit = outputSchema && (await sandbox.misfit(outputSchema, answer.report));
  if (misfit) throw new SkillError("failed", `The answer does not fit the schema of ${quote(name)}: ${misfit}`);
  return answer;
}
