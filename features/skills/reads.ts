import { zeroHash } from "viem";
import { z } from "zod";
import { declarationOf } from "../../core/sandbox/manifest.ts";
import { read } from "../../node/capability.ts";
import { address, hash, integer } from "../../node/fields.ts";
import { offeredSkills } from "./held.ts";
import { permittedPackage, requireHeld, skillName } from "./packages.ts";
import { type IndexedSkill, requireSkillToken, skillTokensOf } from "./tokens.ts";

const skillView = z.object({
  name: z.string().nullable().describe("What its publisher calls it; null without a readable record"),
  tokenId: integer,
  owner: address,
  mdHash: hash,
  packageHash: hash,
  version: integer,
  skillURI: z.string(),
  record: z.object({ recordId: hash, backed: z.boolean() }).nullable(),
});

/** ERC-8444 counts a skill's record as backed while its token commits to a package. */
const viewOf = ({ record, ...token }: IndexedSkill) => ({
  ...token,
  name: record?.name ?? null,
  record: record ? { recordId: record.recordId, backed: token.packageHash !== zeroHash } : null,
});

export const skillList = read({
  name: "skill_list",
  title: "List skills",
  description:
    "The skill tokens that this cell, or another holder, has. Use it to learn the name and packageHash that a " +
    "tender must give for this cell to take it.",
  ercs: [8338, 8444],
  visibility: "public",
  input: z.strictObject({
    holder: address.optional().describe("Whose skills to list. By default, this cell's"),
    lookbackBlocks: z.int().nonnegative().optional().describe("Only skills minted within this many blocks"),
    limit: z.int().min(1).max(200).default(50).describe("At most this many, the newest"),
  }),
  output: z.object({
    holder: address,
    offered: z.array(z.string()).describe("The skills that this cell takes tenders for. Empty for another holder"),
    skills: z.array(skillView),
  }),

  async read({ lookbackBlocks, limit, ...input }, { cell }) {
    const { holder = cell.address } = input;
    const head = await cell.follower.current();
    const fromBlock = lookbackBlocks === undefined ? 0 : Number(head.number) - lookbackBlocks;
    const skills = await skillTokensOf(cell.store.db, { holder, fromBlock, limit });
    const offered = holder === cell.address ? await offeredSkills(cell.store) : [];
    return { holder, offered: offered.map(({ name }) => name), skills: skills.map(viewOf) };
  },
});

const jsonSchema = z.record(z.string(), z.unknown()).nullable();

export const skillDescribe = read({
  name: "skill_describe",
  title: "Describe a skill",
  description:
    "What one of this cell's skills takes and gives. Read it before you write a tender's input or a checker.",
  ercs: [8338],
  visibility: "public",
  input: z.strictObject({ skill: skillName.describe("The skill's name, as in skill_list") }),
  output: z.object({
    name: z.string(),
    summary: z.string(),
    tokenId: integer,
    packageHash: hash,
    profile: z.string().describe("How it runs: as code, as a tool or by a model"),
    deterministic: z.boolean().describe("Whether a judge can check an answer by running it again"),
    inputSchema: jsonSchema,
    outputSchema: jsonSchema,
  }),

  async read({ skill }, context) {
    const { files } = await permittedPackage(context, skill);
    const { profile, isDeterministic: deterministic, inputSchema = null, outputSchema = null } = declarationOf(files);
    return { ...(await requireHeld(context.cell, skill)), profile, deterministic, inputSchema, outputSchema };
  },
});

export const skillInspect = read({
  name: "skill_inspect",
  title: "Inspect a skill",
  description: "One skill token: who holds it, and the package and version that it commits to now.",
  ercs: [8338, 8444],
  visibility: "public",
  input: z.strictObject({ tokenId: integer.describe("The skill token's id, as in skill_list") }),
  output: skillView,

  async read({ tokenId }, { cell }) {
    await cell.follower.current();
    return viewOf(await requireSkillToken(cell.store.db, tokenId));
  },
});
