import leven from "leven";
import type { Json } from "../../core/formats/json.ts";
import { assertUnambiguous } from "../../core/formats/json-file.ts";
import { quote } from "../../core/formats/quote.ts";
import { MARKDOWN_PROFILE, UNTITLED_SKILL } from "../../core/packages/defaults.ts";
import { MANIFEST, PackageError, textOf } from "../../core/packages/files.ts";
import type { SkillPackage } from "../../core/packages/skill.ts";
import { declarationOf, RunMembers } from "../../core/sandbox/manifest.ts";

// Readers of a package must ignore what they do not know. Its author is better told, since a misspelt schema or
// restriction would simply not hold.

/** The limit of a description in Agent Skills. Each character of it is paid for on chain. */
const SUMMARY_LENGTH = 1024;

const MEMBERS = Object.keys(RunMembers.shape).filter((name) => name.startsWith("x-"));

const HOLD_A_SCHEMA = `items prefixItems additionalItems unevaluatedItems contains additionalProperties
  unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema`.split(/\s+/);
const HOLD_NAMED_SCHEMAS = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
const HOLD_VALUES = `$schema $id $ref $anchor $comment type enum const required dependentRequired dependencies format
  pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems uniqueItems
  minContains maxContains minProperties maxProperties title description default examples deprecated readOnly writeOnly
  contentEncoding contentMediaType`.split(/\s+/);
const KEYWORDS = [...HOLD_A_SCHEMA, ...HOLD_NAMED_SCHEMAS, ...HOLD_VALUES];
const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];

function refuse(why: string): never {
  throw new PackageError(`${MANIFEST} is malformed: ${why}.`, {
    next: "Correct it. docs/skills.md lists its members.",
  });
}

function refuseUnknown(what: string, typed: string, known: readonly string[]): never {
  const distance = (name: string) => leven(bare(typed).slice(0, 64), bare(name));
  refuse(
    `${what} ${quote(typed)} is unknown (the nearest is ${known.toSorted((a, b) => distance(a) - distance(b))[0]})`,
  );
}

const bare = (name: string) =>
  name
    .toLowerCase()
    .replace(/[^a-z]/g, "")
    .replace(/^x(foga)?/, "");

/** Refuses an author's slips, and gives the summary for the skill's record and whatever else the author should know. */
export async function reviewSkill({ files, manifest, primaryPath, entry }: SkillPackage) {
  assertUnambiguous(textOf(files, MANIFEST), refuse);
  const warnings: string[] = [];

  for (const name of Object.keys(manifest).filter((name) => !MEMBERS.includes(name))) {
    const isLikeOurs = MEMBERS.some((member) => bare(member) === bare(name));
    const isMeantForUs = isLikeOurs && (entry.profile.startsWith("foga-") || /^\s*x/i.test(name));
    if (isMeantForUs || /^\W*x\W*foga/i.test(name)) refuseUnknown("the member", name, MEMBERS);
    if (isLikeOurs) warnings.push(`The manifest's ${quote(name)} has no effect: FOGA reads its x-foga/ members.`);
  }
  const { inputSchema, outputSchema } = declarationOf(files);
  for (const schema of [inputSchema, outputSchema]) reviewSchema(schema ?? {});
  if (entry.profile !== MARKDOWN_PROFILE) return { summary: oneLine(manifest.summary), warnings };

  const { frontMatterOf } = await import("../../core/packages/front-matter.ts");
  const { name = manifest.name, description, "allowed-tools": tools } = frontMatterOf(files, primaryPath) ?? {};
  if (name !== manifest.name) warnings.push(`Its front matter says ${quote(name)}, but its name is ${manifest.name}.`);
  if (tools !== undefined || files.keys().some((path) => path.startsWith("scripts/"))) {
    warnings.push("The model can read the skill's files, but gets no other tool and runs no script.");
  }

  // The standard makes a missing manifest from the document's first line, which here says nothing.
  const isUntitled = ["---", UNTITLED_SKILL].includes(manifest.summary);
  const summary = isUntitled ? (description ?? manifest.name) : manifest.summary;
  return { summary: oneLine(summary), warnings };
}

const oneLine = (text: string) =>
  text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .slice(0, SUMMARY_LENGTH)
    .toWellFormed();

function reviewSchema(schema: Json | undefined): void {
  if (typeof schema === "boolean") return;
  if (schema?.constructor !== Object) refuse(`${quote(JSON.stringify(schema))} stands where a schema should`);

  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLD_A_SCHEMA.includes(keyword)) [value].flat().forEach(reviewSchema);
    else if (HOLD_NAMED_SCHEMAS.includes(keyword)) Object.values<Json>(value ?? {}).forEach(reviewSchema);
    else if (!HOLD_VALUES.includes(keyword) && !keyword.startsWith("x-"))
      refuseUnknown("the keyword", keyword, KEYWORDS);

    if (keyword === "required" && !Array.isArray(value)) refuse("required must be a list of names");
    if (/^(exclusiveM|m)(in|ax)/.test(keyword) && typeof value !== "number") refuse(`${keyword} must be a number`);
    const type = keyword === "type" ? [value].flat().find((each) => !TYPES.includes(each)) : undefined;
    if (type !== undefined) refuseUnknown("the type", String(type), TYPES);
  }
}
