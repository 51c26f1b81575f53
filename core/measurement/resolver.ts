import { isDeepStrictEqual } from "node:util";
import type { Hex } from "viem";
import * as z from "zod";
import { sum } from "../amounts.ts";
import { unlessReverted } from "../chain/revert.ts";
import { FogaError } from "../errors.ts";
import { type Json, keccakJcs } from "../formats/json.ts";
import { accountRef, nativeAssetRef } from "../formats/references.ts";
import { AssertionKind, isCurrent } from "../standards/units/assertions.ts";
import type { UnitsContracts } from "../standards/units/contracts.ts";
import { accountsOf } from "../standards/units/definitions.ts";
import { committedDocument } from "../standards/units/documents.ts";
import { unitRef } from "../standards/units/identifiers.ts";
import { readUnit, type Unit } from "../standards/units/units.ts";
import { gasCostOf } from "./gas.ts";
import { METHOD, METHOD_HASH, PLAIN_METHOD_NAME } from "./method.ts";
import { type Boundary, type Ledgers, paymentOf, whyNotCounted } from "./payments.ts";
import { type Claimed, claimedBy, valueKeysIn } from "./receipt.ts";

/** A receipt, with the assertion that put it on chain if there is one. */
export type Measurement = { receipt: Json; assertionId?: Hex };

export type ReportLine = { rule: string; pass: boolean; detail: string };

export type MeasurementReport = {
  schema: "foga.measurement-check/1";
  receiptHash: Hex;
  unit: string;
  lines: ReportLine[];
  pass: boolean;
};

/** The receipt that an assertion carries inline. */
export async function readMeasurement({ assertions }: UnitsContracts, assertionId: Hex): Promise<Measurement> {
  const { contentURI, contentHash } = await assertions.read("assertionOf", [assertionId]);
  const receipt = await committedDocument(contentURI, contentHash, z.json());
  if (receipt === null) throw new FogaError(`Assertion ${assertionId} has no inline document with its hash.`);
  return { receipt, assertionId };
}

/**
 * Recomputes each receipt from the chain, and gives a report for each. They are checked as a set, in which a payment
 * may be counted once. Nothing of a receipt is taken on trust: even the boundary comes from the unit's definition.
 */
export async function checkMeasurements(
  ledgers: Ledgers,
  measurements: readonly Measurement[],
): Promise<MeasurementReport[]> {
  const { address, reader } = ledgers.units.registry;
  const set = measurements.map((measurement) => ({ ...measurement, claimed: claimedBy(measurement.receipt) }));
  const countings = Map.groupBy(
    set.flatMap(({ claimed }) => claimed.counted),
    ({ ref }) => ref,
  );

  return Promise.all(
    set.map(async ({ receipt, assertionId, claimed }): Promise<MeasurementReport> => {
      const receiptHash = keccakJcs(receipt);
      const unit = await unitOf(ledgers.units, claimed);
      const accounts = unit?.definition ? accountsOf(unit.definition) : [];
      const [method, payments, gas, assertion] = await Promise.all([
        methodLines(ledgers.units, claimed),
        paymentLines(ledgers, claimed, { chainId: reader.chainId, accounts, window: claimed.window }),
        gasLines(ledgers, claimed),
        assertionLine(ledgers.units, claimed, receiptHash, assertionId),
      ]);

      const { start, end } = claimed.window;
      const valueKeys = valueKeysIn(receipt);
      const repeated = claimed.counted.map(({ ref }) => ref).filter((ref) => countings.get(ref)?.length !== 1);
      const lines = [
        ...method,
        line("unit.version", unit !== null, "the version exists", "this registry has no such version and boundary"),
        line("window", start <= end, `from ${start} to ${end}`, `it ends at ${end}, before it starts at ${start}`),
        line("no-value", valueKeys.length === 0, "it states no value", `it has the keys ${valueKeys.join(", ")}`),
        ...payments,
        ...gas,
        ...totalLines(claimed),
        line("once", repeated.length === 0, "each inflow is counted once", `counted again: ${repeated.join(", ")}`),
        assertion,
      ];
      return {
        schema: "foga.measurement-check/1",
        receiptHash,
        unit: unitRef(reader.chainId, address, claimed.unit),
        lines,
        pass: lines.every(({ pass }) => pass),
      };
    }),
  );
}

const line = (rule: string, pass: boolean, passed: string, failed: string): ReportLine => ({
  rule,
  pass,
  detail: pass ? passed : failed,
});

async function unitOf(units: UnitsContracts, { unit: named }: Claimed): Promise<Unit | null> {
  const { address, reader } = units.registry;
  if (![accountRef(reader.chainId, address), address.toLowerCase()].includes(named.registry)) return null;

  const unit = await unlessReverted(readUnit(units, named));
  return named.boundaryHash === undefined || named.boundaryHash === unit?.boundaryHash ? unit : null;
}

/** Whoever first registers a hash picks its kind and URI, so our own method is known by its hash alone. */
async function methodLines({ assertions }: UnitsContracts, { methodHash }: Claimed): Promise<ReportLine[]> {
  const [publisher, , , uri = ""] = (await unlessReverted(assertions.read("descriptorOf", [methodHash]))) ?? [];
  const descriptor = await committedDocument(uri, methodHash, z.record(z.string(), z.unknown()));
  const isNamed = methodHash === METHOD_HASH || Object.values(descriptor ?? {}).includes(PLAIN_METHOD_NAME);
  return [
    line("method.registered", publisher !== undefined, `by ${publisher}`, `${methodHash} is not registered`),
    line("method.named", isNamed, METHOD.name, `${methodHash} is not the hash of this method's descriptor`),
  ];
}

function paymentLines(ledgers: Ledgers, { asset, counted, excluded }: Claimed, boundary: Boundary) {
  async function faultOf(ref: string, amount: bigint): Promise<string | null> {
    const payment = await paymentOf(ledgers, ref);
    if (payment === null) return "no such payment";
    if (asset !== nativeAssetRef(boundary.chainId)) return "the receipt is not in this chain's ether";
    return whyNotCounted(payment, boundary) ?? (payment.amount === amount ? null : `it paid ${payment.amount} wei`);
  }

  return Promise.all([
    ...counted.map(async ({ ref, amount }) => {
      const fault = await faultOf(ref, amount);
      return { rule: `inflow.${ref}`, pass: fault === null, detail: fault ?? `${amount} wei to the boundary` };
    }),
    ...excluded.map(async ({ ref, reason }) => {
      const payment = await paymentOf(ledgers, ref);
      const why = payment === null ? "no such payment" : whyNotCounted(payment, boundary);
      const isExplained = why !== null || Boolean(reason?.trim());
      return line(
        `excluded.${ref}`,
        isExplained,
        why ?? "it would count, but a reason is given",
        "it would count, and no reason is given",
      );
    }),
  ]);
}

async function gasLines(ledgers: Ledgers, { gas, window }: Claimed): Promise<ReportLine[]> {
  if (gas?.transactions === undefined) return [];

  const { wei, payers, outside } = await gasCostOf(ledgers, gas.transactions, window);
  const paid = `${wei} wei, paid by ${payers.join(", ")}`;
  const isRight = outside.length === 0 && wei === gas.wei && isDeepStrictEqual(payers, gas.payers?.toSorted());
  return [
    line(
      "costs.gas",
      isRight,
      paid,
      outside.length === 0 ? `it was ${paid}` : `not in the window: ${outside.join(", ")}`,
    ),
  ];
}

function totalLines({ counted, inflow, gas, costs, net }: Claimed): ReportLine[] {
  const total = sum(counted.map(({ amount }) => amount));
  const difference = gas === undefined ? undefined : inflow - gas.wei;
  const expected =
    gas === undefined ? "gas is unknown, so there is no net" : `${difference} wei after ${gas.wei} wei of gas`;
  return [
    line("totals.inflows", inflow === total, `${total} wei`, `the inflows add up to ${total} wei, not ${inflow}`),
    { rule: "totals.net", pass: costs === gas?.wei && net === difference, detail: expected },
  ];
}

async function assertionLine(
  { assertions }: UnitsContracts,
  claimed: Claimed,
  receiptHash: Hex,
  assertionId: Hex | undefined,
): Promise<ReportLine> {
  const rule = "assertion";
  const assertion = assertionId && (await unlessReverted(assertions.read("assertionOf", [assertionId])));
  if (!assertion || assertion.kind !== AssertionKind.Observation)
    return { rule, pass: false, detail: "it is not asserted as an observation" };

  const [core, { timestamp }] = await Promise.all([
    assertions.read("observationCoreOf", [assertionId]),
    assertions.reader.block(),
  ]);
  const agreements = {
    status: isCurrent(assertion, timestamp),
    profile: assertion.profileId === claimed.profileId,
    hash: assertion.contentHash === receiptHash && core.snapshotHash === receiptHash,
    unit: assertion.unitId === claimed.unit.unitId,
    version: assertion.version === claimed.unit.version,
    window: core.windowStart === claimed.window.start && core.windowEnd === claimed.window.end,
  };
  const wrong = Object.entries(agreements).flatMap(([name, agrees]) => (agrees ? [] : name));
  return line(rule, wrong.length === 0, `by ${assertion.asserter}`, `the assertion has the wrong ${wrong.join(", ")}`);
}
