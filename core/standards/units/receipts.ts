/** The document of a valuation, and the core that the chain keeps of it. */
import { encodeAbiParameters, getAbiItem, parseUnits, zeroHash } from "viem";
import * as z from "zod";
import { enumeration } from "../../formats/enumeration.ts";
import { type Json, keccakText } from "../../formats/json.ts";
import { AUFAssertionRegistryAbi as abi } from "../../generated/abis/AUFAssertionRegistry.ts";
import { type AssertionInput, AssertionKind, assertionInput } from "./assertions.ts";
import { aufDocument } from "./documents.ts";
import { faultsAmong } from "./faults.ts";
import { checked, decimal, hash, placesIn, subject, timestamp, versionIn } from "./statements.ts";

const denomination = z.string();
const priced = z.looseObject({ denomination, value: decimal, decimals: z.int().min(0).max(36).optional() });
const unpriced = z.looseObject({ denomination: denomination.optional() });
const optionally = { value: decimal.optional() };

const result = z.discriminatedUnion("kind", [
  priced.extend({ kind: z.literal("monetary"), scale: z.never().optional() }),
  priced.extend({ kind: z.literal("interval"), low: decimal, high: decimal, ...optionally }),
  priced.extend({ kind: z.literal("scenario"), scenarios: z.array(z.looseObject({})), ...optionally }),
  priced.extend({ kind: z.literal("conditional"), conditions: z.string() }),
  unpriced.extend({ kind: z.literal("distribution"), distribution: z.looseObject({}), denomination }),
  unpriced.extend({ kind: z.literal("vector"), components: z.array(z.looseObject({})) }),
  unpriced.extend({ kind: z.enum(["score", "grade"]), value: z.string(), scale: z.json() }),
  unpriced.extend({
    kind: z.enum(["not-valuable", "insufficient-evidence", "not-applicable"]),
    reason: z.string(),
    value: z.never().optional(),
  }),
]);

const overlap = z.looseObject({
  elements: z.array(hash).min(2),
  treatment: z.enum(["counted-once", "distinct", "netted", "excluded", "unresolved"]),
  basis: z.array(z.string()).default([]),
});

export const receiptSchema = aufDocument("valuation", {
  subject,
  assessmentBoundary: z.looseObject({ hash, deltaURI: z.string().optional() }).optional(),
  interest: z.looseObject({
    id: z.string(),
    perspective: z.enum(["holder", "user", "executor", "funder", "counterparty", "analyst"]),
  }),
  snapshot: z.object({ asOf: timestamp, observations: z.array(hash).default([]), hash: hash.optional() }),
  method: z.looseObject({ id: hash }),
  inputs: z.looseObject({ overlaps: z.array(overlap).default([]) }),
  result,
  horizon: z.object({ from: timestamp.optional(), to: timestamp.optional() }).optional(),
  validUntil: timestamp.optional(),
});

export type Receipt = z.infer<typeof receiptSchema>;

export const ResultKind = enumeration(
  "none",
  "monetary",
  "interval",
  "distribution",
  "scenario",
  "vector",
  "conditional",
  "score",
  "grade",
  "not-valuable",
  "insufficient-evidence",
  "not-applicable",
);

/** The one amount that a receipt arrives at, if it does. A score is no amount. */
export function pointValueOf({ result }: Receipt): string | undefined {
  const isPriced = ["monetary", "interval", "scenario", "conditional"].includes(result.kind);
  return isPriced ? decimal.safeParse(result.value).data : undefined;
}

/** Without `decimals`, the value keeps as many as the receipt asks for, or else as many as it is written with. */
export function coreOf(receipt: Receipt, decimals?: number) {
  const { subject, assessmentBoundary, interest, snapshot, method, result, horizon } = receipt;
  const value = pointValueOf(receipt) ?? "0";
  const places = decimals ?? Number(result.decimals ?? placesIn(value));
  return {
    methodId: method.id,
    interestId: keccakText(interest.id),
    assessmentBoundaryHash: assessmentBoundary?.hash ?? subject.boundaryHash,
    snapshotHash: snapshot.hash ?? zeroHash,
    resultKind: ResultKind[result.kind],
    decimals: places,
    value: parseUnits(value, places),
    denominationId: result.denomination === undefined ? zeroHash : keccakText(result.denomination),
    asOf: snapshot.asOf,
    horizonEnd: horizon?.to ?? 0n,
  };
}

/** What a receipt shows to be wrong with itself. */
export function receiptFaults(receipt: Receipt): string[] {
  const { subject, assessmentBoundary: boundary, inputs, result } = receipt;
  return faultsAmong({
    "its low is above its high": result.kind === "interval" && isAbove(result.low, result.high),
    "it assesses another boundary without a deltaURI":
      boundary !== undefined && boundary.hash !== subject.boundaryHash && !boundary.deltaURI,
    "its value rests on an unresolved pair":
      pointValueOf(receipt) !== undefined && inputs.overlaps.some(({ treatment }) => treatment === "unresolved"),
  });
}

function isAbove(one: string, other: string): boolean {
  const places = Math.max(placesIn(one), placesIn(other));
  return parseUnits(one, places) > parseUnits(other, places);
}

/** A valuation as `assertStatement` takes it, with the receipt inline and the core derived from it. */
export function valuationInput(members: Record<string, Json>): AssertionInput {
  const document = { auf: "1.0", kind: "valuation", ...members };
  const receipt = checked(document, receiptSchema, receiptFaults);
  return {
    ...assertionInput(AssertionKind.Valuation, versionIn(receipt.subject), receipt.method.id, document),
    validUntil: receipt.validUntil ?? 0n,
    payload: encodeAbiParameters(getAbiItem({ abi, name: "valuationCoreOf" }).outputs, [coreOf(receipt)]),
  };
}
