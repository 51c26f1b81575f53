import type { Tool } from "../../agent/models/model.ts";
import type { Json } from "../../core/formats/json.ts";
import type { Caller } from "../caller.ts";
import type { Answer } from "../catalog/answer.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { wireSchemasOf } from "../catalog/schemas.ts";
import type { Agenda } from "./agenda.ts";

export const RUNNER: Caller = { id: "runner", entrance: "runner", level: "act", visibility: "operator" };

const MAX_FIELD_LENGTH = 16_000;

export const without = (fields: object, names: readonly string[] = []) =>
  Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));

/** All that the catalog offers the runner. */
export function toolsOf(catalog: Catalog, withheld: Agenda["withheld"]): Tool[] {
  return catalog.offersFor(RUNNER).map(({ capability }) => {
    const { name, description } = capability;
    const { input } = wireSchemasOf(capability);
    const properties = without(input.properties ?? {}, withheld[name]);
    return { name, description, inputSchema: { ...without(input, ["$schema"]), properties } };
  });
}

/** An answer as a model reads it. A stranger can make a field long, and each later call would pay for it again. */
export function resultOf(answer: Answer): Json {
  if (!("output" in answer)) return without(answer, ["gates"]);

  const fields = Object.entries(answer.output ?? {}).map(([name, value]) => {
    const { length } = JSON.stringify(value ?? null);
    return [name, length > MAX_FIELD_LENGTH ? `Left out: ${length} characters.` : value];
  });
  return { ...without(answer, ["operations"]), output: answer.output && Object.fromEntries(fields) };
}
