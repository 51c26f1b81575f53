import type { Address, Hex } from "viem";
import { inlineJson } from "../../../formats/data-uri.ts";
import { type Json, jcs, keccakText, sha256Text } from "../../../formats/json.ts";
import type { Facet } from "../schema.ts";
import type { Clock, ClockName } from "./clocks.ts";
import type { IssuerLog } from "./issuer-log.ts";

/** What a reader brings to a resolution. With none of it, the resolver reads only the chain and believes no issuer. */
export type Sources = {
  trustedIssuers?: readonly Address[];
  /** Gets the JSON at a URI that is not inline. A stranger chose the URI, so this must limit hosts, size and time. */
  fetch?(uri: string): Promise<unknown>;
  clocks?: Partial<Record<ClockName, Clock>>;
  /** The log that an issuer, named by its AID, can be shown to have declared. */
  logOf?(issuer: string): Promise<IssuerLog | null>;
  /** The digest-checked AID Document behind an `alsoKnownAs` link, or null if it could not be had. */
  documentOf?(link: string): Promise<{ alsoKnownAs?: readonly string[] } | null>;
  /** Where the search for an anchor's history begins. It must not be later than the agent's registration. */
  fromBlock?: bigint;
};

/** A stranger's JSON, with the canonical text that its digest is taken over. */
export type Content = { value: Json; canonical: string };

/** The JSON at a URI, or null where it cannot be had. That is its publisher's failing, and stops no resolution. */
export async function contentAt(uri: string, sources: Sources): Promise<Content | null> {
  try {
    const value = (await (/^data:/i.test(uri) ? inlineJson(uri) : sources.fetch?.(uri))) as Json;
    return { value, canonical: jcs(value) };
  } catch {
    return null;
  }
}

export function hasDigest({ canonical }: Content, digest: Hex, algorithm?: Facet["digestAlg"]): boolean {
  return (algorithm === "sha256" ? sha256Text : keccakText)(canonical) === digest.toLowerCase();
}
