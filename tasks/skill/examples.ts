import { join } from "node:path";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import type { Json } from "../../core/formats/json.ts";
import { readJsonFile } from "../../core/formats/json-file.ts";

export const EXAMPLES = "examples.json";
export const EXAMPLES_SCHEMA = "foga.skill-examples/1";

/** Without `output` or `error`, any answer that fits the skill's schema will do. */
const example = z
  .strictObject({
    name: z.string().optional(),
    input: z.record(z.string(), z.json()),
    output: z.json().optional(),
    error: z.string().min(1).optional(),
  })
  .refine(({ output, error }) => output === undefined || error === undefined, "has both an output and an error");

export type Example = { name?: string; input: Json; output?: Json; error?: string };

const EXAMPLES_FILE = {
  noun: "a valid list of examples",
  schema: z.strictObject({ schema: z.literal(EXAMPLES_SCHEMA), examples: z.array(example).min(1) }),
  next: "Correct it. docs/skills.md shows its form.",
};

export async function readExamples(dir: string): Promise<Example[]> {
  const file = await readJsonFile(join(dir, EXAMPLES), EXAMPLES_FILE);
  if (file !== undefined) return file.examples;
  throw new FogaError(`${dir} has no ${EXAMPLES}.`, { next: `Add one, or give --input '{"field": "value"}'.` });
}
