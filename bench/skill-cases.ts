import { randomBytes } from "node:crypto";
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { filesOf } from "../core/packages/files.ts";
import { readFolder, writeFolder } from "../core/packages/folder.ts";
import { packSkill } from "../core/packages/skill.ts";
import { contentUrl } from "../features/content/content.ts";
import { fetchPackage } from "../features/skills/fetch.ts";
import { committedPackage } from "../features/skills/packages.ts";
import { template } from "../tasks/skill/templates.ts";
import type { Case, Rig } from "./capabilities.ts";

/** What `skill new` writes, with this many more files of 4 KiB. */
async function written({ cell, serial }: Rig, count: number) {
  const skill = `words-${serial()}`;
  const folder = join(cell.config.skills.dir, skill);
  const data = Array.from({ length: count }, (_, index) => [`data/${index}.bin`, randomBytes(4096)]);
  await writeFolder(folder, new Map([...template(skill, "code"), ...filesOf(Object.fromEntries(data))]));
  return { skill, folder };
}

async function minted(rig: Rig, count: number) {
  const { skill, folder } = await written(rig, count);
  await rig.invoke("skill_mint", { skill });
  return { skill, folder };
}

/** A capability that takes only the name of a held skill. */
const onHeld = (name: string): Case => ({
  work: name,
  size: [20, "files"],
  async prepare(rig, count) {
    const { skill, folder } = await minted(rig, count);
    if (name === "skill_update") await appendFile(join(folder, "SKILL.md"), "One more line.\n");
    return () => rig.invoke(name, { skill });
  },
});

export const SKILL_CASES: readonly Case[] = [
  {
    id: "L2",
    work: "skill pack",
    size: [100, "files"],
    async prepare(rig, count) {
      const { folder } = await written(rig, count);
      return async () => packSkill(await readFolder(folder));
    },
  },
  {
    work: "skill_mint",
    size: [20, "files"],
    async prepare(rig, count) {
      const { skill } = await written(rig, count);
      return () => rig.invoke("skill_mint", { skill });
    },
  },
  ...["skill_update", "skill_offer", "skill_withdraw", "skill_describe"].map(onHeld),
  {
    work: "skill_run, in TypeScript with schemas",
    size: [1000, "words"],
    async prepare(rig, count) {
      const { skill } = await minted(rig, 0);
      return () => rig.invoke("skill_run", { skill, input: { text: "word ".repeat(count) } });
    },
  },
  {
    work: "skill verify, over HTTP",
    size: [20, "files"],
    async prepare(rig, count) {
      const { cell } = rig;
      const { packageHash } = await committedPackage(cell, (await minted(rig, count)).skill);
      const url = (await contentUrl(cell, packageHash)) ?? "";
      // Under another name the store has no copy of its own.
      return () => fetchPackage({ ...cell, store: { ...cell.store, name: "a stranger" } }, packageHash, url);
    },
  },
];
