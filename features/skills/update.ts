import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { assertWritableFolder } from "../../core/files.ts";
import { type Release, updateSkill } from "../../core/flows/publish-skills.ts";
import { programOf } from "../../core/sandbox/manifest.ts";
import { attemptAt } from "../../core/store/attempts.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { hash, integer } from "../../node/fields.ts";
import { type HeldSkill, saveHeld } from "./held.ts";
import {
  committedPackage,
  filesOnDisk,
  findFiles,
  heldAs,
  packAs,
  releaseOf,
  requireHeld,
  skillName,
} from "./packages.ts";
import { isOlder, refreshCopy, shippedPackage } from "./shipped.ts";

const Source = z.enum(["folder", "shipped", "none"]);

/** `after` is the skill as the cell will hold it. Without a `release` only the offer changes. */
type Terms = {
  before: HeldSkill;
  after: HeldSkill;
  version: bigint;
  source: z.infer<typeof Source>;
  release?: Release;
};

async function changeOffer(cell: Cell, before: HeldSkill, offered: boolean): Promise<Terms> {
  if (offered) programOf((await committedPackage(cell, before.name)).files);
  const { version } = await cell.world.skills.token.read("skillOf", [before.tokenId]);
  return { before, after: { ...before, offered }, version, source: "none" };
}

async function nextVersion(cell: Cell, before: HeldSkill): Promise<Terms> {
  const { name, tokenId, previousPackageHash } = before;
  const committed = await cell.world.skills.token.read("skillOf", [tokenId]);
  const files = await filesOnDisk(cell, name);
  const [own, shipped] = [
    packAs(name, files, committed.packageHash),
    await shippedPackage(name, committed.packageHash),
  ];
  const isAsShipped = own.packageHash === shipped?.packageHash;

  const isUntouched = packAs(name, files, previousPackageHash).packageHash === committed.packageHash;
  const isOutdated = shipped !== undefined && before.isShipped && !isAsShipped && !isOlder(shipped, own);
  if (isUntouched && !isOutdated) {
    throw new FogaError(
      `${name} is unchanged: skill ${tokenId} commits to its files, at version ${committed.version}.`,
      {
        next: "Edit its folder first.",
      },
    );
  }

  const next = isUntouched && isOutdated ? shipped : own;
  if (before.offered) programOf(next.files);
  if (next === shipped) await assertWritableFolder(cell.config.skills.dir);

  const release = releaseOf(next, before.price);
  const after = { ...before, ...heldAs(release), isShipped: next === shipped || isAsShipped };
  return { before, after, version: committed.version + 1n, source: next === shipped ? "shipped" : "folder", release };
}

/** Minutes can pass before the new version is mined. A copy that was edited or refreshed meanwhile is left alone. */
async function refreshUntouched({ config }: Cell, { name, packageHash, previousPackageHash }: HeldSkill) {
  const files = await findFiles(config.skills.dir, name);
  if (files && packAs(name, files, previousPackageHash).packageHash !== packageHash) return null;
  return refreshCopy(config.skills.dir, name);
}

const outputOf = ({ after, version, source }: Terms) => ({
  ...after,
  previousPackageHash: after.previousPackageHash ?? null,
  version,
  source,
});

export const skillUpdate = write({
  name: "skill_update",
  title: "Update a skill",
  description:
    "Commits a held skill's changed folder as its token's next version. After an upgrade of FOGA it takes the newer " +
    "shipped package in place of an untouched copy. With `offer` it changes only that. Then call docs_publish.",
  ercs: [8338, 8444],
  visibility: "operator",
  input: z.strictObject({
    skill: skillName.describe("The name of a skill that the cell holds"),
    offer: z.boolean().optional().describe("Only start or stop taking tenders for it, which costs no gas"),
  }),
  output: z.object({
    tokenId: integer,
    version: integer,
    mdHash: hash,
    packageHash: hash,
    previousPackageHash: hash.nullable(),
    offered: z.boolean(),
    source: Source.describe("Where the new version's files came from"),
    keptAt: z.string().nullable().describe("Where the cell's old copy is, if the shipped package took its place"),
    txHash: z.string(),
  }),

  async jobIdOf({ skill, offer }, { cell }) {
    const { tokenId, packageHash } = await requireHeld(cell, skill);
    if (offer !== undefined) return attemptAt(cell.store.jobs, `skill:${tokenId}:offer`, () => false);
    return `skill:${tokenId}:after:${packageHash.slice(2, 18)}`;
  },

  async plan({ skill, offer }, { cell }) {
    const held = await requireHeld(cell, skill);
    const terms = await (offer === undefined ? nextVersion(cell, held) : changeOffer(cell, held, offer));
    return { terms, effects: { publishes: { skill, isNew: false } } };
  },

  *flow({ before, release }, { cell, by }) {
    if (release?.previous === undefined) return;
    yield* updateSkill(by, cell.world, { ...before, skill: { packageHash: release.previous } }, release);
  },

  async conclude(terms, { cell, txHash }) {
    await saveHeld(cell.store, terms.after);
    const keptAt = terms.source === "shipped" ? await refreshUntouched(cell, terms.before) : null;
    return { ...outputOf(terms), keptAt, txHash };
  },

  preview: (terms) => ({ ...outputOf(terms), keptAt: null, txHash: "0x" }),
});
