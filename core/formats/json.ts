import canonicalize from "canonicalize";
import { type Hex, keccak256, sha256, stringToBytes } from "viem";
import { FogaError } from "../errors.ts";

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined };

/** The RFC 8785 canonical text of a document. */
export function jcs(document: Json): string {
  let text: string | undefined;
  try {
    text = canonicalize(document);
  } catch (cause) {
    throw new FogaError("The document has no canonical form: it has an endless number or a broken character.", {
      cause,
    });
  }
  if (text === undefined) throw new FogaError("Only a JSON value has a canonical form.");
  return text;
}

export const keccakText = (text: string): Hex => keccak256(stringToBytes(text));
export const sha256Text = (text: string): Hex => sha256(stringToBytes(text));
export const keccakJcs = (document: Json): Hex => keccakText(jcs(document));
export const sha256Jcs = (document: Json): Hex => sha256Text(jcs(document));

/** JSON text for people and other programs. Big integers become decimal strings. */
export function stringify(value: unknown, indent?: number): string {
  return JSON.stringify(value, (_, member) => (typeof member === "bigint" ? member.toString() : member), indent);
}
