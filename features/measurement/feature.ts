import { type Hex, zeroHash } from "viem";
import { z } from "zod";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { assertMeasurement, registerMethod } from "../../core/flows/measuring.ts";
import { jcs, keccakJcs } from "../../core/formats/json.ts";
import { METHOD_HASH } from "../../core/measurement/method.ts";
import { checkMeasurements, type Measurement, readMeasurement } from "../../core/measurement/resolver.ts";
import { read, write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import type { Feature } from "../../node/feature.ts";
import { hash, jsonObject } from "../../node/fields.ts";
import { inGroup } from "../../node/groups.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { ledgersOf, measureCell, period } from "./receipt.ts";

const MAX_RECEIPTS = 16;
const MAX_RECEIPT_BYTES = 250_000;
/** As a URI in base64, this is what one transaction can store. */
const MAX_INLINE_BYTES = 17_500;
const GAS_OF_AN_ASSERTION = 400_000n;
const GAS_OF_A_BYTE = 350n;

const receipt = z.record(z.string(), z.unknown()).describe("An ERC-8454 observation, with amounts in ether");

const measurementMake = read({
  name: "measurement_make",
  title: "Make a receipt of a period",
  description:
    "What this cell was paid in ether for tenders and service calls in a period, and what its gas cost, as a receipt " +
    "that anyone can recompute from the chain. Nothing is published: measurement_publish does that.",
  ercs: [8454, 8414, 8471],
  visibility: "operator",
  input: z.strictObject(period),
  output: z.object({ receiptHash: hash, receipt }),

  async read(asked, context) {
    const made = await measureCell(asked, context);
    return { receiptHash: keccakJcs(made), receipt: made };
  },
});

const measurementPublish = write({
  name: "measurement_publish",
  title: "Publish a receipt of a period",
  description:
    "Puts measurement_make's receipt on chain for good, as this cell's observation of itself. Give its assertionId to " +
    "whoever asks, for their measurement_check.",
  ercs: [8454],
  visibility: "operator",
  input: z.strictObject({ ...period, to: period.to.unwrap().describe("The last UTC day, or a time") }),
  output: z.object({ assertionId: hash, receipt, ...sent }),

  async plan(asked, context) {
    const made = await measureCell(asked, context);
    const size = Buffer.byteLength(jcs(made));
    if (size > MAX_INLINE_BYTES) {
      throw new FogaError(`The receipt has ${size} bytes, and ${MAX_INLINE_BYTES} fit on chain.`, {
        next: "Publish shorter periods, or set withGas to false.",
      });
    }
    const method = await unlessReverted(context.cell.world.units.assertions.read("descriptorOf", [METHOD_HASH]));
    const isFirst = method === null;
    // Where the method comes first, the chain can estimate only that.
    const gas = isFirst ? 2n * GAS_OF_AN_ASSERTION + BigInt(size) * GAS_OF_A_BYTE : undefined;
    return { terms: { made, isFirst }, effects: { gas } };
  },

  *flow({ made, isFirst }, { by, cell }): Flow<Hex> {
    if (isFirst) yield* registerMethod(by, cell.world.units);
    return (yield* assertMeasurement(by, cell.world.units, made)).assertionId;
  },

  conclude: async ({ made }, done) => ({ assertionId: done.outcome, receipt: made, ...sentBy(done) }),
  preview: ({ made }, { jobId }) => ({ assertionId: zeroHash, receipt: made, ...unsent(jobId) }),
});

async function asserted({ world }: Cell, assertionId: Hex): Promise<Measurement> {
  const found = await unlessReverted(readMeasurement(world.units, assertionId));
  if (found === null) throw new FogaError(`There is no assertion ${assertionId}.`);
  return found;
}

const measurementCheck = read({
  name: "measurement_check",
  title: "Check someone's receipts",
  description:
    "Recomputes receipts from the chain, rule by rule, before you believe what an agent says it has earned. Receipts " +
    "that are checked together may not share a payment. One that is not on chain fails the rule `assertion`.",
  ercs: [8454, 8414, 8471],
  visibility: "operator",
  input: z.strictObject({
    assertionIds: z.array(hash).max(MAX_RECEIPTS).default([]).describe("Published receipts"),
    receipt: jsonObject(MAX_RECEIPT_BYTES).optional().describe("A receipt that was handed over instead"),
  }),
  output: z.object({
    pass: z.boolean(),
    reports: z.array(
      z.object({
        receiptHash: hash,
        unit: z.string(),
        pass: z.boolean(),
        lines: z.array(z.object({ rule: z.string(), pass: z.boolean(), detail: z.string() })),
      }),
    ),
  }),

  async read({ assertionIds, receipt: given }, { cell }) {
    await cell.chain.pin.poll();
    const measurements = await Promise.all(assertionIds.map((id) => asserted(cell, id)));
    if (given) measurements.push({ receipt: given });
    if (measurements.length === 0) throw new FogaError("Give assertionIds, or a receipt.");

    const reports = await checkMeasurements(ledgersOf(cell), measurements);
    return { pass: reports.every(({ pass }) => pass), reports };
  },
});

/** Receipts of what a unit has earned, which anyone can recompute. */
export const measurementFeature: Feature = {
  capabilities: inGroup("measurement", [measurementMake, measurementPublish, measurementCheck]),
};
