import { type Hex, parseUnits } from "viem";
import * as z from "zod";
import { sum } from "../../amounts.ts";
import { quote } from "../../formats/quote.ts";
import { AssertionKind, OBSERVATION_PROFILE } from "./assertions.ts";
import type { UnitsContracts } from "./contracts.ts";
import { aufDocument } from "./documents.ts";
import { faultsAmong } from "./faults.ts";
import { decimal, placesIn, readStatement, subject, timestamp } from "./statements.ts";

const amount = decimal.regex(/^\d/).optional();

const assetSchema = z.looseObject({
  asset: z.string(),
  opening: amount,
  closing: amount,
  inflow: amount,
  outflow: amount,
  minted: amount,
  burned: amount,
  adjustments: z.array(z.looseObject({ amount: decimal })).optional(),
  missing: z.array(z.string()).default([]),
});

const schema = aufDocument("observation", {
  subject,
  window: z.object({ from: timestamp, to: timestamp }),
  assets: z.array(assetSchema),
});

/** Anyone's observation, with what is wrong with it. It shows that the books add up, and not that they are true. */
export async function readObservation(units: UnitsContracts, assertionId: Hex) {
  const expected = { kind: AssertionKind.Observation, schema, profileId: OBSERVATION_PROFILE };
  const statement = await readStatement(units, assertionId, expected);
  if (statement.document === null) return statement;

  const { window, assets } = statement.document;
  const { windowStart, windowEnd } = await units.assertions.read("observationCoreOf", [assertionId]);
  const faults = [
    ...statement.faults,
    ...faultsAmong({ "the chain has another window": window.from !== windowStart || window.to !== windowEnd }),
    ...assets.flatMap((entry) => assetFaults(entry).map((fault) => `the asset ${quote(entry.asset)} ${fault}`)),
  ];
  return { ...statement, faults };
}

/** An absent amount is unknown, so the books are balanced only where none is absent. */
function assetFaults(entry: z.infer<typeof assetSchema>): string[] {
  const { opening, closing, inflow, outflow, minted, burned, adjustments = [], missing } = entry;
  const gains = [opening, inflow, minted, ...adjustments.map(({ amount }) => amount)];
  const losses = [closing, outflow, burned];
  const known = [...gains, ...losses].filter((each) => each !== undefined);

  const isWhole = known.length === gains.length + losses.length && !missing.includes("adjustments");
  const places = Math.max(0, ...known.map(placesIn));
  const total = (amounts: typeof gains) => sum(amounts.map((each = "0") => parseUnits(each, places)));
  return faultsAmong({
    "gives an amount that it lists as missing": missing.some((member) => Object.hasOwn(entry, member)),
    "does not balance": isWhole && total(gains) !== total(losses),
  });
}
