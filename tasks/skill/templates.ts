import { stringify } from "../../core/formats/json.ts";
import { MARKDOWN_PROFILE } from "../../core/packages/defaults.ts";
import { filesOf, MANIFEST } from "../../core/packages/files.ts";
import { QUICKJS_PROFILE, TOOL_PROFILE } from "../../core/sandbox/manifest.ts";
import { EXAMPLES, EXAMPLES_SCHEMA } from "./examples.ts";

export const KINDS = ["code", "tool", "model"] as const;

const SUMMARY = "Counts the words of a text.";

const INSTRUCTIONS = `The input is \`{text}\`. A word is a run of characters between white space. Answer with \`{words}\`, their number.`;

const MAIN = `type Input = { text: string };

export default function countWords({ text }: Input) {
  return { words: text.match(/\\S+/g)?.length ?? 0 };
}
`;

const RUNS = {
  code: { entrypoint: "main.ts", "x-entry-profile": QUICKJS_PROFILE, "x-foga/deterministic": true },
  tool: { entrypoint: "SKILL.md", "x-entry-profile": TOOL_PROFILE, "x-foga/tool": { server: "words", name: "count" } },
  model: { entrypoint: "SKILL.md", "x-entry-profile": MARKDOWN_PROFILE },
};

const objectWith = (field: string, schema: object) => ({
  type: "object",
  properties: { [field]: schema },
  required: [field],
  additionalProperties: false,
});

/** A small skill that works, for its author to make into their own. */
export function template(name: string, kind: (typeof KINDS)[number]) {
  const manifest = {
    schemaVersion: "1.0",
    name,
    skillVersion: "1.0.0",
    summary: SUMMARY,
    ...RUNS[kind],
    "x-foga/input-schema": objectWith("text", { type: "string", maxLength: 100_000 }),
    "x-foga/output-schema": objectWith("words", { type: "integer", minimum: 0 }),
  };
  const examples = [{ name: "a sentence", input: { text: "Nobody accepts their own work." }, output: { words: 5 } }];

  return filesOf({
    "SKILL.md": `---\nname: ${name}\ndescription: ${SUMMARY}\n---\n\n# ${name}\n\n${INSTRUCTIONS}\n`,
    [MANIFEST]: `${stringify(manifest, 2)}\n`,
    [EXAMPLES]: `${stringify({ schema: EXAMPLES_SCHEMA, examples }, 2)}\n`,
    ...(kind === "code" && { "main.ts": MAIN }),
  });
}
