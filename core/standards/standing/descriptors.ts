import { type Address, type Hex, keccak256, zeroAddress, zeroHash } from "viem";
import { FogaError } from "../../errors.ts";
import { inlineUri } from "../../formats/data-uri.ts";
import type { NameIn } from "../../formats/enumeration.ts";
import { type Json, keccakJcs } from "../../formats/json.ts";
import { BindingKind, ResultKind, SchemeMode } from "./enums.ts";
import { CREDENTIAL_LAYOUT, PREDICATE_LAYOUT } from "./layouts.ts";

export const SCHEME_TYPE = "https://eips.ethereum.org/EIPS/eip-8419#kya-scheme-v1";

type Level = { label: string; description?: string; erc8004Response?: number };

/** What a scheme's results mean. Ordered levels include 0, for "failed or unverified". */
type Results =
  | { result: { kind: "ordered-level" }; levels: Record<number, Level> }
  | { result: { kind: "categorical"; codes: Record<number, string> } }
  | { result: { kind: "opaque" } };

type About = { name: string; description: string; version?: string; dimensions: readonly string[]; predecessor?: Hex };

export type SchemeDescriptor = About &
  Results & {
    type: typeof SCHEME_TYPE;
    version: string;
    mode: NameIn<typeof SchemeMode>;
    binding: NameIn<typeof BindingKind>;
    circuit?: Json;
    predicate?: Json;
  };

/** What a circuit's adapter pins. Times are in seconds. */
export type AdapterTerms = { verificationKey: Hex; keySetRoot: Hex; epochLength: bigint; epochGrace: bigint };

export type CredentialScheme = About & { labels: readonly string[]; terms: AdapterTerms };

export type PredicateScheme = About & {
  /** Who keeps the records, and of what. */
  source: string;
  terms: AdapterTerms & { validity: bigint; minimumCount: number; lookback: bigint };
};

/** Levels 0, 1, 2 and so on, from their labels. */
export const ladder = (labels: readonly string[]): Results => ({
  result: { kind: "ordered-level" },
  levels: Object.fromEntries(labels.map((label, level) => [level, { label }])),
});

const HEAD = { type: SCHEME_TYPE, version: "1.0.0", binding: "identity" } as const;

/**
 * @example
 * attestedDescriptor({ name, description, dimensions: ["provenance"], ...ladder(["none", "known", "audited"]) });
 */
export function attestedDescriptor(
  scheme: About & Results & Partial<Pick<SchemeDescriptor, "binding">>,
): SchemeDescriptor {
  return { ...HEAD, ...scheme, mode: "attested" };
}

/** A credential names no owner, so one issued before a sale could be proved after it: the binding is always identity. */
export function credentialDescriptor({ labels, terms, ...about }: CredentialScheme): SchemeDescriptor {
  const circuit = {
    ...circuitOf(CREDENTIAL_LAYOUT.components, terms),
    credentialBinding: ["subjectKey", "schemeId", "level", "claimDigest", "expiresAt", "proverCommitment"],
  };
  return { ...HEAD, ...about, ...ladder(labels), mode: "proved", binding: "identity", circuit };
}

export function predicateDescriptor({ source, terms, ...about }: PredicateScheme): SchemeDescriptor {
  const circuit = {
    ...circuitOf(PREDICATE_LAYOUT.components, terms),
    credentialBinding: ["subjectKey", "schemeId", "records", "proverCommitment"],
  };
  const predicate = {
    source,
    coverage: "some records, not all",
    minimumCount: terms.minimumCount,
    lookbackSeconds: Number(terms.lookback),
    validitySeconds: Number(terms.validity),
    repeatedQueries: false,
  };
  return {
    ...HEAD,
    ...about,
    ...ladder(["unproved", "proved"]),
    mode: "proved",
    binding: "identity",
    circuit,
    predicate,
  };
}

function circuitOf(layout: readonly { name: string }[], terms: AdapterTerms) {
  const epochs = { epochSeconds: Number(terms.epochLength), epochGrace: Number(terms.epochGrace) };
  return {
    system: "groth16",
    vkHash: keccak256(terms.verificationKey),
    publicInputLayout: layout.map(({ name }) => name),
    proofBinding: ["schemeId", "admissionDomain"],
    issuerHiding: true,
    issuerSetRoot: terms.keySetRoot,
    ...(terms.epochLength > 0n && { nullifierScope: "scheme-epoch", ...epochs }),
  };
}

/** Bit n is set for each level or code n that the descriptor explains. */
export function levelMaskOf(descriptor: { levels?: object; result: { kind: string; codes?: object } }): bigint {
  const { result, levels } = descriptor;
  if (result.kind === "opaque") return 1n;

  return Object.keys((result.kind === "categorical" ? result.codes : levels) ?? {}).reduce((mask, level) => {
    if (/^(0|[1-9]\d{0,2})$/.test(level) && Number(level) < 256) return mask | (1n << BigInt(level));
    throw new FogaError(`A scheme's levels run from 0 to 255, so ${JSON.stringify(level)} cannot be one.`);
  }, 0n);
}

/** The registration of a descriptor, inline. All that the chain keeps is read from it, so the two cannot disagree. */
export function schemeInputOf(descriptor: SchemeDescriptor, verifier: Address = zeroAddress) {
  return {
    schemeURI: inlineUri(descriptor),
    schemeHash: keccakJcs(descriptor),
    mode: SchemeMode[descriptor.mode],
    binding: BindingKind[descriptor.binding],
    resultKind: ResultKind[descriptor.result.kind],
    levelMask: levelMaskOf(descriptor),
    verifier,
    predecessor: descriptor.predecessor ?? zeroHash,
  };
}
