import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { assertWritableFolder } from "../../core/files.ts";
import { moveSkill, updateSkill } from "../../core/flows/publish-skills.ts";
import type { SkillPackage } from "../../core/packages/skill.ts";
import { attemptAt } from "../../core/store/attempts.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { hash, integer } from "../../node/fields.ts";
import { amendHeld, type HeldSkill } from "./held.ts";
import { filesOnDisk, findFiles, packAs, requireHeld, skillName } from "./packages.ts";
import { heldAs, type Publication, publicationFields, publicationOf, served, told } from "./release.ts";
import { isOlder, refreshCopy, shippedPackage } from "./shipped.ts";

const Source = z.enum(["folder", "shipped", "none"]);

/** With the source `none` the package stays, and only its URI moves. */
type Step = { version: bigint; source: z.infer<typeof Source>; isShipped?: boolean };
type Terms = Publication & Step & { before: HeldSkill };

async function nextOf(cell: Cell, before: HeldSkill): Promise<Step & { next: SkillPackage }> {
  const { name, tokenId, previousPackageHash, isShipped } = before;
  const committed = await cell.world.skills.token.read("skillOf", [tokenId]);
  const version = committed.version + 1n;
  const files = await filesOnDisk(cell, name);
  const own = packAs(name, files, committed.packageHash);
  const shipped = await shippedPackage(name, committed.packageHash);
  const isAsShipped = own.packageHash === shipped?.packageHash;

  const present = packAs(name, files, previousPackageHash);
  if (present.packageHash !== committed.packageHash) {
    return { next: own, version, source: "folder", isShipped: isAsShipped };
  }
  if (shipped !== undefined && isShipped && !isAsShipped && !isOlder(shipped, own)) {
    await assertWritableFolder(cell.config.skills.dir);
    return { next: shipped, version, source: "shipped", isShipped };
  }
  return { next: present, version: committed.version, source: "none", isShipped };
}

/** Minutes can pass before the new version is mined. A copy that was edited or refreshed meanwhile is left alone. */
async function refreshUntouched({ config }: Cell, { name, packageHash, previousPackageHash }: HeldSkill) {
  const files = await findFiles(config.skills.dir, name);
  if (files && packAs(name, files, previousPackageHash).packageHash !== packageHash) return null;
  return refreshCopy(config.skills.dir, name);
}

const outputOf = ({ before: { tokenId, offered }, release, version, source }: Terms) => ({
  ...release,
  previousPackageHash: release.previous ?? null,
  tokenId,
  offered,
  version,
  source,
});

export const skillUpdate = write({
  name: "skill_update",
  title: "Update a skill",
  description:
    "Commits a held skill's changed folder as its token's next version. After an upgrade of FOGA it takes the newer " +
    "shipped package in place of an untouched copy. After a change of the cell's public URL it points the token " +
    "there. Then call docs_publish.",
  ercs: [8338, 8444],
  visibility: "operator",
  input: z.strictObject({ skill: skillName.describe("The name of a skill that the cell holds") }),
  output: z.object({
    tokenId: integer,
    version: integer,
    mdHash: hash,
    packageHash: hash,
    previousPackageHash: hash.nullable(),
    offered: z.boolean(),
    source: Source.describe("Where the new version's files came from; none if only the URI moved"),
    keptAt: z.string().nullable().describe("Where the cell's old copy is, if the shipped package took its place"),
    txHash: z.string(),
    ...publicationFields,
  }),

  async jobIdOf({ skill }, { cell }) {
    const { tokenId, packageHash } = await requireHeld(cell, skill);
    const name = `skill:${tokenId}:after:${packageHash.slice(2, 18)}`;
    return attemptAt(cell.store.jobs, name, ({ status }) => status !== "done");
  },

  async plan({ skill }, { cell }) {
    const before = await requireHeld(cell, skill);
    const { next, ...step } = await nextOf(cell, before);
    const publication = await publicationOf(cell, next, before);

    const { uri } = publication.release;
    if (
      step.source === "none" &&
      (!uri || uri === (await cell.world.skills.token.read("skillURI", [before.tokenId])))
    ) {
      const unchanged = `${skill} is unchanged: skill ${before.tokenId} commits to its files, at version ${step.version}.`;
      throw new FogaError(unchanged, { next: "Edit its folder first." });
    }
    const terms: Terms = { ...publication, ...step, before };
    return { terms, effects: { publishes: { skill, isNew: false } } };
  },

  *flow({ before, release, source }, { cell, by }) {
    if (source === "none" || release.previous === undefined) yield* moveSkill(by, cell.world, before.tokenId, release);
    else yield* updateSkill(by, cell.world, { ...before, skill: { packageHash: release.previous } }, release);
  },

  async conclude(terms, { cell, txHash }) {
    const { before, release, isShipped, source } = terms;
    const { offered } = await amendHeld(cell.store, before, { ...heldAs(release), isShipped });
    const keptAt = source === "shipped" ? await refreshUntouched(cell, before) : null;
    return { ...outputOf(terms), ...(await served(cell, terms)), offered, keptAt, txHash };
  },

  preview: (terms) => ({ ...outputOf(terms), ...told(terms), keptAt: null, txHash: "0x" }),
});
