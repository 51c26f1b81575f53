import type { Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { quote } from "../../core/formats/quote.ts";
import { SkillError } from "../../core/sandbox/executor.ts";
import { declarationOf } from "../../core/sandbox/manifest.ts";
import type { Cell } from "../../node/cell.ts";
import { rerun } from "../skills/execute.ts";
import { fetchSkill } from "../skills/fetch.ts";
import type { Finding, Judging } from "../tenders/judging.ts";

/** The judge runs the task's skill itself, and wants the same answer to the byte. */
export const byRerun: Judging = {
  profile: "x-foga-rerun-v1",

  async judge({ task: { packageHash, input }, answer, fulfiller }, cell): Promise<Finding> {
    const skill = await fetchSkill(cell, { packageHash, holder: fulfiller });
    try {
      return (await rerun(cell, skill, input)).answer === answer
        ? { verdict: "pass", reason: "Running the skill again gave the same answer." }
        : { verdict: "fail", reason: "Running the skill again gave another answer." };
    } catch (error) {
      if (!(error instanceof SkillError) || error.fault === "limit") throw error;
      return { verdict: "fail", reason: `Running the skill again gave no answer. ${error.message}` };
    }
  },
};

/** Refuses a skill that a judge could not get, or for which honest runs could differ. */
export async function requireRepeatable(cell: Cell, packageHash: Hex): Promise<void> {
  const { files, manifest } = await fetchSkill(cell, { packageHash });
  if (declarationOf(files).isDeterministic) return;
  throw new FogaError(
    `The skill ${quote(manifest.name)} does not say that it is deterministic, so a rerun proves nothing.`,
    {
      next: "Have a checker or a person judge it.",
    },
  );
}
