import { z } from "zod";
import type { Capability } from "../capability.ts";

export type WireSchemas = Record<"input" | "output", z.core.JSONSchema.JSONSchema>;

const built = new WeakMap<Capability, WireSchemas>();

/** A capability's input and output as they travel, in JSON Schema 2020-12. Each pair is built once. */
export function wireSchemasOf(capability: Capability): WireSchemas {
  // The wire is the input side of every codec, in an output too.
  const schemas = built.get(capability) ?? {
    input: z.toJSONSchema(capability.input, { io: "input" }),
    output: z.toJSONSchema(capability.output, { io: "input" }),
  };
  built.set(capability, schemas);
  return schemas;
}
