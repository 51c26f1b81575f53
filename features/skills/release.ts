import { z } from "zod";
import { type Release, uriOf } from "../../core/flows/publish-skills.ts";
import type { SkillPackage } from "../../core/packages/skill.ts";
import type { Cell } from "../../node/cell.ts";
import { contentUrl } from "../content/content.ts";
import { requireRunnable } from "./execute.ts";
import type { HeldSkill } from "./held.ts";
import { reviewSkill } from "./review.ts";
import { requireServable, serveHeld } from "./serve.ts";

/** What a job keeps of a package, so that it commits to the same one after a crash whatever the disk then holds. */
export type Publication = { release: Release; warnings: string[] };

export const publicationFields = {
  skillURI: z.string().describe("Where others fetch the package"),
  warnings: z.array(z.string()),
};

const NO_URL = "Others cannot fetch the package until runtime.http.publicUrl is set and skill_update has been called.";
const NOT_KEPT = "The package is not served yet: the node's log says why.";

/** Refuses a package that should not go on chain. */
export async function publicationOf(
  cell: Cell,
  skill: SkillPackage,
  { offered, price }: Pick<HeldSkill, "offered" | "price">,
): Promise<Publication> {
  const { summary, warnings } = await reviewSkill(skill);
  requireServable(skill);
  if (offered) await requireRunnable(cell, skill);

  const { mdHash, packageHash, previous, manifest } = skill;
  const { name, skillVersion } = manifest;
  const uri = await contentUrl(cell, packageHash);
  const release = { mdHash, packageHash, previous, manifest: { name, skillVersion, summary }, price, uri };
  return { release, warnings: uri ? warnings : [...warnings, NO_URL] };
}

/** The part of a held skill that its present release decides. */
export const heldAs = ({ manifest, mdHash, packageHash, previous, price }: Release) => ({
  ...manifest,
  mdHash,
  packageHash,
  previousPackageHash: previous,
  price,
});

export const told = ({ release, warnings }: Publication) => ({ skillURI: uriOf(release), warnings });

/** Serves what has just been committed. */
export async function served(cell: Cell, { release, warnings }: Publication) {
  const isKept = await serveHeld(cell, heldAs(release));
  return told({ release, warnings: isKept ? warnings : [...warnings, NOT_KEPT] });
}
