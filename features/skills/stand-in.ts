import type { Hex } from "viem";
import { type Json, keccakJcs, sha256Text } from "../../core/formats/json.ts";
import type { SkillPackage } from "../../core/packages/skill.ts";
import { SkillError } from "../../core/sandbox/executor.ts";
import { declarationOf, QUICKJS_PROFILE } from "../../core/sandbox/manifest.ts";
import { HASHLOCK_PROFILE } from "../../core/standards/tenders/hashlock.ts";
import type { Cell } from "../../node/cell.ts";
import { execute } from "./execute.ts";

export type Task = { packageHash: Hex; input?: Json; acceptance?: { profile?: string; answerHash?: Hex } };

/**
 * Whether our package of a skill can do a task that names another's. It can if the task is under a hashlock and our
 * code, told that it is the named package, gives the very answer that is committed to. Anyone may ask this, so only
 * code that reaches no model, tool or host is tried, and only once for a task.
 */
export async function canStandIn(cell: Cell, skill: SkillPackage, { packageHash, input, acceptance }: Task) {
  const { profile, hosts } = declarationOf(skill.files);
  const answerHash = acceptance?.profile === HASHLOCK_PROFILE ? acceptance.answerHash : undefined;
  if (answerHash === undefined || input === undefined || profile !== QUICKJS_PROFILE || hosts.length > 0) return false;

  const trial = keccakJcs({ ours: skill.packageHash, packageHash, input, answerHash });
  return cell.store.facts.remember(`stand-in:${trial}`, () =>
    execute(cell, { ...skill, packageHash }, input).then(
      ({ answer }) => sha256Text(answer) === answerHash,
      (error) => (error instanceof SkillError ? false : Promise.reject(error)),
    ),
  );
}
