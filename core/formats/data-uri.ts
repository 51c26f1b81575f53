import { FogaError } from "../errors.ts";
import { type Json, jcs } from "./json.ts";
import { MAX_DOCUMENT_NESTING, nestsDeeper } from "./nesting.ts";

/** A document as a URI that carries it: its canonical text, in base64. */
export function inlineUri(document: Json): string {
  return `data:application/json;base64,${Buffer.from(jcs(document)).toString("base64")}`;
}

/** The bytes that a `data:` URI carries, exactly as they were hashed. Any other URI is refused, never fetched. */
export async function inlineBytes(uri: string): Promise<Uint8Array> {
  if (!/^data:/i.test(uri)) throw new FogaError("The document is not inline: its URI does not begin with `data:`.");
  try {
    return await (await fetch(uri)).bytes();
  } catch (cause) {
    throw new FogaError("The document's `data:` URI is malformed.", { cause });
  }
}

/** The JSON value that a `data:` URI carries. It is a stranger's: validate it before use. */
export async function inlineJson(uri: string): Promise<unknown> {
  const text = new TextDecoder().decode(await inlineBytes(uri));
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch (cause) {
    throw new FogaError("The inline document is not JSON.", { cause });
  }
  if (nestsDeeper(document, MAX_DOCUMENT_NESTING)) {
    throw new FogaError(`The inline document nests more than ${MAX_DOCUMENT_NESTING} levels deep.`);
  }
  return document;
}
