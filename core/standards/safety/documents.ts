import type { Hex } from "viem";
import { z } from "zod";
import { FogaError } from "../../errors.ts";
import { inlineJson } from "../../formats/data-uri.ts";
import { type Json, keccakJcs } from "../../formats/json.ts";
import type { SafetyContracts } from "./contracts.ts";
import { profileIdOf } from "./identifiers.ts";
import {
  type ParametersDocument,
  parametersSchema,
  type SpecificationDocument,
  specificationSchema,
} from "./schema.ts";

/** What the registry holds about one version. */
type Registered = { version: number; contentHash: Hex; requiredProfiles: readonly Hex[] };

/**
 * A specification's inline document, if it is the one that the registry pins and the reader understands it. Anything
 * less is refused, for a document that cannot be read is never a pass.
 */
export async function readSpecification(
  { specifications }: SafetyContracts,
  { specId, version }: { specId: Hex; version: number },
  understoodProfiles: readonly string[],
): Promise<SpecificationDocument> {
  const registered = await specifications.read("versionOf", [specId, version]);
  return parseSpecification(await inlineJson(registered.locator), { ...registered, version }, understoodProfiles);
}

export function parseSpecification(
  json: unknown,
  registered: Registered,
  understoodProfiles: readonly string[],
): SpecificationDocument {
  const document = parsePinned("specification", specificationSchema, json, registered.contentHash);
  const { required } = document.profiles;
  const channels = document.enforcement.channels.map(({ id }) => id);

  refuse("specification", [
    ...(document.version === registered.version
      ? []
      : [`it says version ${document.version}, not ${registered.version}`]),
    ...(sameSet(required.map(profileIdOf), registered.requiredProfiles)
      ? []
      : ["its required profiles are not the registered ones"]),
    ...without(
      document.constraints.flatMap(({ enforcedBy }) => enforcedBy),
      channels,
    ).map((id) => `it has no channel ${quoted(id)}`),
    ...without(required, understoodProfiles).map((profile) => `it requires the unknown profile ${quoted(profile)}`),
  ]);
  return document;
}

/** A binding's parameters document, if it is the one that `paramsHash` pins and it fits its specification. */
export function parseParameters(
  json: unknown,
  paramsHash: Hex,
  { profiles }: SpecificationDocument,
): ParametersDocument {
  const document = parsePinned("parameters", parametersSchema, json, paramsHash);
  const given = Object.keys(document.parameters);
  const listed = [...profiles.required, ...(profiles.optional ?? [])];

  refuse("parameters", [
    ...without(profiles.required, given).map((profile) => `it has nothing for the required profile ${quoted(profile)}`),
    ...without(given, listed).map((profile) => `its specification does not list the profile ${quoted(profile)}`),
  ]);
  return document;
}

const requiredExtension = z.object({ required: z.literal(true) });

function parsePinned<Document extends { extensions?: Record<string, unknown> }>(
  kind: string,
  schema: z.ZodType<Document>,
  json: unknown,
  hash: Hex,
): Document {
  const { data, error } = schema.safeParse(json);
  if (error) throw new FogaError(`The ${kind} document is malformed: ${quoted(z.prettifyError(error))}.`);

  // We know no extension, so a required one makes the whole document unreadable.
  const needed = Object.entries(data.extensions ?? {}).filter(
    ([, value]) => requiredExtension.safeParse(value).success,
  );
  refuse(kind, [
    ...(keccakJcs(json as Json) === hash ? [] : [`its hash is not ${hash}`]),
    ...needed.map(([id]) => `it requires the unknown extension ${quoted(id)}`),
  ]);
  return data;
}

function refuse(kind: string, faults: string[]) {
  if (faults.length > 0) throw new FogaError(`The ${kind} document cannot be relied on: ${faults.join("; ")}.`);
}

const without = (items: readonly string[], others: readonly string[]) => items.filter((item) => !others.includes(item));
const sameSet = (a: readonly string[], b: readonly string[]) => without(a, b).length + without(b, a).length === 0;

/** A stranger's text, made harmless to a terminal. */
const quoted = (text: string) => JSON.stringify(text);
