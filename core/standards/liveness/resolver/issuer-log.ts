import type { Hex } from "viem";
import { keccakAbi } from "../../../formats/abi-hash.ts";
import { isSameHex } from "../../../formats/hex.ts";
import type { Facet } from "../schema.ts";
import type { ProvenTime } from "./clocks.ts";

export type LogEntry = { tag: Hex; content: Hex; supersedes?: Hex; proven?: ProvenTime };

/** The append-only log that an issuer itself declared. `entries` is null if it could not be read. */
export type IssuerLog = { uri: string; declaredAt: number; entries: readonly LogEntry[] | null };

/** Whether the issuer's log shows this claim to be the only one that it made on the matter. */
export type Exclusivity =
  "unchecked" | "undeclared" | "missing" | "duplicate" | "superseded" | "unique" | "unique-latest";

/** The key that an issuer files all claims of one type, subject and period under. */
export function logTag(
  subjectAid: string,
  { facetType, subjectWindow }: Pick<Facet, "facetType" | "subjectWindow">,
): Hex {
  const { from = 0, until = 0 } = subjectWindow ?? {};
  return keccakAbi("string, string, uint64, uint64", [subjectAid, facetType, BigInt(from), BigInt(until)]);
}

/** What an issuer's log says of a facet. A replacement counts even where the subject leaves the log uncited. */
export function consultLog(
  subjectAid: string,
  facet: Facet,
  log: IssuerLog | null,
): { exclusivity: Exclusivity; replacement?: LogEntry } {
  const cited = facet.committedAt?.log;
  if (log === null) return { exclusivity: cited === undefined ? "unchecked" : "undeclared" };
  if (log.declaredAt >= (facet.subjectWindow?.until ?? Infinity)) return { exclusivity: "undeclared" };

  const tag = logTag(subjectAid, facet);
  const entries = log.entries?.filter((entry) => isSameHex(entry.tag, tag)) ?? [];
  const position = entries.findIndex(({ content }) => isSameHex(content, facet.digest));
  const replacement = entries.slice(position + 1).find(({ supersedes }) => isSameHex(supersedes, facet.digest));
  const originals = entries.filter(({ supersedes }) => !entries.some(({ content }) => isSameHex(supersedes, content)));

  const exclusivity = (): Exclusivity => {
    if (cited?.uri !== log.uri) return "undeclared";
    if (log.entries === null) return "unchecked";
    if (position < 0) return "missing";
    if (originals.length > 1) return "duplicate";
    if (replacement !== undefined) return "superseded";
    return entries.length === 1 ? "unique" : "unique-latest";
  };
  return { exclusivity: exclusivity(), replacement };
}
