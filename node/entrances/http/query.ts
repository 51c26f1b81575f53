import type { Capability } from "../../capability.ts";
import { wireSchemasOf } from "../../catalog/schemas.ts";

/**
 * A query as a capability's input. Text becomes a number, a flag or a list only where the schema has one, and what
 * does not fit is left for the schema to refuse.
 */
export function inputFromQuery(capability: Capability, query: Record<string, string[]>): Record<string, unknown> {
  const { properties = {} } = wireSchemasOf(capability).input;
  const fields = Object.entries(query).map(([name, texts]) => {
    const schema = properties[name];
    const { type, items } = typeof schema === "object" ? schema : {};
    if (type !== "array") return [name, texts.length === 1 ? coerce(texts[0] ?? "", type) : texts];

    const itemType = typeof items === "object" && "type" in items ? items.type : undefined;
    return [name, texts.flatMap((text) => text.split(",")).map((text) => coerce(text, itemType))];
  });
  return Object.fromEntries(fields);
}

function coerce(text: string, type: unknown): unknown {
  const word = text.trim().toLowerCase();
  if ((type === "integer" || type === "number") && /^-?\d+(\.\d+)?$/.test(word)) return Number(word);
  if (type === "boolean" && (word === "true" || word === "false")) return word === "true";
  return text;
}
