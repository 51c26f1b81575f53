import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { type Hex, isAddressEqual } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { quote } from "../../core/formats/quote.ts";
import type { Files } from "../../core/packages/files.ts";
import { readFolder, stampOf } from "../../core/packages/folder.ts";
import { packSkill, type SkillPackage } from "../../core/packages/skill.ts";
import { requireCommitted } from "../../core/standards/skills/binding.ts";
import { sees } from "../../node/caller.ts";
import type { Context } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import type { CellConfig } from "../../node/config.ts";
import { type HeldSkill, heldSkills } from "./held.ts";

/** One folder's name, so it cannot lead anywhere else. */
export const skillName = z
  .string()
  .trim()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "must be a skill's name: up to 64 letters, digits and ._-, and not a path");

export async function requireHeld({ store }: Pick<Cell, "store">, name: string): Promise<HeldSkill> {
  const skills = await heldSkills(store);
  const held = skills.find((skill) => skill.name === name);
  if (held !== undefined) return held;

  const names = skills.map((skill) => skill.name).join(", ");
  throw new FogaError(`The cell holds no skill named ${quote(name)}.`, {
    next: names === "" ? "It holds none: its operator adds one with skill_mint." : `It holds ${names}.`,
  });
}

/** The files of the skill with this name in a folder of skills, or undefined if it has none. */
export async function findFiles(dir: string, name: string): Promise<Files | undefined> {
  const folder = join(dir, skillName.parse(name));
  const entry = await lstat(folder).catch(() => undefined);
  if (entry === undefined) return undefined;
  if (entry.isDirectory()) return readFolder(folder);
  throw new FogaError(`${folder} is a link or a file, and a skill must be a folder.`, {
    next: "Copy the skill's own folder there.",
  });
}

export async function filesOnDisk({ config }: Pick<Cell, "config">, name: string): Promise<Files> {
  const files = await findFiles(config.skills.dir, name);
  if (files !== undefined) return files;
  throw new FogaError(`There is no skill ${name} in ${config.skills.dir}.`, {
    next: "Put its folder there, under exactly that name.",
  });
}

/** Tenders name a skill by its manifest and the cell finds it by its folder, so the two must agree. */
export function packAs(name: string, files: Files, previous?: Hex): SkillPackage {
  const skill = packSkill(files, { name, previous });
  if (skill.manifest.name === name) return skill;
  throw new FogaError(`The manifest of the skill ${name} names it ${quote(skill.manifest.name)}.`, {
    next: "Use one name for both the folder and the manifest.",
  });
}

const packed = new WeakMap<CellConfig, Map<string, { stamp: string; skill: SkillPackage }>>();

/** A held skill as its folder is now. The files are read and packed again only if one of them has been touched. */
export async function heldPackage(cell: Cell, name: string): Promise<SkillPackage> {
  const { previousPackageHash } = await requireHeld(cell, name);
  const stamp = `${previousPackageHash}:${await stampOf(join(cell.config.skills.dir, name))}`;
  const known = packed.get(cell.config)?.get(name);
  if (known?.stamp === stamp) return known.skill;

  const skill = packAs(name, await filesOnDisk(cell, name), previousPackageHash);
  packed.set(cell.config, new Map(packed.get(cell.config)).set(name, { stamp, skill }));
  return skill;
}

/** A held skill. It is refused unless the cell still has its token, and that commits to what is in its folder. */
export async function committedPackage(cell: Cell, name: string): Promise<SkillPackage> {
  const { tokenId } = await requireHeld(cell, name);
  const { skills } = cell.world;
  const skill = await heldPackage(cell, name);

  const [owner] = await Promise.all([
    skills.token.read("ownerOf", [tokenId]),
    requireCommitted(skills, tokenId, skill),
  ]);
  if (isAddressEqual(owner, cell.address)) return skill;
  throw new FogaError(`The token of ${name}, skill ${tokenId}, now belongs to ${owner}.`);
}

/** The operator may try out any skill that the cell holds. Others get only what it offers. */
export async function permittedPackage({ cell, caller }: Context, name: string): Promise<SkillPackage> {
  const { offered } = await requireHeld(cell, name);
  if (offered || sees(caller, "operator")) return committedPackage(cell, name);
  throw new FogaError(`The cell holds ${name}, but does not offer it.`);
}
