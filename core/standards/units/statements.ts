/** What the documents behind all assertions share. */

import type { Hex } from "viem";
import * as z from "zod";
import { FogaError } from "../../errors.ts";
import { quote } from "../../formats/quote.ts";
import { accountRef } from "../../formats/references.ts";
import { AssertionKind, isCurrent } from "./assertions.ts";
import type { UnitsContracts } from "./contracts.ts";
import { committedDocument } from "./documents.ts";
import { faultsAmong } from "./faults.ts";
import type { UnitVersion } from "./identifiers.ts";

export const hash = z.templateLiteral(["0x", z.string().regex(/^[0-9a-f]{64}$/)]);
export const decimal = z.string().regex(/^-?\d+(\.\d+)?$/);

/** Seconds, or a date and time from 1970 on. It is read as seconds. */
export const timestamp = z
  .union([z.int(), z.iso.datetime({ offset: true }).transform((text) => Math.floor(Date.parse(text) / 1000))])
  .pipe(z.number().min(0))
  .transform(BigInt);

export const subject = z.object({
  registry: z.string(),
  unitId: z.int().positive(),
  version: z.int().positive().max(0xffff_ffff),
  boundaryHash: hash,
});

type Subject = z.infer<typeof subject>;

export const placesIn = (amount: string) => amount.split(".")[1]?.length ?? 0;

export const versionIn = ({ unitId, version }: Subject): UnitVersion => ({ unitId: BigInt(unitId), version });

/** How a document names the version that it is about. */
export async function subjectOf({ registry }: UnitsContracts, { unitId, version }: UnitVersion): Promise<Subject> {
  const [boundaryHash] = await registry.read("versionOf", [unitId, version]);
  const home = accountRef(registry.reader.chainId, registry.address);
  return { registry: home, unitId: Number(unitId), version, boundaryHash };
}

/** A document of our own, as its readers will take it. An assertion cannot be edited, so a faulty one is never made. */
export function checked<Document>(given: unknown, schema: z.ZodType<Document>, faultsOf: (read: Document) => string[]) {
  const { data, error } = schema.safeParse(given);
  if (error) throw new FogaError(`The document does not follow ERC-8454: ${quote(z.prettifyError(error))}.`);

  const faults = faultsOf(data);
  if (faults.length > 0) throw new FogaError(`The document does not follow ERC-8454: ${faults.join("; ")}.`);
  return data;
}

/**
 * An assertion with its document. `document` is null unless it is inline, has the assertion's hash and is of a form that
 * we understand; then it is unverified, which is not to say false.
 */
export async function readStatement<Document extends { subject: Subject }>(
  units: UnitsContracts,
  assertionId: Hex,
  expected: { kind: number; schema: z.ZodType<Document>; profileId?: Hex },
) {
  const assertion = await units.assertions.read("assertionOf", [assertionId]);
  if (assertion.kind !== expected.kind) {
    const [is, wanted] = [assertion.kind, expected.kind].map(AssertionKind.nameOf);
    throw new FogaError(`Assertion ${assertionId} is of the kind ${is}, not ${wanted}.`);
  }

  const [document, actual, { timestamp }] = await Promise.all([
    committedDocument(assertion.contentURI, assertion.contentHash, expected.schema),
    subjectOf(units, assertion),
    units.assertions.reader.block(),
  ]);
  const stated = document && { ...document.subject, registry: document.subject.registry.toLowerCase() };
  const faults = faultsAmong({
    "it is recorded under another profile": assertion.profileId !== (expected.profileId ?? assertion.profileId),
    "it is about another unit, version or boundary":
      stated !== null && subject.keyof().options.some((member) => stated[member] !== actual[member]),
  });
  return { assertion, subject: actual, document, current: isCurrent(assertion, timestamp), faults };
}
