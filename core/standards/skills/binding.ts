import { FogaError } from "../../errors.ts";
import type { SkillCommitment, SkillPackage } from "../../packages/skill.ts";
import type { SkillsContracts } from "./contracts.ts";

/** What a package must match to be this token's. The token keeps only its present version; the one before is in the logs. */
export async function readCommitment({ token }: SkillsContracts, tokenId: bigint): Promise<SkillCommitment> {
  const { mdHash, packageHash, version } = await token.read("skillOf", [tokenId]);
  const updates = version > 1n ? await token.scan("SkillUpdated", { args: { tokenId } }) : [];
  return { mdHash, packageHash, previous: updates.find(({ args }) => args.version === version - 1n)?.args.packageHash };
}

/** Refuses a package that is not the one that the token commits to now. A runtime asks this before each run. */
export async function requireCommitted({ token }: SkillsContracts, tokenId: bigint, skill: SkillPackage) {
  const { mdHash, packageHash, version } = await token.read("skillOf", [tokenId]);
  if (mdHash === skill.mdHash && packageHash === skill.packageHash) return;

  throw new FogaError(
    `The package (${skill.packageHash}) is not the one that skill ${tokenId} commits to at version ${version} (${packageHash}).`,
    { next: "Restore the committed files, or publish these as the skill's next version." },
  );
}
