import type { Hex } from "viem";
import * as z from "zod";
import { inlineJson } from "../../formats/data-uri.ts";
import { type Json, keccakJcs } from "../../formats/json.ts";

/** An extension that we do not know may be passed over, unless its author says that it may not. */
const optionalExtension = z.object({ required: z.literal(false).optional() }).catchall(z.json());

/** A reader for one kind of ERC-8454 document. It refuses a version or a required extension that we do not support. */
export function aufDocument<const Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) {
  return z
    .object({
      auf: z.literal("1.0"),
      kind: z.literal(kind),
      extensions: z.record(z.string(), optionalExtension).optional(),
    })
    .extend(shape)
    .catchall(z.json());
}

/** The inline document that has this hash, as `schema` reads it, or null. Nothing is fetched: a stranger chose the URI. */
export async function committedDocument<T>(uri: string, hash: Hex, schema: z.ZodType<T>): Promise<T | null> {
  try {
    const document = (await inlineJson(uri)) as Json;
    return keccakJcs(document) === hash ? schema.parse(document) : null;
  } catch {
    // No endpoint is involved, so every failure is the document's. It is unverified, which is not to say false.
    return null;
  }
}
