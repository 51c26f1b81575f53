import { type Hex, keccak256 } from "viem";
import type { z } from "zod";
import { FogaError } from "../../errors.ts";
import { inlineBytes, inlineJson } from "../../formats/data-uri.ts";

/** The document in a `data:` URI, if its bytes are the ones that were hashed and it has the shape that is asked for. */
export async function committedDocument<Shape extends z.ZodType>(
  uri: string,
  hash: Hex,
  shape: Shape,
): Promise<z.output<Shape>> {
  if (keccak256(await inlineBytes(uri)) !== hash) throw new FogaError("The document is not the one that was hashed.");

  const { success, data, error } = shape.safeParse(await inlineJson(uri));
  if (success) return data;
  throw new FogaError("The document does not follow ERC-8419.", { cause: error });
}
