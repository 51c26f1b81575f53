import { formatEther, parseEther, zeroHash } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { mintSkills } from "../../core/flows/publish-skills.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { hash, integer } from "../../node/fields.ts";
import { findHeld, saveHeld } from "./held.ts";
import { filesOnDisk, packAs, skillName } from "./packages.ts";
import { heldAs, publicationFields, publicationOf, served, told } from "./release.ts";
import { isOlder, shippedPackage } from "./shipped.ts";

const ether = z.codec(
  z
    .string()
    .regex(
      /^\s*\d{1,30}(\.\d{1,18})?\s*(ETH|eth)?\s*$/,
      'must be ether as text, such as "0.001", to 18 decimals at most',
    ),
  z.bigint(),
  { decode: (text) => parseEther(text.replace(/eth/i, "").trim()), encode: (wei) => formatEther(wei) },
);

async function refuseHeld({ store }: Cell, name: string): Promise<void> {
  const held = await findHeld(store, name);
  if (held === undefined) return;
  throw new FogaError(`The cell already holds ${name}, as skill ${held.tokenId}.`, {
    next: "To publish changed files, use skill_update.",
  });
}

export const skillMint = write({
  name: "skill_mint",
  title: "Mint a skill",
  description:
    "Makes a folder in the cell's skills folder a token that the cell holds, with a discovery record and a unit. " +
    "Every file of it becomes public. Use it once for each skill, before tenders for it can be taken. Then docs_publish announces it.",
  ercs: [8338, 8444, 8454],
  visibility: "operator",
  input: z.strictObject({
    skill: skillName.describe("The name of its folder"),
    offer: z.boolean().default(true).describe("Whether the cell takes tenders for it"),
    priceEth: ether.prefault("0").describe("The price of a run that its record advertises, in ether"),
  }),
  output: z.object({
    tokenId: integer,
    recordId: hash,
    unitId: integer,
    mdHash: hash,
    packageHash: hash,
    offered: z.boolean(),
    ...publicationFields,
  }),

  async jobIdOf({ skill }, { cell }) {
    await refuseHeld(cell, skill);
    return `skill:${skill}:mint`;
  },

  async plan({ skill: name, offer: offered, priceEth: price }, { cell }) {
    await refuseHeld(cell, name);
    const skill = packAs(name, await filesOnDisk(cell, name));

    // A copy from an earlier release cannot be compared with its original, so its version has to speak for it.
    const shipped = await shippedPackage(name);
    const isShipped = shipped !== undefined && (shipped.packageHash === skill.packageHash || isOlder(skill, shipped));
    return {
      terms: { ...(await publicationOf(cell, skill, { offered, price })), offered, isShipped },
      effects: { publishes: { skill: name, isNew: true } },
    };
  },

  flow: ({ release }, { cell, by }) => mintSkills(by, cell.world, { skill: release }),

  async conclude(terms, { cell, outcome }) {
    const { release, offered, isShipped } = terms;
    const { tokenId, recordId, unitId } = outcome.skill;
    const held = await saveHeld(cell.store, { ...heldAs(release), offered, isShipped, tokenId, recordId });
    return { ...held, unitId, ...(await served(cell, terms)) };
  },

  preview: (terms) => ({ ...terms, ...terms.release, ...told(terms), tokenId: 0n, recordId: zeroHash, unitId: 0n }),
});
