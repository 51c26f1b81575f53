import { basename, resolve } from "node:path";
import type { Hex } from "viem";
import { readFolder } from "../../core/packages/folder.ts";
import { packSkill } from "../../core/packages/skill.ts";
import { reviewSkill } from "../../features/skills/review.ts";
import type { Terminal } from "../terminal.ts";

export const nameOf = (dir: string) => basename(resolve(dir));

/** Packs an author's folder, and tells them what minting would. */
export async function packFolder(terminal: Terminal, dir: string, previous?: Hex) {
  const name = nameOf(dir);
  const skill = packSkill(await readFolder(dir), { name, previous });
  const { summary, warnings } = await reviewSkill(skill);
  if (skill.manifest.name !== name) warnings.push(`A cell mints it only from a folder named ${skill.manifest.name}.`);

  for (const warning of warnings) terminal.line(["Note: ", "yellow"], warning);
  return { skill, summary, warnings };
}
