import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import type { z } from "zod";
import { type Capability, modesOf } from "../../node/capability.ts";
import { wireSchemasOf } from "../../node/catalog/schemas.ts";
import type { Command } from "../../tasks/capabilities/command.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const SHARED_OPTIONS = ["cell", "wallet", "rpc", "json", "args", "caller", "level", "mode"];

/** The names that a field cannot have as an option: Hardhat's global options, and those that our commands share. */
export async function takenOptions(): Promise<string[]> {
  const { globalOptions } = await createHardhatRuntimeEnvironment({});
  return [...Object.keys(globalOptions), ...SHARED_OPTIONS];
}

export function commandOf(capability: Capability, taken: readonly string[]): Command {
  const { properties = {}, required = [] } = wireSchemasOf(capability).input;
  const options: Command["options"] = {};
  for (const [field, schema] of Object.entries(properties)) {
    const description = describe(typeof schema === "object" ? schema : {}, required.includes(field));
    options[optionOf(field, taken)] = { field, description };
  }

  const modes = modesOf(capability);
  if (modes.length > 0) options.mode = { description: `One of ${modes.join(", ")}` };
  return { title: capability.title, options };
}

/** `resultURI` is typed `--result-uri`, and a field named `version`, which Hardhat has taken, `--field-version`. */
function optionOf(field: string, taken: readonly string[]): string {
  const name = field.replace(/(?<=[A-Z])[A-Z]+/g, (rest) => rest.toLowerCase());
  return taken.includes(name) ? `field${name.charAt(0).toUpperCase()}${name.slice(1)}` : name;
}

function describe(schema: Schema, isRequired: boolean): string {
  const usual = schema.default === undefined ? undefined : `default: ${[schema.default].flat().map(shown).join(",")}`;
  const notes = [formOf(schema), isRequired ? "required" : usual].filter(Boolean).join("; ");
  return [schema.description?.replace(/\.$/, ""), notes && `(${notes})`].filter(Boolean).join(" ");
}

const shown = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

function formOf({ type, enum: words, items }: Schema): string | undefined {
  if (words) return words.join(", ");
  if (type === "boolean") return "true or false";
  if (type !== "array") return type === undefined || type === "object" ? "JSON" : undefined;
  const each = typeof items === "object" && "enum" in items ? ` of ${items.enum?.join(", ")}` : "";
  return `a list${each}`;
}
