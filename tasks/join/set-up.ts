import { isDeepStrictEqual } from "node:util";
import { contentUrl } from "../../features/content/content.ts";
import { type HeldSkill, heldSkills } from "../../features/skills/held.ts";
import { heldPackage } from "../../features/skills/packages.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import { act, openForWork } from "../quickstart/cell.ts";
import { SKILLS } from "../quickstart/tenders.ts";
import type { Terminal } from "../terminal.ts";
import type { Joining } from "./birth.ts";

/** Brings the skills and documents in line with the command. What it has not changed stays as the operator left it. */
export async function setUp(terminal: Terminal, catalog: Catalog, { options, folder }: Joining): Promise<void> {
  const { store, config } = catalog.cell;
  const { publicUrl } = config.runtime.http;
  const last = folder.record.setUp;
  const skills = options.skills ?? last?.skills ?? [...SKILLS];
  if (isDeepStrictEqual(skills, last?.skills) && publicUrl === last?.publicUrl) return;

  terminal.line("Minting its skills and publishing its documents...");
  for (const held of await heldSkills(store)) {
    const { name: skill, offered } = held;
    const [isListed, wasListed] = [skills.includes(skill), last?.skills.includes(skill) ?? false];
    if (isListed !== wasListed && isListed !== offered) {
      await act(catalog, isListed ? "skill_offer" : "skill_withdraw", { skill });
    }
    if (publicUrl !== undefined && publicUrl !== last?.publicUrl) await pointHere(terminal, catalog, held);
  }
  await openForWork(catalog, skills);
  await folder.note({ setUp: { skills, publicUrl } });
}

/** Others fetch a package from its token's URI. An update would publish an edited folder too, which nobody asked for. */
async function pointHere(terminal: Terminal, catalog: Catalog, { name, tokenId, packageHash }: HeldSkill) {
  const { cell } = catalog;
  if ((await cell.world.skills.token.read("skillURI", [tokenId])) === (await contentUrl(cell, packageHash))) return;

  const onDisk = await heldPackage(cell, name).catch(() => undefined);
  if (onDisk?.packageHash === packageHash) await act(catalog, "skill_update", { skill: name });
  else terminal.line(`The folder of ${name} has changed, so its token keeps the old URL until you call skill_update.`);
}
