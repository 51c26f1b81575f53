import { isDeepStrictEqual } from "node:util";
import type { Hex } from "viem";
import * as z from "zod";
import type { BlockRange } from "../../chain/reader.ts";
import { unlessReverted } from "../../chain/revert.ts";
import { AssertionKind, evidenceOf } from "./assertions.ts";
import { type ClaimGroup, claimsIn } from "./claims.ts";
import { readUnitTree } from "./containment.ts";
import type { UnitsContracts } from "./contracts.ts";
import { aufDocument, committedDocument } from "./documents.ts";
import { faultsAmong } from "./faults.ts";
import type { UnitVersion } from "./identifiers.ts";
import { coreOf, pointValueOf, type Receipt, ResultKind, receiptFaults, receiptSchema } from "./receipts.ts";
import { readStatement } from "./statements.ts";

type Since = Pick<BlockRange, "fromBlock">;

type Valuation = Awaited<ReturnType<typeof readValuation>>;

const addingMethod = aufDocument("method", {
  composability: z.looseObject({ mode: z.enum(["additive", "sub-additive", "super-additive", "conditional"]) }),
});

/** Anyone's valuation, with its evidence as that stands today. Rely on it only if it is `current` and has no `faults`. */
export async function readValuation(units: UnitsContracts, assertionId: Hex, since: Since = {}) {
  const statement = await readStatement(units, assertionId, { kind: AssertionKind.Valuation, schema: receiptSchema });
  const { assertion, subject, document: receipt } = statement;
  const core = await units.assertions.read("valuationCoreOf", [assertionId]);

  const hashed = await observationsHashed(units, assertion, receipt?.snapshot.hash, since);
  const observations = [...new Set([...(receipt?.snapshot.observations ?? []), ...hashed])];
  const evidence = await evidenceOf(units, { observations, asOf: core.asOf });
  const boundaryDiffers = core.assessmentBoundaryHash !== subject.boundaryHash;

  const faults = [...statement.faults];
  if (receipt !== null) {
    const stated = { ...coreOf(receipt, core.decimals), snapshotHash: receipt.snapshot.hash ?? core.snapshotHash };
    if (!isDeepStrictEqual(stated, core)) faults.push("the chain has another core");
    faults.push(...receiptFaults(receipt), ...(boundaryDiffers ? [] : await overlapFaults(units, assertion, receipt)));
  }

  const current = statement.current && evidence.status !== "withdrawn";
  const resultKind = ResultKind.nameOf(core.resultKind);
  return { ...statement, core, resultKind, boundaryDiffers, evidence, current, faults };
}

/** Whether two valuations answer one question. Only then may they be set side by side; none may be added to another. */
export function areComparable(one: Valuation, other: Valuation, comparableMethods: readonly Hex[] = []): boolean {
  const questionOf = ({ subject, core, document }: Valuation) =>
    document && [
      subject,
      [core.assessmentBoundaryHash, core.interestId, core.denominationId, core.asOf],
      [document.interest.perspective, document.horizon?.from, document.horizon?.to],
    ];
  const methods = [one.core.methodId, other.core.methodId];
  const haveOneMethod = methods[0] === methods[1] || methods.every((id) => comparableMethods.includes(id));
  return haveOneMethod && one.document !== null && isDeepStrictEqual(questionOf(one), questionOf(other));
}

async function observationsHashed(
  { assertions }: UnitsContracts,
  unit: UnitVersion,
  hash: Hex | undefined,
  since: Since,
) {
  if (hash === undefined) return [];

  const logs = await assertions.scan("Asserted", { args: { unitId: unit.unitId, version: unit.version }, ...since });
  return logs
    .filter(({ args }) => args.kind === AssertionKind.Observation && args.contentHash === hash)
    .map(({ args }) => args.assertionId);
}

/** A method that adds positions up must say what it made of each that may be counted twice. */
async function overlapFaults(units: UnitsContracts, unit: UnitVersion, receipt: Receipt): Promise<string[]> {
  const { id } = receipt.method;
  const [, , , uri = ""] = (await unlessReverted(units.assertions.read("descriptorOf", [id]))) ?? [];
  if ((await committedDocument(uri, id, addingMethod)) === null) return [];

  const tree = await readUnitTree(units, unit);
  const { groups, unresolved } = claimsIn(tree.units.flatMap(({ definition }) => definition ?? []));
  const entryOn = (parts: readonly ClaimGroup[]) =>
    receipt.inputs.overlaps.find(({ elements }) => parts.every((part) => elements.some((id) => part.includes(id))));
  const entries = unresolved.map(entryOn);
  const repeated = groups.filter((group) => group.length > 1).map((group) => entryOn(group.map((id) => [id])));

  return faultsAmong({
    "it leaves out an overlap": [...entries, ...repeated].includes(undefined),
    "it resolves a pair without a basis": entries.some(
      (entry) => entry?.basis.length === 0 && ["distinct", "counted-once"].includes(entry.treatment),
    ),
    "its value rests on a pair that it does not list":
      pointValueOf(receipt) !== undefined && entries.includes(undefined),
    "its unit could not be read whole": !tree.complete,
  });
}
