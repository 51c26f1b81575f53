import type { Tool } from "@modelcontextprotocol/server";
import type { Capability } from "../../capability.ts";
import { wireSchemasOf } from "../../catalog/schemas.ts";

/** Model APIs and older clients refuse a whole tool list over one schema that is not a plain object at its root. */
export type ObjectSchema = Tool["inputSchema"];

/** A copy without the named keywords. A field of such a name stays, since its value is a schema and not text. */
function lean(schema: object, keywords: readonly string[]): ObjectSchema {
  const isNoise = (key: string, value: unknown) =>
    (typeof value === "string" && keywords.includes(key)) ||
    (typeof value === "number" && Math.abs(value) === Number.MAX_SAFE_INTEGER);
  return JSON.parse(JSON.stringify(schema, (key, value) => (isNoise(key, value) ? undefined : value)));
}

/** A capability's input as one tool takes it. Fields in `explained` are described by another tool of the same list. */
export function inputSchemaOf(
  capability: Capability,
  { omitted = [], explained = [] }: { omitted?: readonly string[]; explained?: readonly string[] } = {},
): ObjectSchema {
  const { properties = {}, ...rest } = wireSchemasOf(capability).input;
  const fields = Object.entries(properties)
    .filter(([name]) => !omitted.includes(name))
    .map(([name, field]) => [name, explained.includes(name) ? lean(Object(field), ["description"]) : field]);
  return lean({ ...rest, properties: Object.fromEntries(fields) }, ["$schema"]);
}

export const hasObjectOutput = (capability: Capability) => wireSchemasOf(capability).output.type === "object";

/** A capability's output in the place that `envelope` gives it. Patterns are left out: nobody types an output. */
export function outputSchemaOf(capability: Capability, envelope: (output: object) => object): ObjectSchema {
  const { $defs, ...output } = wireSchemasOf(capability).output;
  return lean({ ...envelope(output), $defs }, ["$schema", "pattern"]);
}
