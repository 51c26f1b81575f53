import { z } from "zod";
import { cellConfigSchema } from "../../node/config.ts";
import { environmentSection } from "./environment.ts";
import { code, page, table } from "./markdown.ts";

const INTRODUCTION = `# Configuration

A cell's settings are in [its file](cells.md#the-cells-file), \`cell.config.json\`. Keys and other secrets come from the
[environment](#environment). Paths are relative to the file. An amount of ether is text: wei, or with a unit, as in
\`"0.01 ETH"\`. An unknown or repeated field is refused. The capability \`spec_read\` gives all this as a JSON Schema.`;

/** The pages that explain a section. */
const SEE: Record<string, string> = {
  "": "[the store](store.md), [several endpoints](kernel.md#several-endpoints), [hosting](hosting.md), [tool groups](cells.md#tool-groups) and [witnesses](audit.md#witnesses)",
  identity: "[keys](cells.md#keys) and [the account](cell-account.md)",
  presence: "[documents](documents.md)",
  domain: "[the cell's domain](off-chain.md#the-cells-domain)",
  skills: "[skills](skills.md#the-host)",
  "policy.budget": "[the four books](gates.md#the-four-books)",
  "policy.tenders": "[gates](gates.md#which-tenders-it-takes) and [working for a judge](hiring.md#working-for-a-judge)",
  "policy.hiring": "[hiring](hiring.md)",
  "policy.peers": "[reputation](peers.md#rate)",
  "policy.tokens.NAME": "[tokens](money.md#tokens)",
  "policy.x402": "[selling by the call](pay-per-call.md#selling)",
  governance: "[leases and holds](governance.md)",
  runtime: "[watchers](node.md#watchers)",
  "runtime.http": "[HTTP](http.md#limits) and [content](content.md)",
  "runtime.model": "[the runner](runner.md#models)",
  "runtime.fetch": "[what a node will fetch](content.md#what-a-node-will-fetch)",
  "access.signers": "[signatures](http.md#signatures)",
};

const hasDefault = (schema: z.ZodType) => schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;

const unwrapped = (schema: z.ZodType) =>
  hasDefault(schema) || schema instanceof z.ZodOptional ? schema.unwrap() : schema;

function defaultOf(schema: z.ZodType): string {
  if (!hasDefault(schema)) return schema.safeParse(undefined).success ? "" : "required";
  const text = JSON.stringify(schema.def.defaultValue);
  return text === "[]" || text === "{}" ? "" : code(text);
}

/** A field with a description is a row. One without must be an object, or a record of them, and is a section. */
function sectionsOf(schema: z.ZodType, path: string[]): string[] {
  const inner = unwrapped(schema);
  if (inner instanceof z.ZodRecord) return sectionsOf(inner.valueType as z.ZodType, [...path, "NAME"]);
  const name = path.join(".");
  if (!(inner instanceof z.ZodObject)) throw new Error(`${name} in node/config.ts needs a describe().`);

  const fields = Object.entries<z.ZodType>(inner.shape);
  const rows = fields.flatMap(([key, field]) =>
    field.description ? [[code(key), defaultOf(field), field.description]] : [],
  );
  const own = [
    `## ${name || "The top level"}`,
    table(["Field", "Default", "Meaning"], rows),
    ...(SEE[name] ? [`See ${SEE[name]}.`] : []),
  ];
  return [
    ...(rows.length > 0 ? own : []),
    ...fields.flatMap(([key, field]) => (field.description ? [] : sectionsOf(field, [...path, key]))),
  ];
}

export const configurationPage = () =>
  page([INTRODUCTION, ...sectionsOf(cellConfigSchema, []), ...environmentSection()]);
