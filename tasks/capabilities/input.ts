import { FogaError } from "../../core/errors.ts";
import type { Capability } from "../../node/capability.ts";
import { wireSchemasOf } from "../../node/catalog/schemas.ts";
import { inputFromQuery } from "../../node/entrances/http/query.ts";
import { parsedOption } from "../cell/arguments.ts";
import { flagOf } from "../options.ts";
import type { Command } from "./command.ts";

const SCALARS: unknown[] = ["string", "integer", "number", "boolean"];

/** A command's options as its capability's input. A field's own option counts before what `--args` says of it. */
export function inputOf(capability: Capability, options: Command["options"], args: Record<string, unknown>) {
  const { properties = {} } = wireSchemasOf(capability).input;
  const input = typeof args.args === "string" ? objectIn(args.args) : {};

  for (const [option, { field }] of Object.entries(options)) {
    const text = args[option];
    if (field === undefined || typeof text !== "string") continue;

    const schema = properties[field];
    const type = typeof schema === "object" ? schema.type : undefined;
    const isPlain = SCALARS.includes(type) || (type === "array" && !text.trimStart().startsWith("["));
    input[field] = isPlain
      ? inputFromQuery(capability, { [field]: [text] })[field]
      : parsedOption(flagOf(option), text);
  }
  return input;
}

function objectIn(text: string): Record<string, unknown> {
  const value = parsedOption("--args", text);
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return { ...value };
  throw new FogaError("--args must be a JSON object.", { next: `Write it as '{"field": "value"}'.` });
}
