import { cp, mkdir, mkdtemp, rename } from "node:fs/promises";
import { join } from "node:path";
import type { Hex } from "viem";
import type { SkillPackage } from "../../core/packages/skill.ts";
import { SHIPPED_INPUTS_DIR, SHIPPED_SKILLS_DIR } from "../../core/sandbox/shipped.ts";
import { findFiles, packAs } from "./packages.ts";

// A cell has its own copies of the skills that come with FOGA, and an upgrade does not touch them.

/** No skill's name begins with a dot, so this folder is never taken for one. */
const KEPT = ".previous";

/** This release's package of that name, packed to follow `previous`. */
export async function shippedPackage(name: string, previous?: Hex): Promise<SkillPackage | undefined> {
  if (join(SHIPPED_SKILLS_DIR, name) === SHIPPED_INPUTS_DIR) return undefined;
  const files = await findFiles(SHIPPED_SKILLS_DIR, name);
  return files && packAs(name, files, previous);
}

export const isOlder = (one: SkillPackage, other: SkillPackage) =>
  one.manifest.skillVersion.localeCompare(other.manifest.skillVersion, "en", { numeric: true }) < 0;

/** Puts the shipped package in place of a cell's copy, if it has one, and gives the folder where that copy now is. */
export async function refreshCopy(dir: string, name: string): Promise<string> {
  await mkdir(join(dir, KEPT), { recursive: true });
  const keeping = await mkdtemp(join(dir, KEPT, `${name}-`));
  const [folder, kept, fresh] = [join(dir, name), join(keeping, name), join(keeping, ".next")];

  await cp(join(SHIPPED_SKILLS_DIR, name), fresh, { recursive: true });
  // A crash between the two renames leaves no folder, and the job then comes here again.
  await rename(folder, kept).catch((error) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));
  await rename(fresh, folder);
  return kept;
}
